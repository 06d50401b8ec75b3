/*
 * The refresh that follows a change of members, as the host that leads it sees it. The table alone
 * says what is left to do, so any host can take it up at any point, as after a restart.
 */
#ifndef MPCD_DAEMON_OWN_REFRESH_H
#define MPCD_DAEMON_OWN_REFRESH_H

#include "mpcd/access/host.h"
#include "mpcd/batch/request.h"

/* Zeroed at first. */
struct own_refresh {
    int64_t due_since, next_try;
    uint64_t most_rows;      /* that were ever left */
    unsigned failures;       /* in a row */
    uint8_t after[ID_BYTES]; /* the objects up to this one have their new masks */
};

/* The next step, if it is for this host to propose one now. It leaves the refresh to lower hosts
 * for `patience_ms`, and beyond that for as long as they keep pace. */
bool own_refresh_next(struct own_refresh *refresh, struct host *host,
                      const struct ledger_standing *standing, int64_t patience_ms,
                      struct own_request *step);

/* What has come of that step. */
void own_refresh_note(struct own_refresh *refresh, symphony_status status);

#endif
