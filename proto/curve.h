/*
 * Curves y^2 = x^3 + a x + b of prime order, as far as a client needs them to join shares of a
 * point. No function branches on a point or indexes by it.
 */
#ifndef PROTO_CURVE_H
#define PROTO_CURVE_H

#include "proto/field.h"

struct curve {
    const struct prime_field *field; /* of the coordinates */
    int a;
    residue b;
};

extern const struct curve NIST256;
#define NIST256_POINT_BYTES 65
#define NIST256_COMPRESSED_BYTES 33

/* (x : y : z) stands for (x/z, y/z), and (0 : 1 : 0) for the neutral element. */
struct point {
    residue x, y, z;
};

/* An encoding is SEC 1's: 04, x and y, big-endian. The neutral element is as many zeros. */
static inline size_t point_bytes(const struct curve *curve)
{
    return 1 + 2 * curve->field->bytes;
}

/* False, with the neutral element in `point`, unless the bytes are what points_encode() gives. */
bool point_decode(const struct curve *curve, struct point *point, const uint8_t *bytes);

/* One encoding after another. So many points share one inversion, which is most of the work. */
#define POINTS_AT_ONCE 32
void points_encode(const struct curve *curve, uint8_t *bytes, const struct point *points,
                   size_t count);

/* From an encoding to 02 or 03 for the parity of y, and x. The neutral element stays zeros. */
void point_compress(const struct curve *curve, uint8_t *compressed, const uint8_t *bytes);

bool point_is_neutral(const struct curve *curve, const struct point *point);

/* For any two points: equal, opposite or neutral ones too. `sum` may be either of them. */
void point_add(const struct curve *curve, struct point *sum, const struct point *p,
               const struct point *q);

#endif
