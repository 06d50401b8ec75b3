/* Why a call to one member of etcd has failed. */
#ifndef MPCD_ETCD_FAULT_H
#define MPCD_ETCD_FAULT_H

#include "proto/base.h"

/* Of several members' faults, the last in this order tells an operator most. */
enum etcd_fault {
    FAULT_NONE,
    FAULT_MEMORY,
    FAULT_UNREACHABLE,
    FAULT_SILENT, /* a write may have been made even so, as after any fault */
    FAULT_TLS,
    FAULT_NONSENSE,
    FAULT_STRANGER,
    FAULT_REFUSED,
    FAULT_TOKEN,
    FAULT_NO_QUORUM,
    FAULT_TOO_LARGE,
    FAULT_FULL,
    FAULT_NO_ACCOUNTS,
    FAULT_NEEDS_ACCOUNT,
    FAULT_DENIED,
    FAULT_PASSWORD,
    ETCD_FAULTS
};

/* Sets failure_text() to the cause and the remedy, as they go after the member's URL. `detail` is
 * etcd's word or libcurl's, or NULL. Returns the fault. */
enum etcd_fault etcd_fail(enum etcd_fault fault, const char *detail);

/* Likewise, for the message of an error that etcd has sent. */
enum etcd_fault etcd_fail_as_told(const char *message);

#endif
