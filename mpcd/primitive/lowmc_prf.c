/* LowMC as a PRF: it enciphers the SHA-256 that the client has shared. */
#include "mpcd/primitive/lowmc.h"
#include "mpcd/primitive/prf_functions.h"

static const struct lowmc *cipher_of(const struct prf *prf)
{
    const struct lowmc *cipher = prf->size == LOWMC_13.rounds ? &LOWMC_13 : &LOWMC_20;

    require(cipher->rounds == prf->size);
    return cipher;
}

static size_t extra_bytes(const struct prf *prf, size_t longest)
{
    (void)longest;
    return lowmc_schedule_bytes(cipher_of(prf));
}

static void prepare(struct run *run, const struct prf *prf, struct key_use *const *keys,
                    size_t count)
{
    for (size_t i = 0; i < count; i++)
        lowmc_expand_key(run, cipher_of(prf), keys[i]->value, keys[i]->extra);
}

static struct lowmc_batch gather(struct run *run, const struct prf *prf, struct job *const *jobs,
                                 size_t count)
{
    struct lowmc_stretch *stretches = scratch_zeros(run, count * sizeof *stretches);
    size_t length = 0, keys = 0;

    for (size_t i = 0; i < count; i++) {
        length += jobs[i]->data.length;
        keys += i == 0 || jobs[i]->key != jobs[i - 1]->key;
        stretches[keys - 1].schedule = jobs[i]->key->extra;
        stretches[keys - 1].blocks += jobs[i]->piece.messages;
    }

    struct secret blocks = secret_zeros(run, length), rest = blocks;
    for (size_t i = 0; i < count; i++)
        secret_copy(secret_take(&rest, jobs[i]->data.length), jobs[i]->data);
    return (struct lowmc_batch){cipher_of(prf), blocks, stretches, keys};
}

static void evaluate(struct run *run, const struct prf *prf, symphony_prf_protocol protocol,
                     struct job *const *jobs, size_t count)
{
    struct lowmc_batch batch = gather(run, prf, jobs, count);

    if (protocol == SYMPHONY_PROTOCOL_M4R)
        lowmc_by_four_russians(run, &batch);
    else
        lowmc_by_vectors(run, &batch);
    for (size_t i = 0; i < count; i++)
        secret_copy(jobs[i]->output, secret_take(&batch.blocks, jobs[i]->output.length));
}

const struct prf_code LOWMC_CODE = {extra_bytes, prepare, .evaluate = evaluate};
