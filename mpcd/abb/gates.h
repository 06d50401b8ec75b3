/* AND gates on byte strings, and the test for zero that every verdict comes from. */
#ifndef MPCD_ABB_GATES_H
#define MPCD_ABB_GATES_H

#include "mpcd/abb/secret.h"

/* One round, and claimed: the bitwise AND of two strings of one length. */
struct secret and_bits(struct abb *abb, struct secret x, struct secret y);

/* 3 + log2(longest) rounds for all of them. Byte i of the result is 1 if string i is all zero, and
 * 0 if it is not. */
struct secret is_zero(struct abb *abb, const struct secret *strings, size_t count);

#endif
