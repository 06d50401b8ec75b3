/*
 * A *generation* is three sets of seeds, each with one seed for every host. Host i holds all but
 * seed i (rule 17). The table has only their hashes. Nothing here has state: any thread may call
 * it.
 */
#ifndef MPCD_LEDGER_GENERATION_H
#define MPCD_LEDGER_GENERATION_H

#include "proto/members.h"

#define LEDGER_SEED_BYTES 32

/* The table lists this many. One more pushes out the oldest that masks no row. */
#define LEDGER_MAX_GENERATIONS 64

enum seed_set { SEEDS_TABLE, SEEDS_STREAMS, SEEDS_LEASES, SEED_SETS };

/* The public part. The places of hosts that are not in `hosts` are zero. */
struct ledger_generation {
    unsigned hosts;
    uint8_t hashes[SEED_SETS][MAX_HOSTS][DIGEST_BYTES];
};

/* What one host has of one set. The places of seeds that are not in `held` are zero. */
struct ledger_seeds {
    unsigned held;
    uint8_t seeds[MAX_HOSTS][LEDGER_SEED_BYTES];
};

void ledger_seed_hash(enum seed_set set, unsigned host, const uint8_t seed[LEDGER_SEED_BYTES],
                      uint8_t hash[DIGEST_BYTES]);
void ledger_generation_name(const struct ledger_generation *generation, uint8_t name[DIGEST_BYTES]);

void put_generation(struct buffer *buffer, const struct ledger_generation *generation);
void get_generation(struct reader *reader, struct ledger_generation *generation);

/* A host's seeds of the table's generations, oldest first. It has no pointers, so that a copy can
 * be handed to other threads. Whoever copies it wipes the copy. */
struct ledger_keyring {
    unsigned self;
    size_t count;
    struct held_generation {
        uint8_t name[DIGEST_BYTES];
        struct ledger_generation generation; /* with no hosts, if its row is damaged */
        struct ledger_seeds sets[SEED_SETS];
        uint64_t rows; /* how many it masks. A change of this alone is no EVENT_KEYRING. */
    } generations[LEDGER_MAX_GENERATIONS];
};

/* NULL if the table has none yet, or not this one. */
const struct held_generation *ledger_newest_generation(const struct ledger_keyring *keyring);
const struct held_generation *ledger_find_generation(const struct ledger_keyring *keyring,
                                                     const uint8_t name[DIGEST_BYTES]);

/* All the seeds that this host is to have of a set: the generation's hosts are `held` and itself.
 * NULL if it lacks any, because they have expired or are still to be fetched. */
const struct ledger_seeds *ledger_find_seeds(const struct ledger_keyring *keyring,
                                             const uint8_t name[DIGEST_BYTES], enum seed_set set);

#endif
