/* The slot of a vTPM's MAC sequence, as a saved context or a migration brings it back. */
#include "client/key.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/stand_in.h"
#include "vtpm/root.h"

HOOK(ObjectCreateHMACSequence);
HOOK(TPM2_SequenceUpdate);
HOOK(TPM2_SequenceComplete);

static symphony_key root_key;
static struct tpm_sequence slot;

struct root root = {&lone_client, &root_key};

symphony_client *root_client(void)
{
    return root.client;
}

/* ---- In place of libtpms, a TPM with one slot ---- */

struct tpm_object *HandleToObject(uint32_t handle)
{
    (void)handle;
    return (struct tpm_object *)&slot;
}

uint16_t CryptHashStart(struct tpm_hash_state *state, tpm_alg hash)
{
    *state = (struct tpm_hash_state){.hash = hash};
    return TPM_DIGEST_BYTES;
}

uint16_t CryptHmacStart(struct tpm_hash_state *states, tpm_alg hash, uint16_t key_bytes,
                        const uint8_t *key)
{
    (void)key_bytes, (void)key;
    return CryptHashStart(states, hash);
}

tpm_rc __real_ObjectCreateHMACSequence(tpm_alg algorithm, struct tpm_object *key,
                                       struct tpm_digest *auth, uint32_t *handle)
{
    (void)algorithm, (void)key, (void)auth;
    slot = (struct tpm_sequence){HMAC_SEQUENCE};
    *handle = 0;
    return TPM_RC_SUCCESS;
}

tpm_rc __real_TPM2_SequenceUpdate(struct tpm_sequence_input *in)
{
    (void)in;
    ck_abort_msg("libtpms was given a sequence of ours to update");
}

tpm_rc __real_TPM2_SequenceComplete(struct tpm_sequence_input *in, struct tpm_digest *out)
{
    (void)in, (void)out;
    return TPM_RC_SUCCESS;
}

tpm_rc guest_result(symphony_status status)
{
    return status == SYMPHONY_OK ? TPM_RC_SUCCESS : TPM_RC_FAILURE;
}

/* ---- The target ---- */

static void begin(tpm_alg algorithm)
{
    struct tpm_object key = {.sensitive.secret.size = BLOCK_BYTES};

    key.public.type = algorithm == TPM_ALG_CMAC ? TPM_ALG_SYMCIPHER : TPM_ALG_KEYEDHASH;
    key.public.attributes = TPMA_SIGN;
    key.public.cipher.bits = 8 * BLOCK_BYTES;
    __wrap_ObjectCreateHMACSequence(algorithm, &key, NULL, &(uint32_t){0});
}

void set_up(void)
{
    static const tpm_alg algorithms[] = {TPM_ALG_CMAC, TPM_ALG_SHA1, TPM_ALG_SHA256,
                                         TPM_ALG_SHA512};
    uint8_t contexts[TPM_HASH_STATES][SHA512_CONTEXT_BYTES];

    root_key = *a_key_handle();
    root_key.object.rules.usages = SYMPHONY_WRAP | SYMPHONY_UNWRAP;
    for (size_t i = 0; i < COUNT_OF(algorithms); i++) {
        begin(algorithms[i]);
        ck_assert(__wrap_TPM2_SequenceUpdate(&(struct tpm_sequence_input){.data = {3, "abc"}}) ==
                  TPM_RC_SUCCESS);
        for (size_t state = 0; state < TPM_HASH_STATES; state++)
            memcpy(contexts[state], slot.states[state].context, SHA512_CONTEXT_BYTES);
        seed(BLOCK_BYTES, (struct span){contexts[0], sizeof contexts});
    }
}

void fuzz(struct reader input)
{
    size_t answer_bytes = get_u8(&input);
    struct tpm_sequence_input command = {0};
    struct tpm_digest tag = {0};
    struct tpm_sequence before;

    begin(TPM_ALG_CMAC);
    for (size_t state = 0; state < TPM_HASH_STATES; state++)
        get_bytes(&input, slot.states[state].context,
                  min_size(input.rest.length, SHA512_CONTEXT_BYTES));
    command.data.size = (uint16_t)min_size(input.rest.length, sizeof command.data.bytes);
    get_bytes(&input, command.data.bytes, command.data.size);

    /* A command that fails must leave the slot as it was. */
    memcpy(&before, &slot, sizeof slot);
    answer_with(span_of_text("\1"), answer_bytes);
    if (__wrap_TPM2_SequenceUpdate(&command) != TPM_RC_SUCCESS)
        ck_assert_mem_eq(&slot, &before, sizeof slot);

    memcpy(&slot, &before, sizeof slot);
    answer_with(span_of_text("\1"), answer_bytes);
    if (__wrap_TPM2_SequenceComplete(&command, &tag) != TPM_RC_SUCCESS)
        ck_assert_mem_eq(&slot, &before, sizeof slot);
    ck_assert_uint_le(tag.size, sizeof tag.bytes);
}
