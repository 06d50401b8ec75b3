#include "mpcd/etcd/fault.h"

#include <string.h>

#define RUN_AGAIN "run `mpcctl sequencer --etcd` on this host with "

/* etcd's codes are too coarse, so its own clients go by these words too. */
static const struct {
    const char *cause, *remedy;
    const char *words[3];
} FAULTS[ETCD_FAULTS] = {
    [FAULT_MEMORY] = {"was not asked", "this host is out of memory"},
    [FAULT_UNREACHABLE] = {"cannot be reached", "start etcd there"},
    [FAULT_SILENT] = {"does not answer in time", "see that most of etcd's members run"},
    [FAULT_TLS] = {"fails at TLS", "mend its certificate, or " RUN_AGAIN "the right --ca"},
    [FAULT_NONSENSE] = {"does not answer as etcd does",
                        "it must be a client URL of etcd 3.4 or later, with the JSON gateway on"},
    [FAULT_STRANGER] = {"belongs to another etcd than the operators agreed on",
                        "if etcd was set up anew, have them run `mpcctl sequencer --etcd` again"},
    [FAULT_REFUSED] = {"refuses", "see etcd's log"},
    [FAULT_TOKEN] = {"refuses the token that it has just given",
                     "see etcd's log",
                     {"invalid auth token", "revision of auth store is old",
                      "revision in header is old"}},
    [FAULT_NO_QUORUM] = {"has no quorum",
                         "start the other members of etcd",
                         {"no leader", "request timed out", "leader changed"}},
    [FAULT_TOO_LARGE] = {"refuses a block of 1 MiB",
                         "leave etcd's --max-request-bytes at its default",
                         {"request is too large", "message larger than max"}},
    [FAULT_FULL] = {"is full",
                    "run `etcdctl compact`, `etcdctl defrag` and `etcdctl alarm disarm`",
                    {"database space exceeded"}},
    [FAULT_NO_ACCOUNTS] = {"has no accounts, as after a wipe",
                           "add them, and run `etcdctl auth enable`",
                           {"authentication is not enabled"}},
    [FAULT_NEEDS_ACCOUNT] = {"wants an account",
                             RUN_AGAIN "--user and --password-file",
                             {"user name is empty"}},
    [FAULT_DENIED] = {"denies this host's account",
                      "give it a role that may read and write the prefix symphony/",
                      {"permission denied"}},
    [FAULT_PASSWORD] = {"refuses this host's password",
                        "set it in etcd, or " RUN_AGAIN "the right --user and --password-file",
                        {"authentication failed"}},
};

enum etcd_fault etcd_fail(enum etcd_fault fault, const char *detail)
{
    if (detail)
        describe_failure("%s (%.100s): %s", FAULTS[fault].cause, detail, FAULTS[fault].remedy);
    else
        describe_failure("%s: %s", FAULTS[fault].cause, FAULTS[fault].remedy);
    return fault;
}

enum etcd_fault etcd_fail_as_told(const char *message)
{
    for (enum etcd_fault fault = 0; fault < ETCD_FAULTS; fault++)
        for (size_t i = 0; i < COUNT_OF(FAULTS[fault].words) && FAULTS[fault].words[i]; i++)
            if (strstr(message, FAULTS[fault].words[i]))
                return etcd_fail(fault, NULL);
    return etcd_fail(FAULT_REFUSED, message);
}
