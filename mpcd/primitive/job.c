#include "mpcd/primitive/job.h"

#include <string.h>

#include "mpcd/primitive/modes.h"

void prepare_keys(struct abb *abb, struct key_use *const *keys, size_t count)
{
    struct aes_expansion *expansions = scratch(abb, count * sizeof *expansions);

    for (size_t i = 0; i < count; i++) {
        memcpy(keys[i]->prepared->run, abb->run, ID_BYTES);
        expansions[i] =
            (struct aes_expansion){keys[i]->value, keys[i]->sbox, &keys[i]->prepared->schedule};
    }
    aes_expand_keys(abb, expansions, count);
}

void evaluate_jobs(struct abb *abb, const struct job *jobs, size_t count)
{
    evaluate_modes(abb, jobs, count);
}
