/* Passes TCP connections from ports on 127.0.0.1 to others there, and holds every byte back. */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "proto/text.h"

#define MAX_ROUTES 8
#define CHUNKS 64
#define CHUNK_BYTES ((size_t)256 << 10)

static uint64_t delay_us;

/* One direction of a connection. */
struct flow {
    int from, to;
    size_t first, count;
    struct {
        int64_t due;
        ssize_t length;
    } held[CHUNKS];
    uint8_t bytes[CHUNKS][CHUNK_BYTES];
};

/* Waits until the oldest chunk is due, or another has come. Returns false at the end of the input.
 */
static bool take_in(struct flow *flow)
{
    int64_t wait = flow->count > 0 ? flow->held[flow->first].due - clock_us() : 1000000;
    struct pollfd watch = {flow->count < CHUNKS ? flow->from : -1, POLLIN, 0};
    size_t at = (flow->first + flow->count) % CHUNKS;

    if (wait <= 0 ||
        ppoll(&watch, 1, &(struct timespec){wait / 1000000, wait % 1000000 * 1000}, NULL) <= 0)
        return true;
    flow->held[at].length = read(flow->from, flow->bytes[at], CHUNK_BYTES);
    flow->held[at].due = clock_us() + (int64_t)delay_us;
    flow->count += flow->held[at].length > 0;
    return flow->held[at].length > 0;
}

static void *run_flow(void *argument)
{
    struct flow *flow = argument;

    while (take_in(flow)) {
        ssize_t length = flow->held[flow->first].length;

        if (flow->count == 0 || flow->held[flow->first].due > clock_us())
            continue;
        if (write(flow->to, flow->bytes[flow->first], (size_t)length) != length)
            break;
        flow->first = --flow->count > 0 ? (flow->first + 1) % CHUNKS : 0;
    }
    shutdown(flow->to, SHUT_RDWR);
    close(flow->from);
    close(flow->to);
    free(flow);
    return NULL;
}

static void start_flow(int from, int to)
{
    struct flow *flow = calloc(1, sizeof *flow);
    pthread_t thread;

    if (!flow)
        _Exit(EXIT_FAILURE);
    flow->from = dup(from);
    flow->to = dup(to);
    setsockopt(to, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (pthread_create(&thread, NULL, run_flow, flow) != 0)
        _Exit(EXIT_FAILURE);
    pthread_detach(thread);
}

static void pass_on(int listener, const struct sockaddr_in *target)
{
    int caller = accept(listener, NULL, NULL), callee = socket(AF_INET, SOCK_STREAM, 0);

    if (caller >= 0 && callee >= 0 &&
        connect(callee, (const struct sockaddr *)target, sizeof *target) == 0) {
        start_flow(caller, callee);
        start_flow(callee, caller);
    }
    if (caller >= 0)
        close(caller);
    if (callee >= 0)
        close(callee);
}

static bool parse_port(const char *text, struct sockaddr_in *address)
{
    uint64_t port = 0;
    bool parsed = parse_number(text, 1, UINT16_MAX, &port) == SYMPHONY_OK;

    *address = (struct sockaddr_in){AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
    return parsed;
}

int main(int argc, char **argv)
{
    struct pollfd listeners[MAX_ROUTES];
    struct sockaddr_in targets[MAX_ROUTES], source;
    size_t routes = (size_t)argc / 2 - 1;
    bool ready = argc >= 4 && argc % 2 == 0 && routes <= MAX_ROUTES &&
                 parse_number(argv[1], 0, 1000000, &delay_us) == SYMPHONY_OK;

    for (size_t i = 0; ready && i < routes; i++) {
        int fd = socket(AF_INET, SOCK_STREAM, 0);

        listeners[i] = (struct pollfd){fd, POLLIN, 0};
        ready = fd >= 0 && parse_port(argv[2 + 2 * i], &source) &&
                parse_port(argv[3 + 2 * i], &targets[i]) &&
                setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
                bind(fd, (struct sockaddr *)&source, sizeof source) == 0 &&
                listen(fd, SOMAXCONN) == 0;
    }
    if (!ready) {
        fputs("Usage: delay_relay MICROSECONDS_EACH_WAY FREE_PORT TARGET_PORT...\n", stderr);
        return EXIT_FAILURE;
    }
    signal(SIGPIPE, SIG_IGN);
    prctl(PR_SET_TIMERSLACK, 1);
    while (poll(listeners, routes, -1) >= 0)
        for (size_t i = 0; i < routes; i++)
            if (listeners[i].revents)
                pass_on(listeners[i].fd, &targets[i]);
    return EXIT_FAILURE;
}
