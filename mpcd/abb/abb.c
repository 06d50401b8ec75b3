#include "mpcd/abb/abb.h"

#include <stdio.h>
#include <string.h>

#define NONCE_BYTES 32

void abb_init(struct abb *abb, unsigned party, const struct kernel *kernel,
              struct exchange *exchange)
{
    *abb = (struct abb){.party = party, .kernel = kernel, .exchange = exchange};
}

void abb_rest(struct abb *abb)
{
    arena_free(&abb->scratch);
    arena_free(&abb->dots);
    for (size_t i = 0; i < MAX_SHAPES; i++)
        arena_free(&abb->tapes[i].cells);
}

void abb_free(struct abb *abb)
{
    abb_rest(abb);
    arena_free(&abb->pool.planes);

    sodium_memzero(abb, sizeof *abb);
}

void forget_claims(struct abb *abb)
{
    arena_wipe(&abb->dots);
    for (size_t i = 0; i < MAX_SHAPES; i++) {
        arena_wipe(&abb->tapes[i].cells);
        abb->tapes[i] = (struct tape){.cells = abb->tapes[i].cells};
    }
}

void abb_end(struct abb *abb)
{
    arena_wipe(&abb->scratch);
    forget_claims(abb);
    if (abb->status != SYMPHONY_OK) {
        arena_wipe(&abb->pool.planes);
        abb->pool = (struct pool){.planes = abb->pool.planes};
    }
    sodium_memzero(abb->prg, sizeof abb->prg);
    abb->verified = false;
    abb->unclaimed = 0;
}

void abb_fail(struct abb *abb, symphony_status status)
{
    if (abb->status != SYMPHONY_OK || status == SYMPHONY_OK)
        return;
    abb->status = status;
    snprintf(abb->cause, sizeof abb->cause, "%s", failure_text());
}

symphony_status abb_status(const struct abb *abb)
{
    return abb->status == SYMPHONY_OK ? SYMPHONY_OK : fail(abb->status, "%s", abb->cause);
}

void abb_caught(struct abb *abb, const char *what)
{
    abb_fail(abb, fail(SYMPHONY_E_CHEATED, "a check failed: %s", what));
}

void *scratch(struct abb *abb, size_t bytes)
{
    return arena_take(&abb->scratch, bytes);
}

void *scratch_zeros(struct abb *abb, size_t bytes)
{
    return memset(scratch(abb, bytes), 0, bytes);
}

struct scope scope_enter(const struct abb *abb)
{
    return (struct scope){abb->scratch.used};
}

void scope_leave(struct abb *abb, struct scope scope)
{
    abb->scratch.used = scope.used;
}

void one_round(struct abb *abb, enum step step, const struct parcel parcels[SIDES])
{
    if (abb->status == SYMPHONY_OK) {
        abb_fail(abb, abb->exchange->round(abb->exchange, step, parcels));
        abb->rounds++;
        abb->bytes_sent += parcels[PREVIOUS].out_bytes + parcels[NEXT].out_bytes;
    }
    for (unsigned side = 0; side < SIDES && abb->status != SYMPHONY_OK; side++)
        if (parcels[side].in)
            memset(parcels[side].in, 0, parcels[side].in_bytes);
}

void pass(struct abb *abb, enum step step, enum side towards, const void *out, void *in,
          size_t length)
{
    struct parcel parcels[SIDES];

    parcels[towards] = (struct parcel){.out = out, .out_bytes = length};
    parcels[!towards] = (struct parcel){.in = in, .in_bytes = length};
    one_round(abb, step, parcels);
}

void swap(struct abb *abb, enum step step, const uint8_t *const to[SIDES],
          uint8_t *const from[SIDES], size_t length)
{
    one_round(abb, step,
              (struct parcel[]){{to[PREVIOUS], length, from[PREVIOUS], length},
                                {to[NEXT], length, from[NEXT], length}});
}

void view_add(struct abb *abb, const void *bytes, size_t length)
{
    digest_add(&abb->view, bytes, length);
}

void view_digest(const struct abb *abb, uint8_t digest[DIGEST_BYTES])
{
    struct digest copy = abb->view;

    digest_end(&copy, digest, DIGEST_BYTES);
}

struct opening_message {
    uint8_t pair_nonce[NONCE_BYTES]; /* for this neighbour alone */
    uint8_t run_nonce[NONCE_BYTES];  /* the same for both */
    uint8_t payload[];
};

/* The key of a link mixes what its two ends sent, that of the earlier one in the ring first. */
static void key_prg(struct abb *abb, unsigned side, const uint8_t *ours, const uint8_t *theirs)
{
    struct digest digest;
    uint8_t key[PRG_KEY_BYTES];

    digest_begin(&digest, "symphony prg key");
    digest_add(&digest, side == NEXT ? ours : theirs, NONCE_BYTES);
    digest_add(&digest, side == NEXT ? theirs : ours, NONCE_BYTES);
    digest_end(&digest, key, sizeof key);
    abb->kernel->prg_init(&abb->prg[side], key);
    sodium_memzero(key, sizeof key);
}

void abb_begin(struct abb *abb, const uint8_t *const to[SIDES], uint8_t *const from[SIDES],
               size_t length)
{
    size_t bytes = sizeof(struct opening_message) + length;
    struct opening_message *out[SIDES], *in[SIDES];
    uint8_t(*fresh)[NONCE_BYTES] = scratch(abb, (SIDES + 1) * sizeof *fresh);
    uint8_t run_nonces[PARTIES][NONCE_BYTES];

    randombytes_buf(fresh, (SIDES + 1) * sizeof *fresh);
    memcpy(run_nonces[abb->party], fresh[SIDES], NONCE_BYTES);
    for (unsigned side = 0; side < SIDES; side++) {
        out[side] = scratch(abb, bytes);
        in[side] = scratch(abb, bytes);
        memcpy(out[side]->pair_nonce, fresh[side], NONCE_BYTES);
        memcpy(out[side]->run_nonce, fresh[SIDES], NONCE_BYTES);
        if (to && to[side])
            memcpy(out[side]->payload, to[side], length);
    }
    one_round(abb, STEP_BEGIN,
              (struct parcel[]){{out[PREVIOUS], bytes, in[PREVIOUS], bytes},
                                {out[NEXT], bytes, in[NEXT], bytes}});
    for (unsigned side = 0; side < SIDES; side++) {
        key_prg(abb, side, out[side]->pair_nonce, in[side]->pair_nonce);
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): scratch never returns NULL */
        memcpy(run_nonces[neighbour(abb->party, side)], in[side]->run_nonce, NONCE_BYTES);
        if (length > 0)
            memcpy(from[side], in[side]->payload, length);
    }

    uint8_t first_view[DIGEST_BYTES];
    digest_begin(&abb->view, "symphony view");
    view_add(abb, run_nonces, sizeof run_nonces);
    view_digest(abb, first_view);
    memcpy(abb->run, first_view, ID_BYTES);
}

/* Each PRG stream is added by both of its holders, so the three masks sum to zero. */
void add_zero_share(struct abb *abb, uint8_t *bytes, size_t length)
{
    for (unsigned side = 0; side < SIDES; side++)
        abb->kernel->prg_xor(&abb->prg[side], bytes, length);
}

void reshare_bytes(struct abb *abb, enum step step, uint8_t *const shares[SIDES], size_t length)
{
    add_zero_share(abb, shares[0], length);
    pass(abb, step, PREVIOUS, shares[0], shares[1], length);
}

void open_bytes(struct abb *abb, enum step step, uint8_t *value, const uint8_t *const shares[SIDES],
                size_t length)
{
    uint8_t *copy = scratch(abb, length);

    /* A neighbour lacks the share that we have in common with the other neighbour. */
    swap(abb, step, (const uint8_t *[]){shares[NEXT], shares[PREVIOUS]}, (uint8_t *[]){value, copy},
         length);
    if (sodium_memcmp(value, copy, length) != 0)
        abb_caught(abb, "the two holders of a share opened it differently");
    xor_bytes(value, shares[PREVIOUS], length);
    xor_bytes(value, shares[NEXT], length);
    if (abb->status != SYMPHONY_OK)
        memset(value, 0, length);
}

/*
 * Rule 4. A party's reshares go to the previous party, and its missing share of the seed comes from
 * that party alone. Rounds are in order, so that party sends it only once it has those reshares.
 */
struct prg coin(struct abb *abb)
{
    uint8_t shares[SIDES][PRG_KEY_BYTES] = {0};
    uint8_t seed[PRG_KEY_BYTES];
    struct prg stream;

    for (unsigned side = 0; side < SIDES; side++)
        abb->kernel->prg_xor(&abb->prg[side], shares[side], PRG_KEY_BYTES);
    pass(abb, STEP_COIN, NEXT, shares[PREVIOUS], seed, sizeof seed);
    xor_bytes(seed, shares[PREVIOUS], sizeof seed);
    xor_bytes(seed, shares[NEXT], sizeof seed);
    view_add(abb, seed, sizeof seed);
    abb->kernel->prg_init(&stream, seed);
    return stream;
}

void *draw(struct abb *abb, struct prg *coin, size_t bytes)
{
    uint8_t *drawn = scratch_zeros(abb, bytes);

    abb->kernel->prg_xor(coin, drawn, bytes);
    return drawn;
}
