/* For tests that tell one story each: a founded cluster, and changes that are watched to their end.
 */
#ifndef TESTS_LEDGER_SCENE_H
#define TESTS_LEDGER_SCENE_H

#include "tests/ledger/forge.h"

#define THREE 0x7U
#define FOUR 0xfU
#define A_MOMENT 200 /* ms: enough for any change, and too short for any tick */

#define MOST_TAGS 4096

extern struct scene {
    struct drawn drawn; /* the newest generation */
    struct change change;
    uint64_t tag; /* of the last change, and its request id too unless the test says otherwise */

    /* The last verdict that any host gave. */
    struct told {
        unsigned hosts;
        enum ledger_fate fate;
        enum ledger_reason reason;
        bool repeated;
        size_t read;
        uint64_t outcome;
    } told[MOST_TAGS];

    unsigned muted;                    /* hosts whose ledgers' messages are lost */
    unsigned barred[LEDGER_MESSAGES];  /* for each type, the hosts that it does not reach */
    struct buffer seeds_to[MAX_HOSTS]; /* all the messages with seeds that each was sent */
} scene;

/* The hosts are down, and have empty disks. */
void scene_begin(unsigned hosts);

/* They are founded, and have a generation. */
void scene_found(unsigned hosts);

/* Begins scene.change, with a new tag. */
struct change *begin(unsigned trio);

/* Signs an entry that sets a row to some text, or removes it, if it is still as the trio sees it.
 */
struct change *sign_write(unsigned trio, unsigned row, const char *text);

/* Submits scene.change at these hosts, lets a moment pass, and gives what they were told. */
const struct told *submit(unsigned hosts);

/* These must be acknowledged. */
void write_row(unsigned trio, unsigned row, const char *text);
void new_generation(unsigned trio);

/* Adds blocks that write a row and remove it in turn. */
void add_blocks(unsigned trio, unsigned row, unsigned count);

bool has_row(unsigned host, unsigned row, const char *text);
bool was_sent_seed(unsigned host, enum seed_set set, unsigned seed);
bool holds_seeds(unsigned host, const struct drawn *drawn, enum seed_set set);
void consent(unsigned hosts, unsigned keeper);
void restart(unsigned host);
void assert_alike(unsigned hosts);
void assert_obstacle(unsigned host, enum ledger_reason reason, const char *words);

#endif
