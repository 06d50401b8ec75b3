#include "mpcd/binary/xor.h"

#include <string.h>

/* Each PRG stream is added by both of its holders, so the three masks sum to zero. */
void add_zero_share(struct run *run, uint8_t *bytes, size_t length)
{
    for (unsigned side = 0; side < SIDES; side++)
        run->kernel->prg_xor(&run->prg[side], bytes, length);
}

void reshare_bytes(struct run *run, enum step step, uint8_t *const shares[SIDES], size_t length)
{
    add_zero_share(run, shares[0], length);
    pass(run, step, PREVIOUS, shares[0], shares[1], length);
}

void open_bytes(struct run *run, enum step step, uint8_t *value, const uint8_t *const shares[SIDES],
                size_t length)
{
    uint8_t *copy = scratch(run, length);

    /* A neighbour lacks the share that we have in common with the other neighbour. */
    swap(run, step, (const uint8_t *[]){shares[NEXT], shares[PREVIOUS]}, (uint8_t *[]){value, copy},
         length);
    if (sodium_memcmp(value, copy, length) != 0)
        run_caught(run, "the two holders of a share opened it differently");
    xor_bytes(value, shares[PREVIOUS], length);
    xor_bytes(value, shares[NEXT], length);
    if (run->status != SYMPHONY_OK)
        memset(value, 0, length);
}
