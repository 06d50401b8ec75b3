/* What `mpcctl status` and the metrics both look at. */
#ifndef MPCD_CONTROL_REPORT_H
#define MPCD_CONTROL_REPORT_H

#include "mpcd/control/control.h"
#include "mpcd/daemon/health.h"

/* By how many blocks a peer that has this host's chain says that it is behind. */
uint64_t peer_lag(const struct ledger_status *table, unsigned host);

/* The fields `sequencer` and `keeper`. */
json_t *sequencer_json(const struct ledger_standing *standing);

#endif
