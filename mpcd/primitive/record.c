/*
 * Records: encrypt, then authenticate, with a PRF over a prime field, after Rotaru, Smart and Stam
 * (2017). For a nonce N and the elements x_i,
 *
 *     e_i = x_i + prf(01, N, i)   and   tag = prf(02, SHA-256(SHA-256(aad), N, e)).
 *
 * The daemons see N and e, so they hash in the clear. Pads, and the right tag of a wrong record,
 * go to nobody (rule F7).
 */
#include <string.h>

#include "mpcd/prime/open.h"
#include "mpcd/primitive/families.h"
#include "mpcd/primitive/field_prfs.h"
#include "mpcd/primitive/groups.h"
#include "proto/record.h"

enum { FOR_PAD = 1, FOR_TAG = 2 };

/* The jobs of one type of key and one usage. Vectors run over all of them. */
struct records {
    struct job *const *jobs;
    size_t count;
    struct prime_vector pads, tags;
};

static size_t elements_of(const struct job *job)
{
    return job->piece.length;
}

static struct chains pad_chains(struct run *run, const struct job *job, const uint8_t *nonce,
                                struct prime_vector pads)
{
    struct public_vector inputs = public_new(run, RECORD_FIELD, pads.count);
    uint8_t message[1 + RECORD_NONCE_BYTES + 1] = {FOR_PAD};

    memcpy(message + 1, nonce, RECORD_NONCE_BYTES);
    for (size_t i = 0; i < inputs.count; i++) {
        message[1 + RECORD_NONCE_BYTES] = (uint8_t)i;
        prf_pack(job->header->prf, (struct span){message, sizeof message},
                 (uint8_t *)public_at(inputs, i));
    }
    return chains_under(run, job->key, prime_of_public(run, inputs), 1, pads);
}

/* Of `record` it reads all but the tag. */
static struct chains tag_chain(struct run *run, const struct job *job, const uint8_t *record,
                               struct prime_vector tag)
{
    struct public_vector input = public_new(run, RECORD_FIELD, RECORD_TAG_LINKS);
    uint8_t message[1 + crypto_hash_sha256_BYTES] = {FOR_TAG};
    crypto_hash_sha256_state hash;

    crypto_hash_sha256_init(&hash);
    crypto_hash_sha256_update(&hash, job->piece.iv.bytes, crypto_hash_sha256_BYTES);
    crypto_hash_sha256_update(&hash, record, record_bytes(elements_of(job)) - RECORD_ELEMENT_BYTES);
    crypto_hash_sha256_final(&hash, message + 1);
    prf_pack(job->header->prf, (struct span){message, sizeof message}, (uint8_t *)input.elements);
    return chains_under(run, job->key, prime_of_public(run, input), input.count, tag);
}

static void compute(struct run *run, const struct records *records, const struct chains *chains,
                    size_t count)
{
    const struct prf *prf = records->jobs[0]->header->prf;
    size_t messages = 0;

    for (size_t i = 0; i < count; i++)
        messages += chains[i].outputs.count;
    run_chains(run, prf, protocol_for_shares(prf, messages), chains, count);
}

/* Two rounds. A coin comes to each party from one peer, so the views are compared (rule F3). */
static const uint8_t *agree_on_nonces(struct run *run, size_t count)
{
    struct prg nonces = coin(run);

    verify_openings(run);
    return draw(run, &nonces, count * RECORD_NONCE_BYTES);
}

/* Rounds, and a check. The elements e of all records. */
static struct public_vector encipher(struct run *run, const struct records *records,
                                     const uint8_t *nonces)
{
    struct job *const *jobs = records->jobs;
    struct chains *chains = scratch(run, records->count * sizeof *chains);

    for (size_t i = 0, at = 0; i < records->count; at += elements_of(jobs[i++]))
        chains[i] = pad_chains(run, jobs[i], nonces + i * RECORD_NONCE_BYTES,
                               prime_part(records->pads, at, elements_of(jobs[i])));
    compute(run, records, chains, records->count);
    for (size_t i = 0; i < records->count; i++)
        prime_add_to(run, chains[i].outputs, as_elements(RECORD_FIELD, jobs[i]->data));
    verify(run); /* rule F2 */
    return prime_open(run, records->pads);
}

/* The output is N and e, which lie whole in one share, and then the shares of the tag. */
static void encrypt(struct run *run, const struct records *records)
{
    struct job *const *jobs = records->jobs;
    const uint8_t *nonces = agree_on_nonces(run, records->count);
    struct public_vector e = encipher(run, records, nonces);
    struct chains *chains = scratch(run, records->count * sizeof *chains);

    for (size_t i = 0, at = 0; i < records->count; at += elements_of(jobs[i++])) {
        size_t length = jobs[i]->output.length - RECORD_ELEMENT_BYTES;
        uint8_t *front = scratch(run, length);

        memcpy(front, nonces + i * RECORD_NONCE_BYTES, RECORD_NONCE_BYTES);
        memcpy(front + RECORD_NONCE_BYTES, public_at(e, at), length - RECORD_NONCE_BYTES);
        secret_add_public(run, jobs[i]->output, front, length);
        chains[i] = tag_chain(run, jobs[i], front,
                              as_elements(RECORD_FIELD, secret_after(jobs[i]->output, length)));
    }
    compute(run, records, chains, records->count);
}

static const uint8_t *record_of(const struct job *job)
{
    return job->piece.iv.bytes + crypto_hash_sha256_BYTES;
}

symphony_status record_admit(const struct job *job)
{
    struct span record = {record_of(job), job->piece.iv.length - crypto_hash_sha256_BYTES};

    if (job->header->usage == SYMPHONY_DECRYPT && !is_record(record, elements_of(job)))
        return fail(SYMPHONY_E_USAGE, "the record holds a number that is not in the field");
    return SYMPHONY_OK;
}

/* The elements of a record, and its tag as the last. */
static struct prime_vector given_elements(struct run *run, const struct job *job)
{
    struct public_vector given = public_new(run, RECORD_FIELD, elements_of(job) + 1);

    memcpy(given.elements, record_of(job) + RECORD_NONCE_BYTES, given.count * RECORD_ELEMENT_BYTES);
    return prime_of_public(run, given);
}

/* The output is x. It is withheld unless the verdict is good (rule 8). */
static void decrypt(struct run *run, const struct records *records)
{
    struct job *const *jobs = records->jobs;
    size_t count = records->count;
    struct chains *pads = scratch(run, 2 * count * sizeof *pads), *tags = pads + count;

    for (size_t i = 0, at = 0; i < count; at += elements_of(jobs[i++])) {
        pads[i] = pad_chains(run, jobs[i], record_of(jobs[i]),
                             prime_part(records->pads, at, elements_of(jobs[i])));
        tags[i] = tag_chain(run, jobs[i], record_of(jobs[i]), prime_part(records->tags, i, 1));
    }
    compute(run, records, pads, 2 * count);

    for (size_t i = 0; i < count; i++) {
        struct prime_vector given = given_elements(run, jobs[i]);
        struct prime_vector e = prime_part(given, 0, elements_of(jobs[i]));

        secret_copy(jobs[i]->output, prime_bytes(prime_sub(run, e, pads[i].outputs)));
        prime_sub_from(run, tags[i].outputs, prime_part(given, e.count, 1));
    }

    const bool *good = prime_find_zeros(run, records->tags);
    for (size_t i = 0; i < count; i++)
        secret_add_public(run, jobs[i]->verdict, &(uint8_t){good[i]}, 1);
}

static uint32_t type_and_usage(const void *item)
{
    const struct compute_header *header = (*(struct job *const *)item)->header;

    return (uint32_t)header->prf->type << 8 | header->usage;
}

static void evaluate_alike(struct run *run, void *items, size_t count)
{
    struct scope scope = scope_enter(run);
    struct records records = {items, count};
    size_t elements = 0;

    for (size_t i = 0; i < count; i++)
        elements += elements_of(records.jobs[i]);
    records.pads = prime_new(run, RECORD_FIELD, elements);
    records.tags = prime_new(run, RECORD_FIELD, count);
    (records.jobs[0]->header->usage == SYMPHONY_ENCRYPT ? encrypt : decrypt)(run, &records);
    scope_leave(run, scope);
}

void evaluate_record(struct run *run, struct job *const *jobs, size_t count)
{
    for_each_group(run, jobs, count, sizeof(struct job *), type_and_usage, evaluate_alike);
}
