/* The work of a batch, as the service hands it to the mechanisms. */
#ifndef MPCD_PRIMITIVE_JOB_H
#define MPCD_PRIMITIVE_JOB_H

#include "mpcd/primitive/aes.h"
#include "proto/request.h"

/* What is computed from a key once, checked, and then cached as shares. */
struct prepared {
    uint8_t run[ID_BYTES]; /* the run that computed it (rule 9); zeros until one has */
    struct aes_schedule schedule;
};

/* A key as one batch uses it. */
struct key_use {
    struct secret value;
    symphony_sbox sbox;
    struct prepared *prepared;
};

/* One piece of one request. */
struct job {
    const struct cipher_header *header;
    const struct key_use *key;
    struct piece piece;
    struct secret input, output;

    /* One byte, or none. If it opens to zero, the output is withheld (rule 8). */
    struct secret verdict;
};

/* Rounds. Fills in `prepared` for each key. */
void prepare_keys(struct abb *abb, struct key_use *const *keys, size_t count);

/* Rounds. Computes each job's output and verdict. */
void evaluate_jobs(struct abb *abb, const struct job *jobs, size_t count);

#endif
