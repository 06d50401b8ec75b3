/* What each function of proto/prfs.h provides to prf_functions.c. */
#ifndef MPCD_PRIMITIVE_PRF_FUNCTIONS_H
#define MPCD_PRIMITIVE_PRF_FUNCTIONS_H

#include "mpcd/primitive/job.h"

/*
 * A job has piece.messages messages of piece.length elements each. Their shares are `data`, or if
 * they are points they are piece.iv. `output` has the protocol's share_bytes for each. The key is
 * key->value. Shares of elements are canonical bytes, as they travel.
 */
struct prf_code {
    /* The room in `extra` for what is cached, if the longest message has so many elements. */
    size_t (*extra_bytes)(const struct prf *prf, size_t longest);

    /* Rounds. Fills in `extra` of keys of one type. */
    void (*prepare)(struct run *run, const struct prf *prf, struct key_use *const *keys,
                    size_t count);

    /* Local. Refuses public input that is unsound (rule F6). */
    symphony_status (*admit)(const struct job *job);

    /* Rounds. Computes `output` of jobs of one type and protocol, whose keys may differ. Only this
     * one may not be NULL. */
    void (*evaluate)(struct run *run, const struct prf *prf, symphony_prf_protocol protocol,
                     struct job *const *jobs, size_t count);
};

extern const struct prf_code FIELD_PRF_CODE, NAOR_REINGOLD_CODE, LOWMC_CODE, OPRF_CODE;

/* Local. */
size_t prf_extra_bytes(const struct compute_header *header, size_t longest);
symphony_status prf_admit(const struct job *job);

#endif
