/* Messages that no honest ledger would send, signed with the real key of the host that sends them.
 */
#ifndef TESTS_LEDGER_FORGE_H
#define TESTS_LEDGER_FORGE_H

#include "tests/ledger/lane.h"

/* One at a time. */
struct buffer *forge_begin(enum ledger_message type);
void forge_send(unsigned from, unsigned to);

/* What `to` would most like to hear: that `from` has its table, and signs all that it has signed.
 */
struct news forge_flattery(unsigned from, unsigned to);
void forge_news(unsigned from, unsigned to, const struct news *news);

/* Signed by `from` alone, for the height after the table that `to` has, with the right root. */
struct checkpoint forge_vote(unsigned from, unsigned to, struct span block);
void forge_block(unsigned from, unsigned to, const struct checkpoint *checkpoint,
                 struct span block);

/* A block of one entry. Valid until the next call. */
struct span forge_block_of(const struct change *change);
void forge_offer(unsigned from, unsigned to, struct span block);

/* Asks for every seed of a generation. */
void forge_want_seeds(unsigned from, unsigned to, const uint8_t name[DIGEST_BYTES]);

/* Puts the signature of `host` in the places of all these hosts. */
void forge_signatures(struct signatures *signatures, unsigned host, unsigned hosts);

/* Gives all members but those kept a new identity, seals the start, and signs it with those. */
void forge_members(struct start *start, unsigned kept);

#endif
