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
#include "proto/resolve.h"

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

static symphony_status wait_for(struct channel *channel, short events, int64_t deadline)
{
    struct pollfd watch = {.fd = channel->fd, .events = events};

    while (clock_ms() < deadline)
        if (poll(&watch, 1, ms_until(deadline)) > 0)
            return SYMPHONY_OK;
    return because(channel, CAUSE_SILENCE,
                   fail(SYMPHONY_E_UNAVAILABLE, "it did not answer in time"));
}

static symphony_status make_progress(struct channel *channel, int64_t deadline)
{
    TRY(channel_write(channel));
    TRY(wait_for(channel, channel->outgoing.length > 0 ? POLLIN | POLLOUT : POLLIN, deadline));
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

static symphony_status connect_socket(struct channel *channel, const struct endpoint *to,
                                      int64_t deadline)
{
    int fd = channel->fd, error = 0;
    socklen_t length = sizeof error;

    if (connect(fd, &to->any, to->length) != 0 && errno != EINPROGRESS)
        return fail(SYMPHONY_E_UNAVAILABLE, "%s", strerror(errno));
    TRY(wait_for(channel, POLLOUT, deadline));
    if (getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &length) != 0)
        error = errno;
    if (error != 0)
        return fail(SYMPHONY_E_UNAVAILABLE, "%s", strerror(error));
    /* Each later call says MSG_DONTWAIT itself, and io_uring wants a blocking socket. */
    fcntl(fd, F_SETFL, 0);
    socket_tune(fd);
    return SYMPHONY_OK;
}

static symphony_status connect_channel(const struct endpoint *to, int64_t deadline,
                                       struct channel **channel)
{
    int fd =
        above_standard(socket(to->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (fd < 0)
        return fail(SYMPHONY_E_SYSTEM, "cannot open a socket: %s", strerror(errno));

    *channel = channel_new(fd);
    return *channel ? connect_socket(*channel, to, deadline) : out_of_memory();
}

/* A try at one of a member's addresses. */
struct attempt {
    const struct member *member;
    const struct identity *local;
    struct endpoint endpoint;
    int64_t deadline;
    struct channel *channel; /* NULL if there is no socket */
    bool connected;
};

static symphony_status shake_hands(struct attempt *attempt, enum noise_suite *suite)
{
    channel_free(attempt->channel);
    attempt->channel = NULL;
    attempt->connected = false;
    TRY(connect_channel(&attempt->endpoint, attempt->deadline, &attempt->channel));
    attempt->connected = true;

    struct channel *channel = attempt->channel;
    TRY(channel_initiate(channel, *suite, attempt->local, attempt->member->public_key));
    while (!channel->established) {
        symphony_status status = make_progress(channel, attempt->deadline);
        if (status != SYMPHONY_OK && channel_hung_up(channel))
            return because(
                channel, CAUSE_WRONG_KEY,
                fail(status, "it hung up during the handshake; is its public_key right?"));
        TRY(status);
        TRY(channel_confirm(channel, suite));
    }
    return SYMPHONY_OK;
}

static symphony_status try_endpoint(struct attempt *attempt)
{
    enum noise_suite best = noise_suite_available(NOISE_AESGCM) ? NOISE_AESGCM : NOISE_CHACHAPOLY;
    enum noise_suite suite = best;

    symphony_status status = shake_hands(attempt, &suite);
    return suite == best ? status : shake_hands(attempt, &suite);
}

/* How far a failed attempt came. The failure of the one that came furthest says the most. */
static int progress_of(const struct attempt *attempt)
{
    return (attempt->channel != NULL) + attempt->connected;
}

/* Tries each address until the member proves itself at one. Each gets an equal part of the time
 * that is left, so that a silent one does not use up the others'. */
static symphony_status reach(struct attempt *attempt, int64_t deadline, enum link_cause *cause)
{
    struct endpoints endpoints;
    symphony_status outcome = SYMPHONY_E_UNAVAILABLE;
    char text[FAILURE_TEXT_BYTES] = "";
    int furthest = -1;

    /* Even a name that does not exist may be that of a host which is being started. */
    if (resolve(&attempt->member->address, deadline, &endpoints) != SYMPHONY_OK)
        return SYMPHONY_E_UNAVAILABLE;
    for (size_t i = 0; i < endpoints.count; i++) {
        attempt->endpoint = endpoints.each[i];
        attempt->deadline = clock_ms() + ms_until(deadline) / (int)(endpoints.count - i);

        symphony_status status = try_endpoint(attempt);
        if (status == SYMPHONY_OK)
            return SYMPHONY_OK;
        if (progress_of(attempt) > furthest) {
            furthest = progress_of(attempt);
            outcome = status;
            *cause = attempt->channel ? attempt->channel->cause : CAUSE_NO_DAEMON;
            snprintf(text, sizeof text, "%s", failure_text());
        }
    }
    return fail(outcome, "%s", text);
}

static symphony_status greet(struct channel *channel, struct greeting greeting, int64_t deadline,
                             struct welcome *welcome)
{
    struct message answer = {0};

    TRY(greeting_send(channel, greeting));
    TRY(channel_await(channel, deadline, &answer));

    symphony_status status = welcome_read(answer, greeting.role == ROLE_CLIENT ? welcome : NULL);
    if (status == SYMPHONY_E_DENIED && greeting.role == ROLE_CLIENT)
        return because(channel, CAUSE_NOT_ENROLLED, status);
    return status;
}

symphony_status dial_with_cause(const struct member *member, const struct identity *local,
                                struct greeting greeting, int64_t deadline,
                                struct channel **channel, struct welcome *welcome,
                                enum link_cause *cause)
{
    struct attempt attempt = {member, local};

    *cause = CAUSE_NO_DAEMON;
    symphony_status status = reach(&attempt, deadline, cause);
    if (status == SYMPHONY_OK) {
        status = greet(attempt.channel, greeting, deadline, welcome);
        *cause = attempt.channel->cause;
    }
    if (status == SYMPHONY_OK) {
        *channel = attempt.channel;
        return SYMPHONY_OK;
    }
    channel_free(attempt.channel);
    return fail(status, "%s %s: %s", member->name,
                status == SYMPHONY_E_DENIED ? "refuses" : "is unreachable", failure_text());
}

symphony_status dial(const struct member *member, const struct identity *local,
                     struct greeting greeting, int64_t deadline, struct channel **channel)
{
    enum link_cause unused;

    return dial_with_cause(member, local, greeting, deadline, channel, &(struct welcome){0},
                           &unused);
}
