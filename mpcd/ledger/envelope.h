/*
 * An *envelope* is a block as etcd holds it: signed by the host that offers it, and encrypted. Its
 * key is for one term and height, and comes from the hashes of the table's newest generation. All
 * hosts have those, and nobody else: a client sees only their digest.
 */
#ifndef MPCD_LEDGER_ENVELOPE_H
#define MPCD_LEDGER_ENVELOPE_H

#include "mpcd/ledger/errand.h"
#include "mpcd/ledger/generation.h"

/* Replaces the contents of `envelope`. */
symphony_status envelope_seal(const struct ledger_generation *newest,
                              const struct ledger_position *at, unsigned host,
                              const struct signer *signer, struct span block,
                              struct buffer *envelope);

/* Replaces the contents of `block`. If no member has made the envelope for this position, the block
 * is empty, and the host is MAX_HOSTS. It fails only for want of memory. */
symphony_status envelope_open(const struct ledger_generation *newest,
                              const struct ledger_position *at, const struct members *members,
                              struct span envelope, unsigned *host, struct buffer *block);

#endif
