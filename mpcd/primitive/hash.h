/* SHA-1, SHA-2 and the Keccak sponges on shared messages: padding, absorbing and squeezing. */
#ifndef MPCD_PRIMITIVE_HASH_H
#define MPCD_PRIMITIVE_HASH_H

#include "mpcd/binary/secret.h"
#include "proto/catalog.h"

enum hash_stage {
    HASH_ABSORB,  /* whole blocks, with more to come */
    HASH_FINISH,  /* the end of the message, and then the digest */
    HASH_SQUEEZE, /* more digest from a sponge that has given whole blocks of it */
};

struct hash_call {
    const struct hash *hash;
    enum hash_stage stage;
    struct secret state; /* is updated in place */
    uint64_t absorbed;   /* before this call */
    struct secret message, digest;
};

struct secret hash_initial_state(struct run *run, const struct hash *hash);

/* Rounds. Calls on one compression function share them, whatever their lengths and rates. */
void hash_run(struct run *run, const struct hash_call *calls, size_t count);

#endif
