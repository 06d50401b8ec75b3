/* The constants of FIPS 180-4, which are roots of small numbers. SHA-256's are the upper halves of
 * SHA-512's. */
#ifndef MPCD_PRIMITIVE_SHA_CONSTANTS_H
#define MPCD_PRIMITIVE_SHA_CONSTANTS_H

#include <stdint.h>

extern const uint64_t SHA1_K[4], SHA512_K[80], SHA512_INITIAL[8], SHA384_INITIAL[8];

#endif
