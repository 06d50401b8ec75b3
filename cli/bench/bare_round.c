#include "cli/bench/bare_round.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MESSAGE_BYTES 32
#define ROUNDS 1000
#define SAMPLES 15

double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;

    return (x > y) - (x < y);
}

double quantile(double *values, size_t count, double fraction)
{
    qsort(values, count, sizeof *values, ascending);
    return values[(size_t)(fraction * (double)count)];
}

struct link {
    int from, to;
};

static bool open_link(struct link *link)
{
    struct sockaddr_in at = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *address = (struct sockaddr *)&at;
    socklen_t length = sizeof at;
    int listener = socket(AF_INET, SOCK_STREAM, 0);

    link->from = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, address, length) == 0 && listen(listener, 1) == 0 &&
        getsockname(listener, address, &length) == 0 && connect(link->from, address, length) == 0 &&
        setsockopt(link->from, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0)
        link->to = accept(listener, NULL, NULL);
    close(listener);
    return link->to >= 0;
}

/* Closes all but the two ends that `party` uses, or with PARTIES all. */
static void keep_ends(struct link links[PARTIES], unsigned party)
{
    for (unsigned i = 0; i < PARTIES; i++) {
        if (i != party) {
            close(links[i].from);
            links[i].from = -1;
        }
        if (party == PARTIES || i != neighbour(party, PREVIOUS)) {
            close(links[i].to);
            links[i].to = -1;
        }
    }
}

static bool run_rounds(const struct link links[PARTIES], unsigned party)
{
    uint8_t message[MESSAGE_BYTES] = {0};

    for (unsigned round = 0; round < ROUNDS; round++)
        if (send(links[party].from, message, sizeof message, MSG_NOSIGNAL) != MESSAGE_BYTES ||
            recv(links[neighbour(party, PREVIOUS)].to, message, sizeof message, MSG_WAITALL) !=
                MESSAGE_BYTES)
            return false;
    return true;
}

symphony_status measure_bare_round(double *seconds)
{
    struct link links[PARTIES] = {{-1, -1}, {-1, -1}, {-1, -1}};
    bool working = open_link(&links[0]) && open_link(&links[1]) && open_link(&links[2]);
    pid_t children[PARTIES] = {0};
    double samples[SAMPLES] = {0};

    for (unsigned party = 1; party < PARTIES && working; party++) {
        children[party] = fork();
        if (children[party] == 0) {
            keep_ends(links, party);
            while (run_rounds(links, party))
                continue;
            _exit(EXIT_SUCCESS);
        }
        working = children[party] > 0;
    }
    keep_ends(links, 0);
    for (size_t i = 0; i < SAMPLES && working; i++) {
        double start = seconds_now();
        working = run_rounds(links, 0);
        samples[i] = (seconds_now() - start) / ROUNDS;
    }
    if (!working)
        describe_failure("cannot measure a bare round on loopback: %s", strerror(errno));

    keep_ends(links, PARTIES);
    for (unsigned party = 1; party < PARTIES; party++)
        if (children[party] > 0)
            waitpid(children[party], NULL, 0);
    *seconds = quantile(samples, SAMPLES, 0.5);
    return working ? SYMPHONY_OK : SYMPHONY_E_SYSTEM;
}
