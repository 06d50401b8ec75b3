/* The check from end to end, and its last step. */
#include "mpcd/abb/check.h"

#include <string.h>

#include "mpcd/abb/check_steps.h"
#include "mpcd/abb/claim.h"

#define DUE_BYTES ((size_t)4 << 20)

struct vector reshare_vector(struct abb *abb, enum step step, uint64_t *additive, size_t count)
{
    struct vector v = {{additive, scratch(abb, count * sizeof *additive)}, count};

    reshare_bytes(abb, step, (uint8_t *[]){(uint8_t *)v.share[0], (uint8_t *)v.share[1]},
                  count * sizeof *additive);
    return v;
}

uint64_t *outer_product(struct abb *abb, const uint64_t *a, size_t rows, const uint64_t *b,
                        size_t columns)
{
    uint64_t *matrix = scratch_zeros(abb, rows * columns * sizeof *matrix);

    for (size_t j = 0; j < rows; j++)
        abb->kernel->gf64_add_scaled(matrix + j * columns, b, a[j], columns);
    return matrix;
}

struct element weighted_sum(const struct abb *abb, struct vector v, const uint64_t *weights)
{
    return (struct element){{abb->kernel->gf64_dot(v.share[0], weights, v.count),
                             abb->kernel->gf64_dot(v.share[1], weights, v.count)}};
}

void verify_openings(struct abb *abb)
{
    uint8_t ours[DIGEST_BYTES], theirs[SIDES][DIGEST_BYTES];

    view_digest(abb, ours);
    swap(abb, STEP_COMPARE_VIEWS, (const uint8_t *[]){ours, ours},
         (uint8_t *[]){theirs[PREVIOUS], theirs[NEXT]}, DIGEST_BYTES);
    for (unsigned side = 0; side < SIDES; side++)
        if (memcmp(ours, theirs[side], DIGEST_BYTES) != 0)
            abb_caught(abb, "the parties saw different public values");
}

static struct element random_element(struct abb *abb)
{
    struct secret bytes = secret_random(abb, sizeof(uint64_t));

    return (struct element){{*(uint64_t *)bytes.share[0], *(uint64_t *)bytes.share[1]}};
}

/* One round. A product to which a cheating peer can add an error. */
static struct element weak_mul(struct abb *abb, enum step step, struct element x, struct element y)
{
    uint64_t *additive = scratch(abb, sizeof *additive);

    *additive = gf64_mul(abb->kernel, x.share[0], y.share[0] ^ y.share[1]) ^
                gf64_mul(abb->kernel, x.share[1], y.share[0]);
    return entry(reshare_vector(abb, step, additive, 1), 0);
}

static uint64_t open_element(struct abb *abb, enum step step, struct element x)
{
    uint64_t value = 0;

    open_bytes(abb, step, (uint8_t *)&value,
               (const uint8_t *[]){(uint8_t *)&x.share[0], (uint8_t *)&x.share[1]}, sizeof value);
    return value;
}

/* One round that ends only when both peers have finished every round before it. */
static void barrier(struct abb *abb)
{
    uint8_t nothing = 0;

    swap(abb, STEP_BARRIER, (const uint8_t *[]){&nothing, &nothing},
         (uint8_t *[]){&nothing, &nothing}, 0);
}

/* Step 4, seven rounds: MAESTRO's Protocol 1. */
static void check_triple(struct abb *abb, struct triple triple)
{
    struct element mask = random_element(abb), blind = random_element(abb);
    struct element mask_product = weak_mul(abb, STEP_MASK, mask, triple.z);
    struct prg challenges = coin(abb);
    uint64_t t = *draw_elements(abb, &challenges, 1);

    /* Rule 6. With different views, or with t = 0, the opening below would show a secret. */
    verify_openings(abb);
    if (t == 0)
        abb_caught(abb, "the last challenge is zero");
    uint64_t masked = open_element(abb, STEP_OPEN_MASKED, plus(triple.x, times(abb, mask, t)));

    /* The error may depend on secrets, so only its product with a random element is opened. */
    struct element error =
        plus(plus(triple.value, times(abb, mask_product, t)), times(abb, triple.z, masked));
    struct element blinded = weak_mul(abb, STEP_BLIND, error, blind);

    /* Rule 7. Else a party could hold its reshare back, see the other shares, and make zero. */
    barrier(abb);
    if (open_element(abb, STEP_OPEN_BLINDED, blinded) != 0)
        abb_caught(abb, "a product was wrong");
}

symphony_status verify(struct abb *abb)
{
    struct scope scope = scope_enter(abb);

    require(abb->unclaimed == 0);
    if (abb->status == SYMPHONY_OK)
        check_triple(abb, shorten(abb, compress(abb)));
    forget_claims(abb);
    scope_leave(abb, scope);
    abb->verified = abb->status == SYMPHONY_OK;
    return abb_status(abb);
}

void verify_when_due(struct abb *abb)
{
    size_t bytes = abb->dots.used;

    for (size_t i = 0; i < MAX_SHAPES; i++)
        bytes += abb->tapes[i].cells.used;
    if (bytes >= DUE_BYTES)
        verify(abb);
    abb->verified = false;
}
