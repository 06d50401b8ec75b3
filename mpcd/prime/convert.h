/* Between the sharing by XOR and the sharing modulo p. All products are claimed (rule F1). */
#ifndef MPCD_PRIME_CONVERT_H
#define MPCD_PRIME_CONVERT_H

#include "mpcd/prime/vector.h"

/* Two rounds. Element i is 0 or 1: bit i % 8 of byte i / 8 of `bits`. */
struct prime_vector prime_from_bits(struct run *run, const struct prime_field *field,
                                    struct secret bits, size_t count);

/* Two rounds. */
struct prime_vector prime_random_bits(struct run *run, const struct prime_field *field,
                                      size_t count);

/* About 14 rounds. The encodings of the elements, one after another, shared by XOR. */
struct secret prime_to_binary(struct run *run, struct prime_vector x);

/* Local. Cuts `bits` into rows of `width`. Element j is the sum of 2^i times row j's i. */
struct prime_vector prime_number_of_bits(struct run *run, struct prime_vector bits, size_t width);

#endif
