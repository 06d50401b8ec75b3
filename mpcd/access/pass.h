/*
 * A login is a pass that the client keeps: the id and revision of the PIN that it gave, sealed for
 * its lease. So it outlasts a restart, serves one process, and ends when that PIN is changed.
 */
#ifndef MPCD_ACCESS_PASS_H
#define MPCD_ACCESS_PASS_H

#include "mpcd/access/host.h"

struct pass {
    symphony_role role;
    char token[NAME_BYTES];
};

/* The name of a role's PIN in its token, which no key can have. NULL for an unknown role. */
const char *pin_name(symphony_role role);

void pass_issue(struct buffer *sealed, const struct host *host, struct lease_id lease,
                const struct object *pin);

/* SYMPHONY_E_LOGIN unless it is a good pass for `token`, or with NULL for any. */
symphony_status pass_open(struct host *host, struct lease_id lease, struct span sealed,
                          const char *token, struct pass *pass);

#endif
