/* A party that adds the fuzzer's input to what it sends in the rounds of one step. */
#ifndef TESTS_FUZZ_ERRORS_H
#define TESTS_FUZZ_ERRORS_H

#include "tests/support/ring.h"

void add_errors_to(struct player *cheater, enum step step, struct reader errors);

#endif
