/* KW and KWP (SP 800-38F). */
#include <endian.h>
#include <string.h>

#include "mpcd/abb/check.h"
#include "mpcd/abb/gates.h"
#include "mpcd/primitive/aes.h"
#include "mpcd/primitive/keying.h"

#define SEMIBLOCK 8
#define PASSES 6

/* The wrapping function W or its inverse, in place. A lone block is just enciphered, as KWP has it.
 */
static void permute(struct abb *abb, struct secret kek, enum direction direction, struct secret x)
{
    struct aes_schedule *schedule = scratch(abb, sizeof *schedule);
    struct secret block = secret_zeros(abb, BLOCK_BYTES), a = secret_part(block, 0, SEMIBLOCK);
    size_t n = x.length / SEMIBLOCK - 1, steps = n == 1 ? 1 : PASSES * n;

    aes_expand_keys(abb, &(struct aes_expansion){kek, SYMPHONY_SBOX_AUTO, schedule}, 1);
    secret_copy(a, secret_part(x, 0, SEMIBLOCK));
    for (size_t step = 0; step < steps; step++) {
        size_t t = direction == FORWARD ? step + 1 : steps - step;
        uint64_t counter = n == 1 ? 0 : htobe64(t);
        struct secret r = secret_part(x, ((t - 1) % n + 1) * SEMIBLOCK, SEMIBLOCK);

        secret_copy(secret_after(block, SEMIBLOCK), r);
        if (direction == BACKWARD)
            secret_add_public(abb, a, &counter, SEMIBLOCK);
        aes_apply(abb, &(struct aes_blocks){schedule, direction, SYMPHONY_SBOX_AUTO, block}, 1);
        if (direction == FORWARD)
            secret_add_public(abb, a, &counter, SEMIBLOCK);
        secret_copy(r, secret_after(block, SEMIBLOCK));
        verify_when_due(abb);
    }
    secret_copy(x, a);
}

static void add_integrity_value(const struct abb *abb, struct secret to,
                                const struct mechanism *mechanism, size_t key_bytes)
{
    uint64_t value =
        mechanism->id == SYMPHONY_AES_KW ? 0xa6a6a6a6a6a6a6a6 : 0xa65959a600000000 | key_bytes;

    secret_add_public(abb, to, &(uint64_t){htobe64(value)}, SEMIBLOCK);
}

void wrap_key(struct abb *abb, const struct mechanism *mechanism, struct secret kek,
              struct secret key, struct secret wrapped)
{
    secret_wipe(wrapped);
    add_integrity_value(abb, wrapped, mechanism, key.length);
    secret_copy(secret_after(wrapped, SEMIBLOCK), key);
    permute(abb, kek, FORWARD, wrapped);
}

void unwrap_key(struct abb *abb, const struct key_source *source, struct secret kek,
                struct secret key, struct secret verdict)
{
    struct secret x = secret_of_public(abb, source->before.bytes, source->before.length);
    struct secret differences[SEMIBLOCK];
    size_t lengths = source->any_length && source->mechanism->id == SYMPHONY_AES_KWP
                         ? (key.length - 1) % SEMIBLOCK + 1
                         : 1;

    permute(abb, kek, BACKWARD, x);
    secret_copy(key, secret_part(x, SEMIBLOCK, key.length));

    /* For each length that the key may have: the integrity value says so, and the rest is zeros. */
    for (size_t cut = 0; cut < lengths; cut++) {
        differences[cut] = secret_join(abb, secret_part(x, 0, SEMIBLOCK),
                                       secret_after(x, SEMIBLOCK + key.length - cut));
        add_integrity_value(abb, differences[cut], source->mechanism, key.length - cut);
    }
    find_zeros(abb, &(struct question){differences, lengths, verdict}, 1);
}
