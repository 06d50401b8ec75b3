#include "mpcd/primitive/padding.h"

#include <string.h>

#include "mpcd/abb/gates.h"

/*
 * For each n from 1 to 16, test whether the block ends in n bytes of n. At most one test holds, so
 * the sum of n times its outcome is the length, already ANDed with the verdict (rule 8).
 */
void judge_padding(struct abb *abb, const struct job *jobs, size_t count)
{
    struct secret *differences = scratch(abb, count * BLOCK_BYTES * sizeof *differences);
    size_t tests = 0;

    for (const struct job *job = jobs; job < jobs + count; job++) {
        for (uint8_t n = 1; job->piece.unpad && n <= BLOCK_BYTES; n++, tests++) {
            uint8_t padding[BLOCK_BYTES];

            differences[tests] =
                secret_clone(abb, secret_after(job->output, job->output.length - n));
            secret_add_public(abb, differences[tests], memset(padding, n, n), n);
        }
    }
    if (tests == 0)
        return;

    struct secret outcomes = is_zero(abb, differences, tests);
    tests = 0;
    for (const struct job *job = jobs; job < jobs + count; job++)
        for (uint8_t n = 1; job->piece.unpad && n <= BLOCK_BYTES; n++, tests++)
            for (unsigned side = 0; side < SIDES; side++)
                job->verdict.share[side][0] ^= (uint8_t)(n * outcomes.share[side][tests]);
}
