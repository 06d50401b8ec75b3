/* The engine for elements of prime fields that are shared by addition: x = x0 + x1 + x2 mod p. */
#ifndef MPCD_PRIME_ENGINE_H
#define MPCD_PRIME_ENGINE_H

#include "mpcd/run/run.h"

extern const struct engine PRIME_ENGINE;

#endif
