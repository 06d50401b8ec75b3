/* The thread that accepts connections, moves their bytes, and sends the lanes' replies. */
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <stdlib.h>
#include <string.h>

#include <sys/socket.h>

#include "mpcd/base/log.h"
#include "mpcd/daemon/connection.h"
#include "proto/dial.h"

#define TICK_MS 500

enum watch { WATCH_LISTENER, WATCH_ANSWERS, WATCH_NOTICES, WATCHES };

static void close_connection(struct server *server, struct connection *connection)
{
    if (connection->state == CONNECTION_CLOSED)
        return;
    if (connection == server->notices_out) {
        server->notices_out = NULL;
        sem_post(&server->daemon->notices_wanted);
    }
    if (connection->state == CONNECTION_CLIENT)
        lease_disconnect(server->daemon->host.leases, connection->lease, clock_ms());
    connection->state = CONNECTION_CLOSED;
    connection_count_memory(connection);

    stream_shut_down(&connection->stream);

    /* Its waiting requests come back as answered ones do, and release it then. */
    if (connection->in_flight > 0)
        queue_withdraw(&server->daemon->queue, connection);
}

/* Does all that can be done for a connection now, which may be to free it. */
static void tend(struct server *server, struct connection *connection)
{
    struct stream *stream = &connection->stream;

    if (connection->state != CONNECTION_CLOSED) {
        /* While a receive is pending, all that came before it has been acted on. */
        if ((!stream->receive.pending && connection_process(server, connection) != SYMPHONY_OK) ||
            connection_count_memory(connection) != SYMPHONY_OK) {
            if (log_has_room())
                log_line("closed a connection: %s", failure_text());
            close_connection(server, connection);
        } else if (connection_listens(connection) &&
                   stream_receive(stream, server->io, connection) != SYMPHONY_OK) {
            close_connection(server, connection);
        } else {
            stream_send(stream, server->io, connection);
        }
    }
    if (stream_pending(stream) > 0 || connection->in_flight > 0 ||
        connection->state < CONNECTION_LANE)
        return;

    if (connection->state == CONNECTION_LANE) {
        links_offer(&server->daemon->lanes[connection->peer].links, stream->channel);
        stream->channel = NULL;
    }
    close_connection(server, connection);
    standing_leave(&server->standings, connection->standing);
    TAILQ_REMOVE(&server->connections, connection, entry);

    server->connection_count--;
    stream_free(stream);
    free(connection);
}

static struct connection *add_connection(struct server *server, struct channel *channel,
                                         enum connection_state state)
{
    struct connection *connection = channel ? calloc(1, sizeof *connection) : NULL;

    if (!connection) {
        channel_free(channel);
        return NULL;
    }
    connection->stream.channel = channel;
    connection->state = state;
    connection->deadline = clock_ms() + PATIENCE_MS;
    TAILQ_INSERT_TAIL(&server->connections, connection, entry);
    server->connection_count++;
    return connection;
}

/* Closes strangers, oldest first: all that are late, and one more if `make_room`. A stranger always
 * has an operation pending, whose completion then frees it. */
static void close_strangers(struct server *server, bool make_room)
{
    struct connection *connection = NULL;
    int64_t now = clock_ms();

    TAILQ_FOREACH (connection, &server->connections, entry) {
        bool stranger =
            connection->state == CONNECTION_STRANGER || connection->state == CONNECTION_REFUSED;
        if (stranger && (make_room || connection->deadline <= now)) {
            close_connection(server, connection);
            make_room = false;
        }
    }
}

static void trim_connections(struct server *server)
{
    struct connection *connection = NULL;

    TAILQ_FOREACH (connection, &server->connections, entry) {
        if (connection->state != CONNECTION_CLIENT || connection->in_flight > 0)
            continue;
        stream_trim(&connection->stream);
        connection_count_memory(connection);
    }
}

union socket_address {
    struct sockaddr_in6 six;
    struct sockaddr_in four;
    struct sockaddr any;
};

/* A socket that listens on IPv6 shows a caller over IPv4 as ::ffff:ADDRESS. */
static void write_address(const union socket_address *caller, char text[INET6_ADDRSTRLEN])
{
    const struct in6_addr *six = &caller->six.sin6_addr;

    if (caller->any.sa_family == AF_INET)
        inet_ntop(AF_INET, &caller->four.sin_addr, text, INET6_ADDRSTRLEN);
    else if (IN6_IS_ADDR_V4MAPPED(six))
        inet_ntop(AF_INET, &six->s6_addr32[3], text, INET6_ADDRSTRLEN);
    else
        inet_ntop(AF_INET6, six, text, INET6_ADDRSTRLEN);
}

/* Returns whether to go on listening at once. Callers that find no room wait in the backlog. */
static bool accept_connection(struct server *server, int listener)
{
    /* Strangers never take the last places, so that they cannot shut others out. */
    if (server->connection_count >= MAX_CONNECTIONS * 3 / 4)
        close_strangers(server, true);
    if (server->connection_count >= MAX_CONNECTIONS)
        return false;

    union socket_address caller = {0};
    int fd = accept4(listener, &caller.any, &(socklen_t){sizeof caller}, SOCK_CLOEXEC);
    if (fd < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS)) {
        close_strangers(server, true);
        return false;
    }
    if (fd >= 0) {
        socket_tune(fd);
        struct connection *connection =
            add_connection(server, channel_new(fd), CONNECTION_STRANGER);
        if (connection) {
            write_address(&caller, connection->address);
            tend(server, connection);
        }
    }
    return true;
}

static void adopt_notices(struct server *server)
{
    struct daemon *daemon = server->daemon;
    struct channel *channel = handoff_take(&daemon->notices);
    struct buffer tickets = {0};

    if (!channel)
        return;
    /* After a partition, a new link is up sooner than TCP's next retransmission. */
    setsockopt(channel->fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &(int){PATIENCE_MS}, sizeof(int));
    server->notices_out = add_connection(server, channel, CONNECTION_NOTICES_OUT);
    if (!server->notices_out) {
        sem_post(&daemon->notices_wanted);
        return;
    }
    queue_tickets(&daemon->queue, &tickets);
    send_notices(server, buffer_span(&tickets));
    buffer_free(&tickets);
    tend(server, server->notices_out);
}

static symphony_status why_not_served(const struct daemon *daemon, const struct request *request)
{
    unsigned side = daemon->lanes[request->kind].links.lacking;

    if (side != SIDES)
        return fail(
            SYMPHONY_E_UNAVAILABLE, "it has no link to %s",
            daemon->config.cluster.members[trio_neighbour(daemon->trio, daemon->party, side)].name);
    return fail(SYMPHONY_E_UNAVAILABLE,
                "the request waited %d s for its turn: the daemons are overloaded, or it did not "
                "reach all three",
                PATIENCE_MS / 1000);
}

static void send_replies(struct server *server)
{
    struct request_list answered = TAILQ_HEAD_INITIALIZER(answered);

    queue_take_answered(&server->daemon->queue, &answered);
    for (struct request *request = TAILQ_FIRST(&answered), *next; request; request = next) {
        struct connection *connection = request->connection;

        next = TAILQ_NEXT(request, in_line);
        if (connection) {
            if (request->reply.length == 0)
                reply_refusal(&request->reply, request->view.id,
                              why_not_served(server->daemon, request));
            if (connection->state != CONNECTION_CLOSED &&
                message_send(connection->stream.channel, MESSAGE_REPLY, &request->reply) !=
                    SYMPHONY_OK)
                close_connection(server, connection);
            connection->in_flight--;
            tend(server, connection);
        }
        request_free(request);
    }
}

static void on_completion(struct server *server, struct io_op *op)
{
    struct connection *connection = op->owner;

    if (stream_complete(&connection->stream, op) != SYMPHONY_OK)
        close_connection(server, connection);
    tend(server, connection);
}

static _Noreturn void serve(struct server *server, struct io_op watches[WATCHES])
{
    for (int64_t tick = 0;;) {
        if (clock_ms() >= tick) {
            tick = clock_ms() + TICK_MS;
            close_strangers(server, false);
            trim_connections(server);

            queue_withdraw(&server->daemon->queue, NULL);
            server->daemon->server_alive = clock_ms();
            server->daemon->connections = server->connection_count;
            for (struct io_op *watch = watches; watch < watches + WATCHES; watch++)
                if (!watch->pending)
                    io_start(server->io, watch);
        }

        struct io_op *op = io_wait(server->io, 1, tick);
        if (!op)
            continue;
        if (op->owner) {
            on_completion(server, op);
            continue;
        }

        if (op == &watches[WATCH_ANSWERS])
            send_replies(server);
        if (op == &watches[WATCH_NOTICES])
            adopt_notices(server);
        if (op != &watches[WATCH_LISTENER] || accept_connection(server, op->fd))
            io_start(server->io, op);
    }
}

static void *run_server(void *argument)
{
    struct server *server = argument;
    const struct daemon *daemon = server->daemon;
    struct io_op watches[WATCHES] = {
        [WATCH_LISTENER] = {IO_READABLE, server->listener},
        [WATCH_ANSWERS] = {IO_READABLE, daemon->queue.answered_bell.fd},
        [WATCH_NOTICES] = {IO_READABLE, daemon->notices.bell.fd},
    };

    server->io = io_new(2 * (MAX_CONNECTIONS + 1) + WATCHES);
    require(server->io != NULL);
    server->daemon->io_name = server->io->name;
    log_line("party %u listens on %s (kernels: %s, I/O: %s)", daemon->host.number,
             daemon->config.listen.text, daemon->kernel->name, server->io->name);
    sem_post(&server->started);
    serve(server, watches);
}

symphony_status server_start(struct daemon *daemon, int listener)
{
    static struct server server;

    server = (struct server){daemon, .listener = listener};
    daemon->server_alive = clock_ms();
    TAILQ_INIT(&server.connections);
    sem_init(&server.started, 0, 0);
    TRY(start_thread(run_server, &server, "mpcd-server"));
    while (sem_wait(&server.started) != 0)
        continue;
    return SYMPHONY_OK;
}
