#include "mpcd/primitive/feedback.h"

#include "mpcd/binary/check.h"

/* Block t, or as much of it as there is. */
static struct secret block_at(struct secret x, size_t t)
{
    size_t start = min_size(t * BLOCK_BYTES, x.length);

    return secret_part(x, start, min_size(BLOCK_BYTES, x.length - start));
}

void run_feedback(struct run *run, const struct feedback *loops, size_t count)
{
    struct aes_blocks *states = scratch(run, count * sizeof *states);

    for (size_t t = 0, active = count; active > 0; t++) {
        active = 0;
        for (const struct feedback *loop = loops; loop < loops + count; loop++) {
            if (t < loop->blocks) {
                secret_add(loop->state.data, block_at(loop->before, t));
                states[active++] = loop->state;
            }
        }
        aes_apply(run, states, active);
        for (const struct feedback *loop = loops; loop < loops + count; loop++) {
            struct secret out = block_at(loop->out, t);

            secret_add(loop->state.data, block_at(loop->after, t));
            secret_copy(out, secret_part(loop->state.data, 0, out.length));
        }
        verify_when_due(run);
    }
}
