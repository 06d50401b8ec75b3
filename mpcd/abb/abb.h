/*
 * The arithmetic black box: one party's side of a computation on replicated shares.
 *
 * A run is abb_begin(), any amount of evaluation, verify(), outputs, and abb_end(). All three
 * parties make the same calls in the same order. A function whose comment says "rounds" or "one
 * round" talks to the peers; the others are local.
 *
 * The first failure latches in `status`. Later rounds then send nothing and receive zeros, so
 * protocol code runs straight through, and learns of the failure from verify().
 *
 * Values live in the box's scratch memory until abb_end(), or until a scope around them is left.
 * "Rule N" refers to docs/security.md.
 */
#ifndef MPCD_ABB_ABB_H
#define MPCD_ABB_ABB_H

#include "mpcd/abb/arena.h"
#include "mpcd/abb/exchange.h"
#include "mpcd/kernel/kernel.h"
#include "proto/digest.h"

#define MAX_SHAPES 8

/* The gates of one shape that await the check. See claim.h. */
struct tape {
    const struct shape *shape;
    struct arena cells;
    size_t width; /* bytes of lanes in use */
};

/* Random one-hot vectors that are made and not yet used. See one_hot.h. */
struct pool {
    struct arena planes;
    size_t width;
    uint8_t run[ID_BYTES]; /* the run that last added to it */
};

struct abb {
    struct digest view;    /* of every public value of this run */
    struct prg prg[SIDES]; /* each in common with the neighbour on that side */
    unsigned party;
    const struct kernel *kernel;
    struct exchange *exchange;

    symphony_status status;
    char cause[FAILURE_TEXT_BYTES];
    uint8_t run[ID_BYTES]; /* random, and the same for all three */
    bool verified;         /* verify() has passed, and nothing was evaluated since */
    int64_t unclaimed;     /* bytes that a peer could have altered, and that no claim covers yet */

    struct arena scratch;
    struct tape tapes[MAX_SHAPES];
    struct arena dots;
    struct pool pool;

    uint64_t rounds, bytes_sent; /* since abb_init() */
};

void abb_init(struct abb *abb, unsigned party, const struct kernel *kernel,
              struct exchange *exchange);

/* Wipes and frees everything, the pool too. */
void abb_free(struct abb *abb);

/* Between runs: gives the memory that they have used back to the system. The pool stays. */
void abb_rest(struct abb *abb);

/*
 * One round. Makes this run's PRG keys and id from fresh randomness of all parties (rule 10). On
 * the way it sends `length` bytes of to[side] to each neighbour, and fills from[side] with theirs.
 */
void abb_begin(struct abb *abb, const uint8_t *const to[SIDES], uint8_t *const from[SIDES],
               size_t length);

/* Wipes every share and key of the run. After a failure it wipes the pool too (rule 12). */
void abb_end(struct abb *abb);

/* For the check, once it has dealt with them. */
void forget_claims(struct abb *abb);

/* Latches a failure whose cause is in failure_text(), unless there is one already. */
void abb_fail(struct abb *abb, symphony_status status);

/* The latched status, with its cause put back in failure_text(). */
symphony_status abb_status(const struct abb *abb);

/* Latches the failure of a check: `what` can only happen if a party has deviated. */
void abb_caught(struct abb *abb, const char *what);

void *scratch(struct abb *abb, size_t bytes);
void *scratch_zeros(struct abb *abb, size_t bytes);

/* Leaving a scope frees the values that were made in it. */
struct scope {
    size_t used;
};
struct scope scope_enter(const struct abb *abb);
void scope_leave(struct abb *abb, struct scope scope);

/* One round each. `pass` sends towards one side, and receives from the other. */
void one_round(struct abb *abb, enum step step, const struct parcel parcels[SIDES]);
void pass(struct abb *abb, enum step step, enum side towards, const void *out, void *in,
          size_t length);
void swap(struct abb *abb, enum step step, const uint8_t *const to[SIDES],
          uint8_t *const from[SIDES], size_t length);

/* Adds a public value to the view that the parties compare before they open anything (rule 6). */
void view_add(struct abb *abb, const void *bytes, size_t length);
void view_digest(const struct abb *abb, uint8_t digest[DIGEST_BYTES]);

/* Adds this party's share of a fresh sharing of zero. */
void add_zero_share(struct abb *abb, uint8_t *bytes, size_t length);

/* One round. Masks the additive share in shares[0] and fills shares[1]: a replicated sharing. */
void reshare_bytes(struct abb *abb, enum step step, uint8_t *const shares[SIDES], size_t length);

/* One round. Opens a sharing with the missing share from both of its holders, compared. */
void open_bytes(struct abb *abb, enum step step, uint8_t *value, const uint8_t *const shares[SIDES],
                size_t length);

/* One round. A public PRG whose seed no party knew before it had sent all earlier messages. */
struct prg coin(struct abb *abb);
void *draw(struct abb *abb, struct prg *coin, size_t bytes);

/* Public values are added to share 0. This is the side on which the party holds it, or SIDES. */
static inline unsigned constant_side(const struct abb *abb)
{
    return (PARTIES - abb->party) % PARTIES;
}

#endif
