#include "proto/resolve.h"

#include <netdb.h>
#include <resolv.h>
#include <stdatomic.h>
#include <string.h>

#define REMEMBERED_MS 3000
#define REMEMBERED_NAMES (2 * MAX_HOSTS)

struct answer {
    char name[MAX_ADDRESS_BYTES];
    int error; /* of getaddrinfo() */
    struct endpoints endpoints;
    int64_t expires;
};

static struct answer answers[REMEMBERED_NAMES];

/* Nobody waits for this, since a fork may leave it set. Whoever finds it set does without. */
static atomic_flag answers_in_use = ATOMIC_FLAG_INIT;

static bool recall(const struct address *address, struct answer *answer)
{
    bool known = false;

    if (atomic_flag_test_and_set(&answers_in_use))
        return false;
    for (size_t i = 0; i < REMEMBERED_NAMES && !known; i++) {
        known = answers[i].expires > clock_ms() && strcmp(answers[i].name, address->text) == 0;
        if (known)
            *answer = answers[i];
    }
    atomic_flag_clear(&answers_in_use);
    return known;
}

static void remember(const struct address *address, struct answer *answer)
{
    struct answer *oldest = answers;

    memcpy(answer->name, address->text, sizeof answer->name);
    answer->expires = clock_ms() + REMEMBERED_MS;
    if (atomic_flag_test_and_set(&answers_in_use))
        return;
    for (size_t i = 0; i < REMEMBERED_NAMES; i++)
        if (answers[i].expires < oldest->expires)
            oldest = &answers[i];
    *oldest = *answer;
    atomic_flag_clear(&answers_in_use);
}

static int look_up(const struct address *address, int flags, struct endpoints *found)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV | flags};
    struct addrinfo *list = NULL;

    int error = getaddrinfo(address->host, address->port, &hints, &list);
    if (error != 0)
        return error;
    found->count = 0;
    for (const struct addrinfo *at = list; at && found->count < MAX_ENDPOINTS; at = at->ai_next) {
        struct endpoint *endpoint = &found->each[found->count++];

        endpoint->length = (socklen_t)min_size(at->ai_addrlen, sizeof endpoint->largest);
        memcpy(&endpoint->largest, at->ai_addr, endpoint->length);
    }
    freeaddrinfo(list);
    return 0;
}

/* How long glibc waits if no server answers. It gives the first server `retrans` seconds and
 * server n (retrans << n) / nscount, and goes round `retry` times. It does all that for the name as
 * it is, and again with the first search domain. */
static int seconds_of_silence(const struct __res_state *state)
{
    int round = state->retrans;

    for (int server = 1; server < state->nscount; server++)
        round += (int)max_size(1, (size_t)((state->retrans << server) / state->nscount));
    return round * state->retry * (state->dnsrch[0] ? 2 : 1);
}

static void shorten_timeouts(struct __res_state *state, int64_t deadline)
{
    int seconds = ms_until(deadline + 500) / 1000;

    while (seconds_of_silence(state) > seconds && state->retrans > 1)
        state->retrans--;
    while (seconds_of_silence(state) > seconds && state->retry > 1)
        state->retry--;
}

/* getaddrinfo() takes its timeouts from _res, of which each thread has its own. That is the
 * application's, so it is set aside meanwhile. */
static int look_up_until(const struct address *address, int64_t deadline, struct endpoints *found)
{
    struct __res_state theirs = _res;
    int error = EAI_MEMORY;

    _res = (struct __res_state){0};
    if (res_ninit(&_res) == 0) {
        shorten_timeouts(&_res, deadline);
        error = look_up(address, 0, found);
        res_nclose(&_res);
    }
    _res = theirs;
    return error;
}

symphony_status resolve(const struct address *address, int64_t deadline, struct endpoints *found)
{
    struct answer answer = {0};

    if (look_up(address, AI_NUMERICHOST, found) == 0)
        return SYMPHONY_OK;
    if (!recall(address, &answer)) {
        answer.error = look_up_until(address, deadline, &answer.endpoints);
        remember(address, &answer);
    }
    *found = answer.endpoints;
    if (answer.error == 0)
        return SYMPHONY_OK;

    bool unknown = answer.error == EAI_NONAME || answer.error == EAI_NODATA;
    return fail(unknown ? SYMPHONY_E_CONFIG : SYMPHONY_E_UNAVAILABLE, "%s",
                gai_strerror(answer.error));
}
