/* What a trio's lanes do with their ledgers: build an entry, sign it, and submit it. */
#ifndef TESTS_LEDGER_LANE_H
#define TESTS_LEDGER_LANE_H

#include "tests/ledger/world.h"

#define LANE_ROWS 32

/* An entry, with room for all that it points to. It must not be moved. */
struct change {
    struct ledger_entry entry;
    struct ledger_read reads[LANE_ROWS];
    struct ledger_write writes[LANE_ROWS];
    uint8_t outcome[8];
    struct buffer body;
    struct entry_signatures signatures;
};

/* All the seeds of a generation, which no host has. */
struct drawn {
    uint8_t name[DIGEST_BYTES];
    struct ledger_generation generation;
    struct ledger_seeds sets[SEED_SETS];
};

void row_key(unsigned number, uint8_t key[LEDGER_KEY_BYTES]);

/* As a lane reads: straight from the shelf. False if there is none, or it is malformed. */
bool host_row(unsigned host, unsigned number, struct ledger_row *row);

/* Begins an entry on what `proposer` has. Its outcome is the tag. */
void change_begin(struct change *change, unsigned proposer, unsigned trio, uint64_t request,
                  uint64_t tag);
void change_read(struct change *change, unsigned host, unsigned number);

/* Under the entry's generation. No value removes the row. */
void change_write(struct change *change, unsigned number, struct span value);

/* True if this host would sign it: it serves, and has the same term, generation and rows. */
bool change_suits(const struct change *change, unsigned host);

void change_encode(struct change *change);
void change_sign(struct change *change);
symphony_status change_submit(const struct change *change, unsigned host, uint64_t tag);
struct signed_entry change_signed(const struct change *change);

void generation_draw(struct drawn *drawn);
void generation_draw_for(struct drawn *drawn, unsigned hosts);
void generation_share(const struct drawn *drawn, unsigned host,
                      struct ledger_seeds sets[SEED_SETS]);

/* Makes the entry one for this generation, and has these hosts store their seeds. */
symphony_status change_generation(struct change *change, const struct drawn *drawn, unsigned hosts);

#endif
