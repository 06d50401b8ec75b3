/* The ways of running AES in which each block needs the one before. */
#ifndef MPCD_PRIMITIVE_FEEDBACK_H
#define MPCD_PRIMITIVE_FEEDBACK_H

#include "mpcd/primitive/aes.h"

struct feedback {
    struct aes_blocks state; /* one block, which is enciphered in place again and again */
    size_t blocks;

    /* Any of these may be empty. Block t of each is added before step t, added after it, and set
     * to the state: CBC, CFB and OFB differ in nothing else. */
    struct secret before, after, out;
};

/* Rounds. Step t of all of them shares its rounds. */
void run_feedback(struct run *run, const struct feedback *loops, size_t count);

#endif
