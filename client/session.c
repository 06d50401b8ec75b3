#include "client/session.h"

#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client/muster.h"
#include "proto/dial.h"

/* How long an idle session is kept while calls go to other trios. */
#define UNWANTED_MS 10000

void session_free(struct session *session)
{
    if (!session)
        return;
    for (unsigned party = 0; party < PARTIES; party++) {
        channel_abandon(session->channels[party], &session->sockets[party]);
        for (size_t slot = 0; slot < WINDOW; slot++)
            buffer_free(&session->replies[slot][party]);
    }
    if (session->owner)
        munmap(session->owner, sizeof *session->owner);
    free(session);
}

static symphony_status connect_all(struct session *session, struct retry *retry)
{
    /* A child that used its parent's channels would use their nonces twice. The process id alone
     * does not rule that out, since ids are reused and namespaces repeat them. */
    pid_t *owner =
        mmap(NULL, sizeof *owner, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (owner == MAP_FAILED)
        return out_of_memory();
    madvise(owner, sizeof *owner, MADV_WIPEONFORK);
    *owner = getpid();
    session->owner = owner;

    TRY(muster(retry, session->channels));
    session->trio = trio_of(retry->trio);
    randombytes_buf(&session->id, sizeof session->id);
    for (unsigned party = 0; party < PARTIES; party++)
        fstat(session->channels[party]->fd, &session->sockets[party]);
    return SYMPHONY_OK;
}

static symphony_status session_new(struct retry *retry, struct session **session)
{
    *session = calloc(1, sizeof **session);
    if (!*session)
        return out_of_memory();
    (*session)->client = retry->client;
    (*session)->panel = retry->panel;
    (*session)->window = 1;

    symphony_status status = connect_all(*session, retry);
    if (status != SYMPHONY_OK) {
        session_free(*session);
        *session = NULL;
    }
    return status;
}

/* A daemon never speaks unasked, so anything to read on an idle session is its end. */
static bool usable(const struct session *session)
{
    struct pollfd watches[PARTIES];

    if (*session->owner != getpid())
        return false;
    for (unsigned party = 0; party < PARTIES; party++)
        watches[party] = (struct pollfd){session->channels[party]->fd, POLLIN, 0};
    return poll(watches, PARTIES, 0) == 0;
}

static bool shelve(struct session *session, size_t place)
{
    struct session *vacant = NULL;

    return atomic_compare_exchange_strong(&session->client->idle[place], &vacant, session);
}

static struct session *take_idle(const struct retry *retry)
{
    symphony_client *client = retry->client;

    for (size_t i = 0; i < IDLE_SESSIONS; i++) {
        struct session *session = client->idle[i] ? atomic_exchange(&client->idle[i], NULL) : NULL;
        if (!session)
            continue;

        bool wanted = trio_hosts(session->trio) == retry->trio;
        if (wanted && session->panel == retry->panel && usable(session))
            return session;
        if (wanted || clock_ms() - session->idle_since > UNWANTED_MS || !shelve(session, i))
            session_free(session);
    }
    return NULL;
}

symphony_status session_take(struct retry *retry, struct session **session)
{
    retry_begin(retry);
    retry->trio = retry_choose(retry, ALL_HOSTS);
    if (!(*session = take_idle(retry)))
        TRY(session_new(retry, session));
    (*session)->retry = retry;
    return SYMPHONY_OK;
}

void session_give_back(struct session *session)
{
    if (session && !session->broken && session->collected == session->sent) {
        session->retry = NULL;
        session->idle_since = clock_ms();
        for (size_t i = 0; i < IDLE_SESSIONS; i++)
            if (shelve(session, i))
                return;
    }
    session_free(session);
}
