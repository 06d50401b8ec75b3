/* The engine for strings of bits that are shared by XOR: x = x0 + x1 + x2 over GF(2). */
#ifndef MPCD_BINARY_ENGINE_H
#define MPCD_BINARY_ENGINE_H

#include "mpcd/run/run.h"

extern const struct engine BINARY_ENGINE;

#endif
