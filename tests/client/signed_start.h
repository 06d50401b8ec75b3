/* Starts that change the members, without a ledger. */
#ifndef TESTS_CLIENT_SIGNED_START_H
#define TESTS_CLIENT_SIGNED_START_H

#include "proto/start.h"

/* One that nobody has signed yet. `address` is the newcomer's, if there is one. */
struct start start_between(const struct members *before, const struct members *after, uint64_t term,
                           const char *address);

/* Replaces its signatures by those of `hosts`. */
void sign_start(struct start *start, unsigned hosts, const struct identity identities[MAX_HOSTS]);

#endif
