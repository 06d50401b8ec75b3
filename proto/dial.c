#include "proto/dial.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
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

static symphony_status wait_for(int fd, short events, int64_t deadline)
{
    struct pollfd watch = {.fd = fd, .events = events};

    while (clock_ms() < deadline)
        if (poll(&watch, 1, ms_until(deadline)) > 0)
            return SYMPHONY_OK;
    return fail(SYMPHONY_E_UNAVAILABLE, "it did not answer in time");
}

static symphony_status make_progress(struct channel *channel, int64_t deadline)
{
    TRY(channel_write(channel));
    TRY(wait_for(channel->fd, channel->outgoing.length > 0 ? POLLIN | POLLOUT : POLLIN, deadline));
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

static symphony_status connect_socket(int fd, const struct addrinfo *to, int64_t deadline)
{
    int error = 0;
    socklen_t length = sizeof error;

    if (connect(fd, to->ai_addr, to->ai_addrlen) != 0 && errno != EINPROGRESS)
        return fail(SYMPHONY_E_UNAVAILABLE, "%s", strerror(errno));
    TRY(wait_for(fd, POLLOUT, deadline));
    if (getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &length) != 0)
        error = errno;
    if (error != 0)
        return fail(SYMPHONY_E_UNAVAILABLE, "%s", strerror(error));
    /* Each later call says MSG_DONTWAIT itself, and io_uring wants a blocking socket. */
    fcntl(fd, F_SETFL, 0);
    socket_tune(fd);
    return SYMPHONY_OK;
}

static symphony_status connect_channel(const struct address *address, int64_t deadline,
                                       struct channel **channel)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    symphony_status status = SYMPHONY_E_UNAVAILABLE;

    int error = getaddrinfo(address->host, address->port, &hints, &found);
    if (error != 0)
        return fail(SYMPHONY_E_UNAVAILABLE, "%s", gai_strerror(error));
    for (const struct addrinfo *to = found; to && status != SYMPHONY_OK; to = to->ai_next) {
        int fd =
            above_standard(socket(to->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
        if (fd < 0) {
            status = fail(SYMPHONY_E_SYSTEM, "cannot open a socket: %s", strerror(errno));
            continue;
        }
        status = connect_socket(fd, to, deadline);
        if (status != SYMPHONY_OK)
            close(fd);
        else if (!(*channel = channel_new(fd)))
            status = out_of_memory();
    }
    freeaddrinfo(found);
    return status;
}

static symphony_status shake_hands(const struct member *member, const struct identity *local,
                                   enum noise_suite *suite, int64_t deadline,
                                   struct channel **channel)
{
    TRY(connect_channel(&member->address, deadline, channel));
    TRY(channel_initiate(*channel, *suite, local, member->public_key));
    while (!(*channel)->established) {
        symphony_status status = make_progress(*channel, deadline);
        if (status != SYMPHONY_OK && channel_hung_up(*channel))
            return fail(status, "it hung up during the handshake; is its public_key right?");
        TRY(status);
        TRY(channel_confirm(*channel, suite));
    }
    return SYMPHONY_OK;
}

static symphony_status greet(struct channel *channel, struct greeting greeting, int64_t deadline)
{
    struct message welcome = {0};

    TRY(greeting_send(channel, greeting));
    TRY(channel_await(channel, deadline, &welcome));
    return welcome_read(welcome);
}

symphony_status dial(const struct member *member, const struct identity *local,
                     struct greeting greeting, int64_t deadline, struct channel **channel)
{
    enum noise_suite best = noise_suite_available(NOISE_AESGCM) ? NOISE_AESGCM : NOISE_CHACHAPOLY;
    enum noise_suite suite = best;
    struct channel *opened = NULL;

    symphony_status status = shake_hands(member, local, &suite, deadline, &opened);
    if (suite != best) {
        channel_free(opened);
        opened = NULL;
        status = shake_hands(member, local, &suite, deadline, &opened);
    }
    if (status == SYMPHONY_OK)
        status = greet(opened, greeting, deadline);
    if (status == SYMPHONY_OK) {
        *channel = opened;
        return SYMPHONY_OK;
    }
    channel_free(opened);
    return fail(status, "%s %s: %s", member->name,
                status == SYMPHONY_E_DENIED ? "refuses" : "is unreachable", failure_text());
}
