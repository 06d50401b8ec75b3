#include "mpcd/table/mask.h"

#include <string.h>

/* A neighbour lacks the share that we have in common with the other neighbour. */
static unsigned host_lacking(struct trio trio, unsigned party, unsigned side)
{
    return trio_neighbour(trio, party, !side);
}

/* So many more bytes make an element of a pad uniform. Stored keys depend on this number. */
#define SPARE_BYTES 16

typedef void field_operation(const struct prime_field *field, limb *out, const limb *a,
                             const limb *b);

/* All the pads of one value, and whether they go on or come off. */
struct pads {
    const struct seeds *seeds;
    const uint8_t *nonce;
    const struct prime_field *field;
    field_operation *apply;
};

static void apply_to_elements(struct run *run, const struct pads *pads, const uint8_t *seed,
                              uint8_t *share, size_t length)
{
    const struct prime_field *field = pads->field;
    size_t count = length / field->bytes, drawn = field->bytes + SPARE_BYTES;
    struct scope scope = scope_enter(run);
    limb *element = scratch(run, field->bytes), *pad = scratch(run, field->bytes);
    uint8_t *stream = scratch(run, count * drawn);

    crypto_stream_xchacha20(stream, count * drawn, pads->nonce, seed);
    for (size_t i = 0; i < count; i++, share += field->bytes) {
        field_reduce(field, pad, stream + i * drawn, drawn);
        field_decode(field, element, share);
        pads->apply(field, element, element, pad);
        field_encode(field, share, element);
    }
    scope_leave(run, scope);
}

static void apply_pad(struct run *run, const struct pads *pads, unsigned host, uint8_t *share,
                      size_t length)
{
    const uint8_t *seed = pads->seeds->of.seeds[host];

    require(hosts_have(pads->seeds->of.held, host));
    if (pads->field)
        apply_to_elements(run, pads, seed, share, length);
    else
        crypto_stream_xchacha20_xor(share, share, length, pads->nonce, seed);
}

static void apply_pads(struct run *run, struct trio trio, const struct pads *pads, struct secret x)
{
    for (unsigned side = 0; side < SIDES && x.length > 0; side++) {
        apply_pad(run, pads, host_lacking(trio, run->party, side), x.share[side], x.length);
        if (side == constant_side(run))
            FOR_EACH_HOST (absent, pads->seeds->hosts & ~trio_hosts(trio))
                apply_pad(run, pads, absent, x.share[side], x.length);
    }
}

void add_pads(struct run *run, struct trio trio, const struct seeds *seeds,
              const uint8_t nonce[MASK_NONCE_BYTES], const struct prime_field *field,
              struct secret x)
{
    apply_pads(run, trio, &(struct pads){seeds, nonce, field, field_add}, x);
}

/* The XOR of all shares, with ours, gives the one that we lack. It came from both of its holders,
 * so it is below p. */
void sum_opened(const struct prime_field *field, struct secret x, uint8_t *opened)
{
    for (size_t at = 0; field && at < x.length; at += field->bytes) {
        residue sum, share;

        for (unsigned side = 0; side < SIDES; side++)
            xor_bytes(opened + at, x.share[side] + at, field->bytes);
        field_decode(field, sum, opened + at);
        for (unsigned side = 0; side < SIDES; side++) {
            field_decode(field, share, x.share[side] + at);
            field_add(field, sum, sum, share);
        }
        field_encode(field, opened + at, sum);
    }
}

struct secret unmask(struct run *run, struct trio trio, const struct seeds *seeds,
                     const uint8_t nonce[MASK_NONCE_BYTES], const struct prime_field *field,
                     struct span masked)
{
    struct secret x = secret_of_public(run, masked.bytes, masked.length);

    apply_pads(run, trio, &(struct pads){seeds, nonce, field, field_sub}, x);
    return x;
}

const uint8_t *draw_nonces(struct run *run, size_t count)
{
    struct prg nonces = coin(run);

    return draw(run, &nonces, count * MASK_NONCE_BYTES);
}

/* Each share of a random secret is known to two parties, and is the seed of the third. A coin is
 * known to all three, and to no absent host. */
void draw_seeds(struct run *run, struct trio trio, unsigned hosts, struct drawn *drawn)
{
    struct prg of_absent = coin(run);

    *drawn = (struct drawn){.generation.hosts = hosts};
    for (struct ledger_seeds *set = drawn->sets; set < drawn->sets + SEED_SETS; set++) {
        struct secret of_members = secret_random(run, LEDGER_SEED_BYTES);

        set->held = hosts & ~host_bit(trio.hosts[run->party]);
        for (unsigned side = 0; side < SIDES; side++)
            memcpy(set->seeds[host_lacking(trio, run->party, side)], of_members.share[side],
                   LEDGER_SEED_BYTES);
        FOR_EACH_HOST (absent, hosts & ~trio_hosts(trio))
            memcpy(set->seeds[absent], draw(run, &of_absent, LEDGER_SEED_BYTES), LEDGER_SEED_BYTES);
    }
    sodium_memzero(&of_absent, sizeof of_absent);
}

void confirm_seeds(struct run *run, struct trio trio, struct drawn *drawn)
{
    uint8_t to[SIDES][SEED_SETS][DIGEST_BYTES], from[SIDES][SEED_SETS][DIGEST_BYTES];

    for (unsigned set = 0; set < SEED_SETS; set++) {
        uint8_t(*hashes)[DIGEST_BYTES] = drawn->generation.hashes[set];

        FOR_EACH_HOST (host, drawn->sets[set].held)
            ledger_seed_hash(set, host, drawn->sets[set].seeds[host], hashes[host]);
        for (unsigned side = 0; side < SIDES; side++)
            memcpy(to[side][set], hashes[trio_neighbour(trio, run->party, side)], DIGEST_BYTES);
    }
    swap(run, STEP_SEED_HASHES, (const uint8_t *[]){to[PREVIOUS][0], to[NEXT][0]},
         (uint8_t *[]){from[PREVIOUS][0], from[NEXT][0]}, sizeof *to);
    if (memcmp(from[PREVIOUS], from[NEXT], sizeof *from) != 0)
        run_caught(run, "the two holders of a seed gave different hashes of it");
    for (unsigned set = 0; set < SEED_SETS; set++)
        memcpy(drawn->generation.hashes[set][trio.hosts[run->party]], from[PREVIOUS][set],
               DIGEST_BYTES);
}
