#include "mpcd/primitive/modes.h"

#include <string.h>

#include "mpcd/primitive/padding.h"

static struct secret counter_blocks(struct abb *abb, const struct piece *piece)
{
    struct secret blocks = secret_zeros(abb, round_up(piece->length, BLOCK_BYTES));
    uint8_t counter[BLOCK_BYTES];

    memcpy(counter, piece->iv, BLOCK_BYTES);
    for (size_t at = 0; at < blocks.length; at += BLOCK_BYTES, counter_add(counter, 1))
        secret_add_public(abb, secret_after(blocks, at), counter, BLOCK_BYTES);
    return blocks;
}

void evaluate_modes(struct abb *abb, const struct job *jobs, size_t count)
{
    struct aes_blocks *runs = scratch(abb, count * sizeof *runs);

    for (size_t i = 0; i < count; i++) {
        const struct cipher_header *header = jobs[i].header;
        bool counts = header->mechanism->keystream;

        runs[i] = (struct aes_blocks){
            .schedule = &jobs[i].key->prepared->schedule,
            .direction = counts || header->usage == SYMPHONY_ENCRYPT ? FORWARD : BACKWARD,
            .sbox = header->sbox,
            .data = counts ? counter_blocks(abb, &jobs[i].piece) : jobs[i].input,
        };
    }
    aes_apply(abb, runs, count);
    for (size_t i = 0; i < count; i++)
        secret_copy(jobs[i].output, secret_part(runs[i].data, 0, jobs[i].output.length));
    judge_padding(abb, jobs, count);
}
