/* libsymphony with no cluster: every request gets the result that the target has set. */
#ifndef TESTS_FUZZ_STAND_IN_H
#define TESTS_FUZZ_STAND_IN_H

#include "client/client.h"
#include "tests/support/test.h"

extern symphony_client lone_client;

/* For the next few requests, after which the cluster is unavailable. */
void answer_with(struct span public_part, size_t output_bytes);

/* The encoding of an AES key that allows everything, and a handle for it. */
struct span a_key_object(void);
const symphony_key *a_key_handle(void);

#endif
