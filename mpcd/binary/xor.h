/* Sharing by XOR, on bare bytes: what the engine's types of value are built from. */
#ifndef MPCD_BINARY_XOR_H
#define MPCD_BINARY_XOR_H

#include "mpcd/binary/state.h"

/* Adds this party's share of a fresh sharing of zero. */
void add_zero_share(struct run *run, uint8_t *bytes, size_t length);

/* One round. Masks the additive share in shares[0] and fills shares[1]: a replicated sharing. */
void reshare_bytes(struct run *run, enum step step, uint8_t *const shares[SIDES], size_t length);

/* One round. Opens a sharing with the missing share from both of its holders, compared. */
void open_bytes(struct run *run, enum step step, uint8_t *value, const uint8_t *const shares[SIDES],
                size_t length);

/* Public values are added to share 0. This is the side on which the party holds it, or SIDES. */
static inline unsigned constant_side(const struct run *run)
{
    return (PARTIES - run->party) % PARTIES;
}

#endif
