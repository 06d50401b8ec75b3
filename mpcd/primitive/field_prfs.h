/* The PRFs whose messages are rows of field elements: the Legendre PRFs and MiMC. */
#ifndef MPCD_PRIMITIVE_FIELD_PRFS_H
#define MPCD_PRIMITIVE_FIELD_PRFS_H

#include "mpcd/prime/vector.h"
#include "mpcd/primitive/job.h"

/* Messages of one length under one key. */
struct chains {
    struct prime_vector key;
    struct prime_vector start; /* the one element from which each chain of this length begins */
    struct prime_vector elements;
    size_t length;               /* of each row of `elements` */
    struct prime_vector outputs; /* room for what the last links give: see links.h */
};

/* Local. The start is taken from the prepared form of the key. */
struct chains chains_under(struct run *run, const struct key_use *key, struct prime_vector elements,
                           size_t length, struct prime_vector outputs);

/* Rounds, as many as the longest message takes. Fills in the outputs. */
void run_chains(struct run *run, const struct prf *prf, symphony_prf_protocol protocol,
                const struct chains *all, size_t count);

/* The protocol that is best for so many messages whose outputs are to stay shared. */
symphony_prf_protocol protocol_for_shares(const struct prf *prf, size_t messages);

/* Rounds. The output for one message, under a key that is not prepared. It stays shared. */
struct prime_vector field_prf_once(struct run *run, const struct prf *prf, struct prime_vector key,
                                   struct prime_vector elements);

/* A view of shares that are aligned, and known to be below p. */
static inline struct prime_vector as_elements(const struct prime_field *field, struct secret shares)
{
    return (struct prime_vector){
        field, {(limb *)shares.share[0], (limb *)shares.share[1]}, shares.length / field->bytes};
}

#endif
