#include "proto/dial.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "proto/descriptors.h"

#define KEEPALIVE_IDLE_SECONDS 60
#define KEEPALIVE_INTERVAL_SECONDS 10

static void set_option(int fd, int level, int option, int value)
{
    setsockopt(fd, level, option, &value, sizeof value);
}

void socket_tune(int fd)
{
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_SECONDS);
    set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_SECONDS);
}

static symphony_status socket_failure(void)
{
    if (errno == EAGAIN || errno == EINTR)
        return SYMPHONY_OK;
    return fail(SYMPHONY_E_UNAVAILABLE, "%s", strerror(errno));
}

symphony_status channel_write(struct channel *channel)
{
    if (channel->outgoing.length == 0)
        return SYMPHONY_OK;

    ssize_t sent = send(channel->fd, channel->outgoing.bytes, channel->outgoing.length,
                        MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0)
        return socket_failure();
    buffer_drop(&channel->outgoing, (size_t)sent);
    return SYMPHONY_OK;
}

symphony_status channel_read(struct channel *channel)
{
    size_t length = 0;
    uint8_t *room = channel_room(channel, &length);
    if (!room)
        return out_of_memory();

    ssize_t got = recv(channel->fd, room, length, MSG_DONTWAIT);
    if (got < 0)
        return socket_failure();
    if (got == 0)
        return fail(SYMPHONY_E_UNAVAILABLE, "it closed the connection");
    channel->incoming.length += (size_t)got;
    return SYMPHONY_OK;
}

bool channel_hung_up(const struct channel *channel)
{
    struct pollfd watch = {.fd = channel->fd, .events = POLLRDHUP};

    return poll(&watch, 1, 0) > 0;
}

static symphony_status silence(struct channel *channel)
{
    return because(channel, CAUSE_SILENCE,
                   fail(SYMPHONY_E_UNAVAILABLE, "it did not answer in time"));
}

static struct pollfd watch_of(const struct channel *channel)
{
    return (struct pollfd){channel->fd, channel->outgoing.length > 0 ? POLLIN | POLLOUT : POLLIN,
                           0};
}

static symphony_status make_progress(struct channel *channel, int64_t deadline)
{
    TRY(channel_write(channel));

    struct pollfd watch = watch_of(channel);
    while (poll(&watch, 1, ms_until(deadline)) <= 0)
        if (clock_ms() >= deadline)
            return silence(channel);
    return channel_read(channel);
}

symphony_status channel_await(struct channel *channel, int64_t deadline, struct message *message)
{
    for (;;) {
        bool received = false;

        TRY(channel_receive(channel, message, &received));
        if (received)
            return SYMPHONY_OK;
        TRY(make_progress(channel, deadline));
    }
}

static enum noise_suite best_suite(void)
{
    return noise_suite_available(NOISE_AESGCM) ? NOISE_AESGCM : NOISE_CHACHAPOLY;
}

static symphony_status begin_connecting(struct dialling *dialling)
{
    const struct endpoint *to = &dialling->endpoints.each[dialling->at];

    channel_free(dialling->channel);
    dialling->channel = NULL;
    dialling->connected = false;

    int fd =
        above_standard(socket(to->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (fd < 0)
        return fail(SYMPHONY_E_SYSTEM, "cannot open a socket: %s", strerror(errno));
    if (!(dialling->channel = channel_new(fd)))
        return out_of_memory();
    if (connect(fd, &to->any, to->length) != 0 && errno != EINPROGRESS)
        return fail(SYMPHONY_E_UNAVAILABLE, "%s", strerror(errno));
    return SYMPHONY_OK;
}

/* Each address gets an equal part of the time that is left, so that a silent one does not use up
 * the others'. */
static symphony_status begin_endpoint(struct dialling *dialling)
{
    int left = (int)(dialling->endpoints.count - dialling->at);

    dialling->step_by = clock_ms() + ms_until(dialling->deadline) / left;
    dialling->suite = best_suite();
    return begin_connecting(dialling);
}

static symphony_status end_connecting(struct dialling *dialling)
{
    int fd = dialling->channel->fd, error = 0;
    socklen_t length = sizeof error;

    if (poll(&(struct pollfd){fd, POLLOUT, 0}, 1, 0) <= 0)
        return SYMPHONY_OK;
    if (getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &length) != 0)
        error = errno;
    if (error != 0)
        return fail(SYMPHONY_E_UNAVAILABLE, "%s", strerror(error));
    /* Each later call says MSG_DONTWAIT itself, and io_uring wants a blocking socket. */
    fcntl(fd, F_SETFL, 0);
    socket_tune(fd);
    dialling->connected = true;
    return channel_initiate(dialling->channel, dialling->suite, dialling->local,
                            dialling->member->public_key);
}

static symphony_status shake_hands(struct dialling *dialling)
{
    struct channel *channel = dialling->channel;
    enum noise_suite offered = dialling->suite;

    symphony_status status = channel_write(channel);
    if (status == SYMPHONY_OK)
        status = channel_read(channel);
    if (status != SYMPHONY_OK && channel_hung_up(channel))
        return because(channel, CAUSE_WRONG_KEY,
                       fail(status, "it hung up during the handshake; is its public_key right?"));
    TRY(status);
    status = channel_confirm(channel, &dialling->suite);
    return dialling->suite != offered && offered == best_suite() ? begin_connecting(dialling)
                                                                 : status;
}

static symphony_status step_at_endpoint(struct dialling *dialling)
{
    if (!dialling->connected)
        TRY(end_connecting(dialling));
    if (dialling->connected)
        TRY(shake_hands(dialling));
    return dialling_done(dialling) || clock_ms() < dialling->step_by ? SYMPHONY_OK
                                                                     : silence(dialling->channel);
}

/* The failure at the address that came furthest says the most. */
static void note_failure(struct dialling *dialling, symphony_status status)
{
    int progress = 1 + (dialling->channel != NULL) + dialling->connected;

    if (progress <= dialling->furthest)
        return;
    dialling->furthest = progress;
    dialling->failure = status;
    dialling->cause = dialling->channel ? dialling->channel->cause : CAUSE_NO_DAEMON;
    snprintf(dialling->text, sizeof dialling->text, "%s", failure_text());
}

/* Takes the outcome of a step, and after a failure goes on to the next address. */
static symphony_status move_on(struct dialling *dialling, symphony_status status)
{
    while (status != SYMPHONY_OK) {
        note_failure(dialling, status);
        if (++dialling->at == dialling->endpoints.count)
            return fail(dialling->failure, "%s", dialling->text);
        status = begin_endpoint(dialling);
    }
    return SYMPHONY_OK;
}

symphony_status dialling_start(struct dialling *dialling, const struct member *member,
                               const struct identity *local, int64_t lookup_deadline,
                               int64_t deadline)
{
    *dialling = (struct dialling){.member = member, .local = local, .deadline = deadline};

    /* Even a name that does not exist may be that of a host which is being started. */
    if (resolve(&member->address, lookup_deadline, &dialling->endpoints) != SYMPHONY_OK)
        return SYMPHONY_E_UNAVAILABLE;
    TRY(move_on(dialling, begin_endpoint(dialling)));
    return dialling_step(dialling);
}

symphony_status dialling_step(struct dialling *dialling)
{
    return move_on(dialling, step_at_endpoint(dialling));
}

struct pollfd dialling_watch(const struct dialling *dialling)
{
    return dialling->connected ? watch_of(dialling->channel)
                               : (struct pollfd){dialling->channel->fd, POLLOUT, 0};
}

symphony_status welcome_await(struct channel *channel, int64_t deadline, struct welcome *welcome)
{
    struct message answer = {0};

    TRY(channel_await(channel, deadline, &answer));

    symphony_status status = welcome_read(answer, welcome);
    if (status == SYMPHONY_E_DENIED && welcome)
        return because(channel, CAUSE_NOT_ENROLLED, status);
    return status;
}

symphony_status dial_failure(const struct member *member, symphony_status status)
{
    return fail(status, "%s %s: %s", member->name,
                status == SYMPHONY_E_DENIED ? "refuses" : "is unreachable", failure_text());
}

static symphony_status greet(struct channel *channel, struct greeting greeting, int64_t deadline,
                             struct welcome *welcome)
{
    TRY(greeting_send(channel, greeting));
    return welcome_await(channel, deadline, greeting.role == ROLE_CLIENT ? welcome : NULL);
}

symphony_status dial_with_cause(const struct member *member, const struct identity *local,
                                struct greeting greeting, int64_t deadline,
                                struct channel **channel, struct welcome *welcome,
                                enum link_cause *cause)
{
    struct dialling dialling;

    symphony_status status = dialling_start(&dialling, member, local, deadline, deadline);
    while (status == SYMPHONY_OK && !dialling_done(&dialling)) {
        struct pollfd watch = dialling_watch(&dialling);

        poll(&watch, 1, ms_until(dialling.step_by));
        status = dialling_step(&dialling);
    }
    *cause = dialling.cause;
    if (status == SYMPHONY_OK) {
        status = greet(dialling.channel, greeting, deadline, welcome);
        *cause = dialling.channel->cause;
    }
    if (status == SYMPHONY_OK) {
        *channel = dialling.channel;
        return SYMPHONY_OK;
    }
    channel_free(dialling.channel);
    return dial_failure(member, status);
}

symphony_status dial(const struct member *member, const struct identity *local,
                     struct greeting greeting, int64_t deadline, struct channel **channel)
{
    enum link_cause unused;

    return dial_with_cause(member, local, greeting, deadline, channel, &(struct welcome){0},
                           &unused);
}
