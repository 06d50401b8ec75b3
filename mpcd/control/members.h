/* mpcctl add, remove and replace, at the daemon: one operator's consent to other members. */
#ifndef MPCD_CONTROL_MEMBERS_H
#define MPCD_CONTROL_MEMBERS_H

#include "mpcd/daemon/daemon.h"
#include "report/report.h"

/* For mpcctl, and only as JSON: the table's members, with their addresses, and its root. */
symphony_status report_members(struct daemon *daemon, struct report *report);

/* Each takes a put_proposed(), and tells what has come of the consent. */
symphony_status consent_to_members(struct daemon *daemon, struct span operand,
                                   struct report *report);
symphony_status consent_to_refounding(struct daemon *daemon, struct span operand,
                                      struct report *report);

/* Those that this operator's consent names, or NULL if no such consent waits. */
const struct members *consented_members(const struct ledger_status *table);

/* The lines of `mpcctl status` on this operator's consent, and on a refresh that is due. */
void report_consent(const struct ledger_status *table, struct report *report);

#endif
