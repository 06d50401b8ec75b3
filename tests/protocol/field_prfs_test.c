/* The Legendre PRFs and MiMC: in each kernel set, and against daemons that cheat or are curious. */
#include <stdlib.h>

#include "tests/support/alter.h"
#include "tests/support/block.h"
#include "tests/support/plain_prfs.h"

#define ELEMENTS ((size_t)320)
#define SHORT_LANE_COST 64

static const symphony_key_type PAPER_TYPES[] = {
    SYMPHONY_KEY_LEGENDRE_BIT_PAPER, SYMPHONY_KEY_LEGENDRE_PAPER, SYMPHONY_KEY_LEGENDRE2_PAPER,
    SYMPHONY_KEY_MIMC_PAPER};

static struct rig *rig;
static struct known_key *key;
static symphony_prf_protocol protocol;
static limb elements[ELEMENTS * FIELD_MAX_LIMBS];

static void begin(symphony_key_type type, int which_protocol)
{
    rig = rig_new(NULL);
    key = import_random_key(rig, type, SYMPHONY_PRF);
    protocol = key->prf->protocols[which_protocol].id;
    for (size_t i = 0; i < ELEMENTS; i++)
        field_random(key->field, elements + i * key->field->limbs);
}

static size_t at_most(size_t length)
{
    return min_size(length, prf_elements(key->prf, MAX_PACKED_BYTES));
}

/* What a client makes of the replies for one message. It is valid until the next call. */
static struct span value_of_message(const struct errand *errand, size_t message)
{
    static residue value;
    const struct prime_field *field = key->field;
    size_t symbols = protocol == SYMPHONY_PROTOCOL_OPEN ? key->prf->size : 0;
    residue u;

    memset(value, 0, sizeof value);
    if (symbols == 0)
        sum_of_replies(errand, field, message * field->bytes, value);
    for (size_t i = symbols; i-- > 0;) {
        memset(u, 0, sizeof u);
        for (unsigned party = 0; party < PARTIES; party++) {
            residue share;

            memcpy(share,
                   reply_of(errand, party).share.bytes + (message * symbols + i) * field->bytes,
                   field->bytes);
            field_add(field, u, u, share);
        }
        field_add(field, value, value, value);
        field_add(field, value, value, (residue){field_legendre_public(field, u) == 1});
    }
    return (struct span){(const uint8_t *)value, field->bytes};
}

static struct span first_value(const struct errand *errand)
{
    return value_of_message(errand, 0);
}

static void assert_values(const struct errand *errand, const struct known_key *under, size_t length,
                          size_t messages)
{
    output_of(errand);
    for (size_t m = 0; m < messages; m++) {
        residue expected;

        plain_chain(under, elements + m * length * key->field->limbs, length, length, expected);
        ck_assert_mem_eq(value_of_message(errand, m).bytes, expected, key->field->bytes);
    }
}

/* A message of up to 300 bytes reaches the daemons as one of these lengths. Each shares its batch
 * with shorter ones under another key, so both must be too large for the short lane. */
START_TEST(each_type_protocol_and_length_in_each_kernel_set)
{
    begin(PRFS[_i / 2].type, _i % 2);

    struct known_key *other = import_random_key(rig, key->prf->type, SYMPHONY_PRF);
    size_t longest = at_most(getenv("SYMPHONY_TEST_ALL") ? SIZE_MAX : 3);
    size_t messages = 1 + SHORT_LANE_COST / key->prf->protocols[_i % 2].cost.work;
    for (size_t set = 0; kernel_available(set); set++) {
        ring_use_kernel(&rig->ring, kernel_available(set));
        for (size_t length = 1; length <= longest; length++) {
            ask_chains(rig, other, protocol, elements, 1, messages);
            ask_chains(rig, key, protocol, elements, length, messages);
            rig_serve(rig);
            assert_values(&rig->errands[0], other, 1, messages);
            assert_values(&rig->errands[1], key, length, messages);
        }
    }
    free(other);
}
END_TEST

static void empty_caches(struct rig *whole)
{
    for (unsigned party = 0; party < PARTIES; party++)
        cache_forget(whole->hosts[party].store.cache, key->object.id);
}

/* With F(n) still to be made. Only legendre2 needs two elements to have an inner link. */
START_TEST(every_altered_message_of_a_chain_is_caught)
{
    begin(PAPER_TYPES[_i / 2], _i % 2);

    size_t length = key->prf->function == FUNCTION_LEGENDRE2 ? 2 : 1;
    ask_chains(rig, key, protocol, elements, length, 1);
    rig_run(rig);
    assert_values(rig->errands, key, length, 1);
    alter_every_message(rig, (struct trial){empty_caches, .outcome = first_value});
}
END_TEST

static int64_t errors[2];

static symphony_status spoil_a_cube(struct player *player, enum step step,
                                    const struct parcel parcels[SIDES])
{
    static size_t reshares;

    if (step == STEP_RESHARE && reshares < COUNT_OF(errors)) {
        limb *share = (limb *)parcels[PREVIOUS].out;
        residue error;

        field_set(key->field, error, errors[reshares++]);
        field_add(key->field, share, share, error);
    }
    return honest_round(player, step, parcels);
}

/* The two are one entry of the check. An error in the square alone leaves the second claim true,
 * and opposite errors would cancel under one weight. */
START_TEST(errors_in_a_square_and_its_cube_are_caught)
{
    static const int64_t ERRORS[][2] = {{1, 0}, {0, 1}, {1, -1}};

    begin(SYMPHONY_KEY_MIMC_PAPER, 0);
    served(rig, ask_chains(rig, key, protocol, elements, 1, 1));
    memcpy(errors, ERRORS[_i], sizeof errors);
    rig->ring.players[1].conduct = spoil_a_cube;
    assert_refused(served(rig, ask_chains(rig, key, protocol, elements, 1, 1)), SYMPHONY_E_CHEATED);
}
END_TEST

static struct buffer seen;

static symphony_status note_openings(struct player *player, enum step step,
                                     const struct parcel parcels[SIDES])
{
    const struct prime_field *field = key->field;

    TRY(honest_round(player, step, parcels));
    for (size_t at = 0; step == STEP_OPEN && at < parcels[NEXT].in_bytes; at += field->bytes) {
        const uint8_t *shares[] = {parcels[PREVIOUS].out, parcels[NEXT].out, parcels[NEXT].in};
        residue sum = {0}, share;

        for (size_t i = 0; i < PARTIES; i++) {
            ck_assert(field_decode(field, share, shares[i] + at));
            field_add(field, sum, sum, share);
        }
        put_bytes(&seen, sum, field->bytes);
    }
    return SYMPHONY_OK;
}

static int compare_elements(const void *a, const void *b)
{
    return memcmp(a, b, key->field->bytes);
}

static void assert_all_seen_differ(void)
{
    size_t bytes = key->field->bytes;

    qsort(seen.bytes, seen.length / bytes, bytes, compare_elements);
    for (size_t at = bytes; at < seen.length; at += bytes)
        ck_assert(compare_elements(seen.bytes + at - bytes, seen.bytes + at) != 0);
}

/* One message six times, in two batches, as party 0 and the client see it. Without masks of their
 * own, two of three would agree even if their bits b were fresh. */
static void watch(size_t length)
{
    size_t limbs = length * key->field->limbs;

    memcpy(elements + limbs, elements, limbs * sizeof(limb));
    memcpy(elements + 2 * limbs, elements, limbs * sizeof(limb));
    rig->ring.players[0].conduct = note_openings;
    for (int batch = 0; batch < 2; batch++) {
        struct errand *errand = served(rig, ask_chains(rig, key, protocol, elements, length, 3));
        size_t blinded = protocol == SYMPHONY_PROTOCOL_OPEN ? output_of(errand).length : 0;

        assert_values(errand, key, length, 3);
        for (size_t at = 0; at < blinded; at += key->field->bytes) {
            residue u;

            sum_of_replies(errand, key->field, at, u);
            put_bytes(&seen, u, key->field->bytes);
        }
    }
}

/* Rule F7. Nothing is seen twice, and no value of the chain even once. */
START_TEST(each_mask_serves_once_and_no_chain_value_is_seen)
{
    begin(PAPER_TYPES[_i / 2], _i % 2);

    size_t length = at_most(2);
    watch(length);
    ck_assert(protocol == SYMPHONY_PROTOCOL_BASIC ||
              seen.length >= 6 * key->prf->size * key->field->bytes);
    for (size_t links = 0; links <= length; links++) {
        residue value;

        plain_chain(key, elements, length, links, value);
        if (key->prf->function != FUNCTION_LEGENDRE_BIT)
            put_bytes(&seen, value, key->field->bytes);
    }
    put_bytes(&seen, key->elements, key->object.rules.bytes);
    assert_all_seen_differ();
}
END_TEST

/* The daemons take the symbol of each u. For one argument it must come out both ways. */
START_TEST(an_opened_symbol_says_nothing_of_the_output)
{
    size_t squares = 0, count = 0;

    begin(SYMPHONY_KEY_LEGENDRE_BIT_PAPER, 1);
    for (int i = 0; i < 12; i++)
        watch(1);
    for (size_t at = 0; at < seen.length; at += key->field->bytes, count++)
        squares += field_legendre(key->field, (const limb *)(seen.bytes + at)) == 1;
    ck_assert(count == 72 && squares > 0 && squares < count);
}
END_TEST

START_TEST(the_start_of_a_chain_is_cached)
{
    uint64_t rounds[2];

    begin(SYMPHONY_KEY_MIMC_PAPER, 1);
    for (size_t i = 0; i < COUNT_OF(rounds); i++) {
        uint64_t before = rig->ring.players[0].run.rounds;

        assert_values(served(rig, ask_chains(rig, key, protocol, elements, 1, 1)), key, 1, 1);
        rounds[i] = rig->ring.players[0].run.rounds - before;
    }
    ck_assert_uint_ge(rounds[0], rounds[1] + key->prf->size);
    ck_assert_uint_lt(rounds[1], 2 * key->prf->size);
}
END_TEST

void add_tests(TCase *tests)
{
    int types = SYMPHONY_KEY_MIMC_256 - SYMPHONY_KEY_LEGENDRE_BIT + 1;

    tcase_add_loop_test(tests, each_type_protocol_and_length_in_each_kernel_set, 0, 2 * types);
    tcase_add_loop_test(tests, every_altered_message_of_a_chain_is_caught, 0,
                        2 * COUNT_OF(PAPER_TYPES));
    tcase_add_loop_test(tests, each_mask_serves_once_and_no_chain_value_is_seen, 0,
                        2 * COUNT_OF(PAPER_TYPES));
    tcase_add_loop_test(tests, errors_in_a_square_and_its_cube_are_caught, 0, 3);
    tcase_add_test(tests, an_opened_symbol_says_nothing_of_the_output);
    tcase_add_test(tests, the_start_of_a_chain_is_cached);
}
