/* What a fuzz target defines, and what it may use. scripts/fuzz builds and runs them all. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "tests/support/test.h"

/* Prepares the target, and calls seed() with some sound inputs. */
void set_up(void);
void fuzz(struct reader input);

/* The input is the byte `kind`, and then `bytes`. */
void seed(uint8_t kind, struct span bytes);

#endif
