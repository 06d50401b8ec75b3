#include "client/session.h"

#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "proto/dial.h"

void session_free(struct session *session)
{
    if (!session)
        return;
    for (unsigned party = 0; party < PARTIES; party++) {
        struct channel *channel = session->channels[party];
        struct stat now;

        if (channel &&
            (fstat(channel->fd, &now) != 0 || now.st_dev != session->sockets[party].st_dev ||
             now.st_ino != session->sockets[party].st_ino))
            channel->fd = -1;
        channel_free(channel);
        for (size_t slot = 0; slot < WINDOW; slot++)
            buffer_free(&session->replies[slot][party]);
    }
    if (session->owner)
        munmap(session->owner, sizeof *session->owner);
    free(session);
}

symphony_status dial_host_with_cause(const symphony_client *client, unsigned host, int64_t deadline,
                                     struct channel **channel, enum link_cause *cause)
{
    struct greeting greeting = {.role = ROLE_CLIENT};
    pid_t process = getpid();

    memcpy(greeting.lease, client->nonce, ID_BYTES);
    xor_bytes(greeting.lease, (const uint8_t *)&process, sizeof process);
    TRY(dial_with_cause(&client->cluster.members[host], &client->identity, greeting, deadline,
                        channel, &(struct welcome){0}, cause));
    (*channel)->max_message = MAX_REPLY_BYTES;
    return SYMPHONY_OK;
}

symphony_status dial_host(const symphony_client *client, unsigned host, int64_t deadline,
                          struct channel **channel)
{
    enum link_cause unused;

    return dial_host_with_cause(client, host, deadline, channel, &unused);
}

static symphony_status connect_all(struct session *session)
{
    int64_t deadline = clock_ms() + session->client->timeout_ms;

    /* A child that used its parent's channels would use their nonces twice. The process id alone
     * does not rule that out, since ids are reused and namespaces repeat them. */
    pid_t *owner =
        mmap(NULL, sizeof *owner, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (owner == MAP_FAILED)
        return out_of_memory();
    madvise(owner, sizeof *owner, MADV_WIPEONFORK);
    *owner = getpid();
    session->owner = owner;

    randombytes_buf(&session->id, sizeof session->id);
    for (unsigned party = 0; party < PARTIES; party++) {
        TRY(dial_host(session->client, session->trio.hosts[party], deadline,
                      &session->channels[party]));
        fstat(session->channels[party]->fd, &session->sockets[party]);
    }
    return SYMPHONY_OK;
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

symphony_status session_take(symphony_client *client, struct session **session)
{
    for (size_t i = 0; i < IDLE_SESSIONS; i++) {
        *session = client->idle[i] ? atomic_exchange(&client->idle[i], NULL) : NULL;
        if (*session && usable(*session))
            return SYMPHONY_OK;
        session_free(*session);
    }

    *session = calloc(1, sizeof **session);
    if (!*session)
        return out_of_memory();
    (*session)->client = client;
    (*session)->trio = FIRST_TRIO;
    (*session)->window = 1;

    symphony_status status = connect_all(*session);
    if (status != SYMPHONY_OK) {
        session_free(*session);
        *session = NULL;
    }
    return status;
}

void session_give_back(struct session *session)
{
    bool reusable = session && !session->broken && session->collected == session->sent;

    for (size_t i = 0; reusable && i < IDLE_SESSIONS; i++) {
        struct session *vacant = NULL;
        if (atomic_compare_exchange_strong(&session->client->idle[i], &vacant, session))
            return;
    }
    session_free(session);
}
