#include "pkcs11/message_iv.h"

#include <sodium.h>
#include <string.h>
#include <unistd.h>

/* Fewer would soon repeat. */
#define LEAST_GENERATED_BYTES sizeof(uint64_t)

/* What SP 800-38D, 8.2.2, asks of a random field. */
#define AMPLE_RANDOM_BYTES 12

/* Never the same twice in a process. Processes that share a key cannot agree on ranges, so each
 * starts at random. The process id tells of a child that was made without fork's handlers. */
static uint64_t next_of_this_process(void)
{
    LOCKED(&module.tables);

    if (module.ivs.process != getpid()) {
        module.ivs.process = getpid();
        randombytes_buf(&module.ivs.next, sizeof module.ivs.next);
    }
    return module.ivs.next++;
}

/* CKG_GENERATE leaves the method to us. Where chance alone is too weak, the end is counted. */
static CK_RV draw(uint8_t *field, size_t length, CK_ULONG generator)
{
    REQUIRE(length >= LEAST_GENERATED_BYTES, CKR_MECHANISM_PARAM_INVALID);
    randombytes_buf(field, length);
    if (generator == CKG_GENERATE && length < AMPLE_RANDOM_BYTES) {
        uint64_t number = next_of_this_process();

        for (size_t i = 0; i < sizeof number; i++)
            field[length - 1 - i] = (uint8_t)(number >> 8 * i);
    }
    return CKR_OK;
}

static CK_RV count_on(struct iv_counter *counter, uint8_t *field, size_t length, CK_ULONG generator)
{
    uint64_t number = counter->messages;

    REQUIRE(length >= sizeof number || number >> 8 * length == 0, CKR_MECHANISM_PARAM_INVALID);
    counter->messages++;
    if (generator == CKG_GENERATE_COUNTER)
        memset(field, 0, length);

    /* A caller that leaves the last IV in its buffer must not get an earlier one again. */
    for (size_t i = 0; i < min_size(length, sizeof number); i++) {
        uint8_t *byte = &field[length - 1 - i];

        if (number == 0)
            counter->base[i] = *byte;
        *byte = counter->base[i] ^ (uint8_t)(number >> 8 * i);
    }
    return CKR_OK;
}

CK_RV generate_iv(struct iv_counter *counter, const struct gcm_message_params *gcm)
{
    size_t fixed = gcm->fixed_bits / 8;

    REQUIRE(gcm->fixed_bits % 8 == 0 && fixed < gcm->iv_bytes, CKR_MECHANISM_PARAM_INVALID);
    switch (gcm->generator) {
    case CKG_GENERATE:
    case CKG_GENERATE_RANDOM:
        return draw(gcm->iv + fixed, gcm->iv_bytes - fixed, gcm->generator);
    case CKG_GENERATE_COUNTER:
    case CKG_GENERATE_COUNTER_XOR:
        return count_on(counter, gcm->iv + fixed, gcm->iv_bytes - fixed, gcm->generator);
    default:
        return CKR_MECHANISM_PARAM_INVALID;
    }
}
