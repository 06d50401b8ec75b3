/* mpcd: one of the three parties. */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <netdb.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "mpcd/service/daemon.h"
#include "mpcd/service/log.h"
#include "mpcd/service/tries.h"

#define DEFAULT_CONFIG "/etc/symphony/mpcd.conf"
#define EXIT_USAGE 2
#define BIND_PATIENCE_MS 2000
#define BIND_RETRY_MS 10

static const char USAGE[] =
    "Usage: mpcd [-c FILE] [--check | --alarms | --clear-alarms | --unlock-pins]\n"
    "\n"
    "Runs one party of a Symphony cluster in the foreground, and logs to standard error.\n"
    "\n"
    "  -c, --config FILE   the configuration (default " DEFAULT_CONFIG ")\n"
    "      --check         read the configuration, the keys and the policy, and exit\n"
    "      --alarms        list the failed checks that this party has stored, and exit\n"
    "      --clear-alarms  forget them, so that a halted daemon serves again, and exit\n"
    "      --unlock-pins   forget the wrong tries of every PIN, and exit\n"
    "      --version\n";

enum action {
    ACTION_SERVE = 1,
    ACTION_CHECK,
    ACTION_ALARMS,
    ACTION_CLEAR_ALARMS,
    ACTION_UNLOCK_PINS
};

/* Rule 13: no core file, and no debugger of the same user, can copy shares out. */
static void protect_process(void)
{
    struct rlimit files;
    sigset_t signals;

    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_DUMPABLE, 0);
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});

    signal(SIGPIPE, SIG_IGN);
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_SETMASK, &signals, NULL);
}

/* The lock, not the number, says that the daemon runs, so a stale file misleads nobody. */
static symphony_status hold_pid_file(const char *path)
{
    struct flock lock = {.l_type = F_WRLCK};
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);

    if (fd >= 0 && fcntl(fd, F_SETLK, &lock) != 0)
        return fail(SYMPHONY_E_SYSTEM, "another mpcd holds %s; stop it first", path);
    if (fd < 0 || ftruncate(fd, 0) != 0 || dprintf(fd, "%d\n", getpid()) < 0)
        return fail(SYMPHONY_E_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    return SYMPHONY_OK;
}

/* The kernel takes a moment to tear down the io_uring of a daemon that has ended, and its port with
 * it. */
static bool bind_patiently(int fd, const struct addrinfo *at)
{
    int64_t deadline = clock_ms() + BIND_PATIENCE_MS;

    while (bind(fd, at->ai_addr, at->ai_addrlen) != 0) {
        if (errno != EADDRINUSE || clock_ms() > deadline)
            return false;
        sleep_ms(BIND_RETRY_MS);
    }
    return true;
}

static symphony_status listen_on(const struct address *address, int *listener)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *at = NULL;

    int error = getaddrinfo(address->host, address->port, &hints, &at);
    if (error != 0)
        return fail(SYMPHONY_E_CONFIG, "cannot listen on %s: %s", address->text,
                    gai_strerror(error));

    *listener = socket(at->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (*listener < 0 ||
        setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        !bind_patiently(*listener, at) || listen(*listener, SOMAXCONN) != 0)
        error = errno;
    freeaddrinfo(at);
    if (error != 0)
        return fail(SYMPHONY_E_SYSTEM, "cannot listen on %s: %s", address->text, strerror(error));
    return SYMPHONY_OK;
}

static symphony_status serve(struct daemon *daemon)
{
    const struct config *config = &daemon->config;
    int listener = -1;

    daemon->kernel = kernel_available(0);
    if (config->pid_file[0])
        TRY(hold_pid_file(config->pid_file));
    TRY(listen_on(&config->listen, &listener));
    TRY(queue_init(&daemon->queue, config->party));
    TRY(daemon_start_threads(daemon));
    TRY(server_run(daemon, listener));

    /* Stopping is no different from a crash, which the store and the peers recover from anyway. */
    log_line("stopping");
    _exit(EXIT_SUCCESS);
}

static symphony_status run(const char *path, enum action action)
{
    static struct daemon daemon;
    struct config *config = &daemon.config;
    struct party *party = &daemon.party;
    struct policy *policy = NULL;
    uint8_t store_key[SECRET_BYTES];

    TRY(config_read(path, config));
    TRY(policy_read(config->policy, &policy));
    TRY(secret_read(config->store_key, store_key));
    if (action == ACTION_CHECK) {
        printf("party %u: the configuration is in order\n", config->party);
        policy_free(policy);
        return SYMPHONY_OK;
    }

    symphony_status status = party_open(party, config->party, policy, config->store, store_key);
    sodium_memzero(store_key, sizeof store_key);
    TRY(status);
    if (action == ACTION_SERVE)
        return serve(&daemon);

    status = action == ACTION_UNLOCK_PINS ? tries_forget(party->store.database, NULL)
                                          : alarms_print(&party->alarms, stdout);
    if (status == SYMPHONY_OK && action == ACTION_CLEAR_ALARMS)
        status = alarms_clear(&party->alarms);
    party_close(party);
    return status;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"config", required_argument, NULL, 'c'},
        {"check", no_argument, NULL, ACTION_CHECK},
        {"alarms", no_argument, NULL, ACTION_ALARMS},
        {"clear-alarms", no_argument, NULL, ACTION_CLEAR_ALARMS},
        {"unlock-pins", no_argument, NULL, ACTION_UNLOCK_PINS},
        {"version", no_argument, NULL, 'V'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *path = DEFAULT_CONFIG;
    enum action action = ACTION_SERVE;
    int option = 0;

    while ((option = getopt_long(argc, argv, "c:h", options, NULL)) != -1 && option != '?') {
        if (option == 'h' || option == 'V') {
            fputs(option == 'h' ? USAGE : "mpcd " SYMPHONY_VERSION "\n", stdout);
            return EXIT_SUCCESS;
        }
        if (option == 'c')
            path = optarg;
        else
            action = (enum action)option;
    }
    if (option == '?' || optind < argc) {
        fputs(USAGE, stderr);
        return EXIT_USAGE;
    }

    protect_process();
    symphony_status status =
        sodium_init() < 0 ? fail(SYMPHONY_E_SYSTEM, "cannot start libsodium") : run(path, action);
    if (status == SYMPHONY_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "mpcd: %s\n", failure_text());
    return status == SYMPHONY_E_CONFIG ? EXIT_USAGE : EXIT_FAILURE;
}
