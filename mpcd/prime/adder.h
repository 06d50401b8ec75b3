/* The Boolean circuit that adds three elements modulo p. */
#ifndef MPCD_PRIME_ADDER_H
#define MPCD_PRIME_ADDER_H

#include "mpcd/binary/circuit.h"
#include "proto/field.h"

/* From three encodings, each below p, to that of their sum. About 4 + log2(bits) rounds. */
struct circuit *sum_of_three(const struct prime_field *field);

#endif
