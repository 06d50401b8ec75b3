/*
 * A host's side of tickets (proto/ticket.h). Tag j is keyed BLAKE2b, under a subkey of seed j, of a
 * *binding* and the body. The binding says whose ticket it is and for what, and is never sent.
 *
 * A corrupt host can make every tag but its own, and every honest host checks that one (rule 18).
 */
#ifndef MPCD_ACCESS_TICKETS_H
#define MPCD_ACCESS_TICKETS_H

#include "mpcd/access/host.h"

/* The binding of the tickets that belong to one process: its temporary keys and its login. */
void lease_binding(struct lease_id lease, uint8_t binding[DIGEST_BYTES]);

enum seed_set seeds_for(enum ticket_kind kind);

/* Appends this host's view of a new ticket. The body's generation and hosts are those of `seeds`.
 */
void ticket_issue(struct buffer *view, const struct seeds *seeds,
                  const uint8_t binding[DIGEST_BYTES], struct ticket_body body);

/* Whether `view` is this host's view of a ticket of that kind and binding, whose seeds it still
 * has. The caller wipes those in any case. */
bool ticket_open(struct host *host, struct span view, enum ticket_kind kind,
                 const uint8_t binding[DIGEST_BYTES], struct ticket *ticket, struct seeds *seeds);

#endif
