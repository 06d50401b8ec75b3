#include "mpcd/primitive/job.h"

#include <string.h>

#include "mpcd/abb/gates.h"
#include "mpcd/primitive/families.h"
#include "mpcd/primitive/groups.h"

static const struct {
    bool uses_aes;
    key_preparer *prepare;
    job_evaluator *evaluate;
} FAMILIES[] = {
    [FAMILY_MODE] = {true, NULL, evaluate_mode},
    [FAMILY_GCM] = {true, prepare_gcm, evaluate_gcm},
    [FAMILY_CMAC] = {true, prepare_cmac, evaluate_cmac},
    [FAMILY_HASH] = {false, NULL, evaluate_hash},
    [FAMILY_HMAC] = {false, prepare_hmac, evaluate_hmac},
    [FAMILY_KMAC] = {false, prepare_sponge, evaluate_kmac},
    [FAMILY_SEAL] = {false, prepare_sponge, evaluate_seal},
    [FAMILY_TWEAKED_WRAP] = {false, prepare_sponge, evaluate_tweaked_wrap},
    [FAMILY_SAVED_STATE] = {false, prepare_sponge, evaluate_saved_state},
};

static size_t extra_bytes(enum family family, const struct mechanism *mechanism, size_t longest)
{
    switch (family) {
    case FAMILY_MODE:
        return 0;
    case FAMILY_GCM:
        return gcm_powers_bytes(longest);
    case FAMILY_CMAC:
    case FAMILY_HMAC:
        return 2 * mechanism_state(mechanism);
    default:
        return MAX_STATE_BYTES;
    }
}

struct key_use key_use_of(struct abb *abb, enum family family, const struct compute_header *header,
                          struct secret value, size_t longest)
{
    size_t extra = extra_bytes(family, header->mechanism, longest);
    size_t bytes = sizeof(struct prepared) + SIDES * extra;
    struct prepared *prepared = scratch_zeros(abb, bytes);

    return (struct key_use){family, header,
                            value,  prepared,
                            bytes,  {{prepared->shares, prepared->shares + extra}, extra}};
}

static uint32_t key_kind(const void *item)
{
    return (*(struct key_use *const *)item)->family;
}

static void prepare_family(struct abb *abb, void *items, size_t count)
{
    if (FAMILIES[key_kind(items)].prepare)
        FAMILIES[key_kind(items)].prepare(abb, items, count);
}

void prepare_keys(struct abb *abb, struct key_use *const *keys, size_t count)
{
    struct aes_expansion *expansions = scratch(abb, count * sizeof *expansions);
    size_t expanded = 0;

    unwrap_callers_keys(abb, keys, count);
    for (size_t i = 0; i < count; i++) {
        struct key_use *key = keys[i];

        memset(key->prepared, 0, key->prepared_bytes);
        memcpy(key->prepared->run, abb->run, ID_BYTES);
        if (FAMILIES[key->family].uses_aes)
            expansions[expanded++] =
                (struct aes_expansion){key->value, key->header->sbox, &key->prepared->schedule};
    }
    aes_expand_keys(abb, expansions, expanded);
    for_each_group(abb, keys, count, sizeof(struct key_use *), key_kind, prepare_family);
}

void job_init(struct abb *abb, struct job *job, const struct layout *layout, struct secret input,
              struct secret output, struct secret verdict)
{
    job->chain_input = secret_part(input, 0, layout->chain);
    job->aad = secret_part(input, layout->chain, layout->aad);
    job->data = secret_part(input, layout->chain + layout->aad, layout->data);
    job->expected_tag = secret_after(input, input.length - layout->tag);
    job->output = output;
    job->tag = layout->verdict ? secret_zeros(abb, layout->made_tag)
                               : secret_after(output, output.length - layout->made_tag);
    job->verdict = verdict;
}

enum family job_family(const struct job *job)
{
    bool saves = job->piece.kind == PIECE_SAVE || job->piece.kind == PIECE_RESTORE;

    return saves ? FAMILY_SAVED_STATE : job->header->mechanism->family;
}

static uint32_t job_kind(const void *item)
{
    return job_family(*(struct job *const *)item);
}

static void evaluate_family(struct abb *abb, void *items, size_t count)
{
    FAMILIES[job_kind(items)].evaluate(abb, items, count);
}

/* String n is zero if the output ends in n bytes of n, so the verdict is the padding's length. */
static struct question ask_about_padding(struct abb *abb, const struct job *job)
{
    struct secret *differences = scratch(abb, BLOCK_BYTES * sizeof *differences);

    for (uint8_t n = 1; n <= BLOCK_BYTES; n++) {
        uint8_t padding[BLOCK_BYTES];

        differences[n - 1] = secret_clone(abb, secret_after(job->output, job->output.length - n));
        secret_add_public(abb, differences[n - 1], memset(padding, n, n), n);
    }
    return (struct question){differences, BLOCK_BYTES, job->verdict};
}

static void judge(struct abb *abb, struct job *const *jobs, size_t count)
{
    struct question *questions = scratch(abb, count * sizeof *questions);
    size_t asked = 0;

    for (size_t i = 0; i < count; i++) {
        struct job *job = jobs[i];

        if (job->piece.kind == PIECE_UNPAD) {
            questions[asked++] = ask_about_padding(abb, job);
        } else if (job->verdict.length > 0) {
            secret_add(job->tag, job->expected_tag);
            questions[asked++] = (struct question){&job->tag, 1, job->verdict};
        }
    }
    find_zeros(abb, questions, asked);
}

static void advance_chain(const struct abb *abb, struct job *job, size_t number)
{
    static const enum phase after[] = {
        [PIECE_LAST] = PHASE_SQUEEZING,    [PIECE_MORE] = PHASE_ABSORBING,
        [PIECE_TAG] = PHASE_VERIFIED,      [PIECE_SQUEEZE] = PHASE_SQUEEZING,
        [PIECE_RESTORE] = PHASE_ABSORBING,
    };
    struct chain *chain = &job->chain;

    memcpy(chain->run, abb->run, ID_BYTES);
    chain->job = (uint32_t)number;
    chain->phase = after[job->piece.kind];
    chain->aad_absorbed += job->aad.length;
    chain->absorbed += job->piece.kind == PIECE_RESTORE ? job->piece.position : job->data.length;
}

void evaluate_jobs(struct abb *abb, struct job *const *jobs, size_t count)
{
    for_each_group(abb, jobs, count, sizeof(struct job *), job_kind, evaluate_family);
    judge(abb, jobs, count);
    for (size_t i = 0; i < count; i++)
        advance_chain(abb, jobs[i], i);
}
