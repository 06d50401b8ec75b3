/*
 * [x]P for a client alone. Each share of the answer is that share of x times P. It leaves as any
 * output does: after the check, from one holder, with a digest from the other. The client adds the
 * three, so neither x nor xP is known to a daemon.
 */
#ifndef MPCD_PRIMITIVE_ECDH_H
#define MPCD_PRIMITIVE_ECDH_H

#include "mpcd/primitive/curves.h"
#include "proto/wire.h"

/* Local. Refuses a client's points unless each generates the group (rule P4). The parties must
 * also have compared them, as they do all of a request's header. */
symphony_status ecdh_admit(const struct curve_group *group, struct span points);

/* Local. Fills `answer` with a point for each element of x. P is the base, or has been admitted. */
void ecdh_answer(const struct curve_group *group, struct prime_vector x, const uint8_t *point,
                 struct secret answer);

#endif
