/* A list of pieces to compute: packs them into steps, and keeps several steps in flight. */
#ifndef CLIENT_PLAN_H
#define CLIENT_PLAN_H

#include "client/call.h"

/* The length of the pieces that long input is cut into. A few fill one of the daemons' batches. */
#define PIECE_BYTES ((size_t)2048 * 16)

struct part {
    struct piece piece;
    const uint8_t *in;
    uint8_t *out;     /* may be `in` */
    uint8_t *verdict; /* where it goes, if the piece has one */
};

struct plan {
    symphony_client *client;
    struct cipher_header header;
    struct buffer parts;
};

void plan_add(struct plan *plan, const struct part *part);

/* Computes all parts, and frees them. With none, it still asks whether the call is allowed. */
symphony_status plan_run(struct plan *plan);

#endif
