/*
 * A host's *box*: its seeds of each generation in use, sealed to its operator's backup key. It is a
 * note in the table, so a backup of any date opens that table. Nothing here has state.
 */
#ifndef MPCD_LEDGER_BOX_H
#define MPCD_LEDGER_BOX_H

#include "mpcd/ledger/head.h"

/* The keyring is that of the head. With a key of zeros, the box is empty. */
symphony_status box_seal(const struct head *head, const struct ledger_keyring *keyring,
                         const uint8_t key[PUBLIC_KEY_BYTES], struct buffer *box);

/* True if it has each generation in use, by its maker's word. */
bool box_covers(struct span box, const struct head *head);

/* True if box_seal() would put the same in it. */
bool box_is_current(struct span box, const struct head *head, const uint8_t key[PUBLIC_KEY_BYTES]);

/* The seeds are still to be checked against their hashes, and the caller wipes them.
 * SYMPHONY_E_VERDICT says why there are none. */
symphony_status box_open(struct span box, const uint8_t name[DIGEST_BYTES],
                         const struct identity *key, struct ledger_seeds sets[SEED_SETS]);

#endif
