#include "mpcd/primitive/ghash.h"

#include "mpcd/binary/check.h"
#include "mpcd/binary/dot.h"

/* GCM numbers the bits of each byte from the top, and the kernels from the bottom. */
static void reflect(struct secret x)
{
    for (unsigned side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < x.length; i++) {
            uint8_t byte = x.share[side][i];

            byte = (uint8_t)(byte >> 4 | byte << 4);
            byte = (uint8_t)((byte & 0xcc) >> 2 | (byte & 0x33) << 2);
            x.share[side][i] = (uint8_t)((byte & 0xaa) >> 1 | (byte & 0x55) << 1);
        }
    }
}

static struct secret power(struct secret powers, size_t exponent)
{
    return secret_part(powers, powers.length - exponent * BLOCK_BYTES, BLOCK_BYTES);
}

void ghash_powers(struct run *run, const struct secret *powers, size_t count)
{
    size_t total = 0;

    for (size_t i = 0; i < count; i++) {
        reflect(power(powers[i], 1));
        total += powers[i].length / BLOCK_BYTES;
    }

    struct dot *dots = scratch(run, total * sizeof *dots);
    for (size_t known = 1;; known *= 2) {
        size_t products = 0;

        for (const struct secret *h = powers; h < powers + count; h++)
            for (size_t e = 1; e <= known && (known + e) * BLOCK_BYTES <= h->length; e++)
                dots[products++] =
                    (struct dot){power(*h, known), power(*h, e), power(*h, known + e)};
        if (products == 0)
            return;
        dot_products(run, GF128, dots, products);
        verify_when_due(run);
    }
}

/* After n more blocks the state is (state + x1) H^n + x2 H^(n-1) + ... + xn H. */
void ghash_run(struct run *run, struct ghash_call *calls, size_t count)
{
    struct dot *dots = scratch(run, count * sizeof *dots);

    for (size_t i = 0; i < count; i++) {
        reflect(calls[i].state);
        reflect(calls[i].blocks);
    }
    for (;;) {
        size_t active = 0;

        for (struct ghash_call *call = calls; call < calls + count; call++) {
            size_t length = min_size(call->blocks.length, call->powers.length);
            if (length == 0)
                continue;
            secret_add(call->blocks, call->state);
            dots[active++] =
                (struct dot){secret_part(call->blocks, 0, length),
                             secret_after(call->powers, call->powers.length - length), call->state};
            call->blocks = secret_after(call->blocks, length);
        }
        if (active == 0)
            break;
        dot_products(run, GF128, dots, active);
    }
    for (size_t i = 0; i < count; i++)
        reflect(calls[i].state);
}
