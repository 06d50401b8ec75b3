/* The client's part in LowMC: the output is the XOR of its shares. */
#include <string.h>

#include "client/prf.h"

static symphony_status finish(const struct prf_slice *slice, const uint8_t *const shares[PARTIES])
{
    size_t bytes = slice->prf->output_bytes;

    for (size_t i = 0; i < slice->count; i++) {
        memcpy(slice->items[i].out, shares[0] + i * bytes, bytes);
        for (unsigned share = 1; share < PARTIES; share++)
            xor_bytes(slice->items[i].out, shares[share] + i * bytes, bytes);
    }
    return SYMPHONY_OK;
}

const struct prf_client LOWMC_CLIENT = {.finish = finish};
