/*
 * Which seeds a host keeps, and for how long: seeds.c. How it gets those that it lacks, and whom it
 * gives which: seed_exchange.c.
 */
#ifndef MPCD_LEDGER_SEEDS_H
#define MPCD_LEDGER_SEEDS_H

#include "mpcd/ledger/ledger.h"

struct seeds {
    struct ledger_keyring keyring; /* in the order of the head's generations */
    size_t settled;    /* those before this one were superseded in a table that was acknowledged */
    bool has_unlisted; /* the disk may have seeds of a generation that the table does not list */
    bool tidied;       /* since the table last changed */
    int64_t ask_at[MAX_HOSTS];
};

/* Brings the keyring into line with the head. */
void seeds_follow_table(struct ledger *ledger);

/* The seeds that this host should have now of one set of the keyring's generation, and has not. */
unsigned seeds_lacking(const struct ledger *ledger, size_t generation, enum seed_set set);

/* True if it has all of the newest generation, and the table seeds of each that masks a row. */
bool seeds_are_complete(const struct ledger *ledger);

/* The members, but for one that was added after a generation which the table still uses. */
unsigned seeds_holders(const struct ledger *ledger);

/* True while the table uses a generation from before the last change of members. */
bool seeds_refresh_is_due(const struct ledger *ledger);

/* True if it has table seeds of any generation but the newest. */
bool seeds_has_old(const struct ledger *ledger);

/* True if the disk has these hosts' table seeds of a generation, listed or not. */
bool seeds_are_stored(const struct ledger *ledger, const uint8_t name[DIGEST_BYTES],
                      unsigned hosts);

/* Stores what this host is to hold of the keyring's generation from now on. */
symphony_status seeds_replace(struct ledger *ledger, size_t generation,
                              const struct ledger_seeds sets[SEED_SETS]);

/* In a transaction: stores a migration's seeds, and removes those of attempts that cannot complete.
 */
symphony_status seeds_store_attempt(struct ledger *ledger, const uint8_t cluster[ID_BYTES],
                                    const struct ledger_generation *generation,
                                    const struct ledger_seeds sets[SEED_SETS]);

/* Wipes those that have had their time. */
void seeds_tidy(struct ledger *ledger);

void seeds_hasten(struct ledger *ledger, unsigned host);
void seeds_ask(struct ledger *ledger);
void seeds_serve(struct ledger *ledger, unsigned host, struct reader *message);
void seeds_receive(struct ledger *ledger, unsigned host, struct reader *message);

#endif
