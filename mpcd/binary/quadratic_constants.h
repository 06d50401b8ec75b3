/* GF(2^128) as a quadratic extension of the check's field F = GF(2^64). */
#ifndef MPCD_BINARY_QUADRATIC_CONSTANTS_H
#define MPCD_BINARY_QUADRATIC_CONSTANTS_H

#include <stdint.h>

/* X^i = POWERS_OF_X[i][0] + POWERS_OF_X[i][1] X, with both coefficients in F. */
extern const uint64_t POWERS_OF_X[128][2];

#endif
