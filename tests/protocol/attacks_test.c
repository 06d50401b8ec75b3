/*
 * The attacks that some of the security rules answer. Each fails here. tests/mutants/engine.cmake
 * also builds this program with a rule taken out of a copy of the source, and there the attack must
 * work.
 */
#include "tests/support/oracle.h"
#include "tests/support/rig.h"

static uint8_t value[BLOCK_BYTES], block[BLOCK_BYTES];

static struct rig *ask_for_a_block(struct rig *rig, symphony_sbox sbox, struct object *key)
{
    fill_random(value, sizeof value);
    fill_random(block, sizeof block);
    *key = rig_import(rig, key_named("k", SYMPHONY_KEY_AES_128, sizeof value, SYMPHONY_IMPORTED),
                      value);

    struct compute_header header = header_for(key, SYMPHONY_AES_ECB, SYMPHONY_ENCRYPT);
    header.sbox = sbox;
    ask_compute(rig, &header, (struct piece){PIECE_LAST, sizeof block},
                (struct span){block, sizeof block}, NULL);
    return rig;
}

static void assert_attack_failed(const struct rig *rig, const char *attack, symphony_status refusal)
{
    uint8_t right[BLOCK_BYTES];

    oracle_cipher("aes-128-ecb", true, value, NULL, (struct span){block, sizeof block}, right);
    if (reply_of(rig->errands, 0).status == SYMPHONY_OK &&
        !span_equal(output_of(rig->errands), (struct span){right, sizeof right}))
        ck_abort_msg("%s: the client accepted a wrong result", attack);
    assert_refused(rig->errands, refusal);
}

/* Adds an error to the last product, and then tries to choose its share of the last opening. */
static symphony_status hold_back(struct player *player, enum step step,
                                 const struct parcel parcels[SIDES])
{
    static size_t reshares;
    uint8_t *own = (uint8_t *)parcels[PREVIOUS].out;
    uint64_t others[SIDES];

    if (step == STEP_RESHARE && ++reshares == 80)
        own[0] ^= 1;
    if (step == STEP_BARRIER) {
        post(player, PREVIOUS, step, "", 0);
        return collect(player, PREVIOUS, step, others, 0);
    }
    if (step != STEP_BLIND)
        return honest_round(player, step, parcels);

    TRY(collect(player, NEXT, step, &others[0], sizeof others[0]));
    const struct letter *next = await(player, NEXT);
    if (next && next->step == STEP_BARRIER) {
        TRY(collect(player, NEXT, STEP_BARRIER, others, 0));
        post(player, NEXT, STEP_BARRIER, "", 0);
        next = await(player, NEXT);
    }
    if (next) {
        memcpy(&others[1], next->bytes, sizeof others[1]);
        memcpy(own, &(uint64_t){others[0] ^ others[1]}, sizeof(uint64_t));
    }
    memcpy(parcels[NEXT].in, &others[0], sizeof others[0]);
    post(player, PREVIOUS, step, own, sizeof(uint64_t));
    return SYMPHONY_OK;
}

START_TEST(a_party_that_holds_back_its_last_reshare_cannot_pass_a_cheat)
{
    struct object key;
    struct rig *rig = ask_for_a_block(rig_new(NULL), SYMPHONY_SBOX_CIRCUIT, &key);

    rig->ring.players[_i].conduct = hold_back;
    rig_run(rig);
    assert_attack_failed(rig, "held-back reshare", SYMPHONY_E_CHEATED);
}
END_TEST

/*
 * Party 1 has missed a refresh, and would load its shares from the old row while the others load
 * theirs from the new. No message is altered.
 */
START_TEST(honest_parties_on_different_sharings_give_no_result)
{
    struct object key;
    struct rig *rig = ask_for_a_block(rig_of(PARTIES + 1), SYMPHONY_SBOX_AUTO, &key);
    struct errand block_errand = errand_keep(rig->errands);

    courier_link(&rig->courier, 1, false);
    rig_seat(rig, 0xd);
    rig->count = 0;
    ask_refresh(rig);
    rig_run(rig);
    output_of(rig->errands);
    rig_seat(rig, 0x7);
    rig->errands[0] = block_errand;

    uint64_t rounds = rig->ring.players[1].run.rounds;
    rig_run(rig);
    assert_attack_failed(rig, "different sharings", SYMPHONY_E_MISMATCH);
    ck_assert_uint_le(rig->ring.players[1].run.rounds - rounds, 3);
    ck_assert_uint_eq(alarms_count(&rig->hosts[1].alarms), 0);
}
END_TEST

#define RUNS 64
#define MOST_RECEIVED 65536

/* For each bit that carries a share to the watched party: whether it was ever 0, and ever 1. */
static struct {
    uint8_t zeros[MOST_RECEIVED], ones[MOST_RECEIVED];
    size_t length;
} watched;

static symphony_status watch(struct player *player, enum step step,
                             const struct parcel parcels[SIDES])
{
    TRY(honest_round(player, step, parcels));
    for (unsigned side = 0; side < SIDES && step != STEP_BEGIN && step != STEP_AGREE; side++) {
        const uint8_t *in = parcels[side].in;

        for (size_t i = 0; in && i < min_size(parcels[side].in_bytes, 256); i++, watched.length++) {
            require(watched.length < MOST_RECEIVED);
            watched.zeros[watched.length] |= (uint8_t)~in[i];
            watched.ones[watched.length] |= in[i];
        }
    }
    return SYMPHONY_OK;
}

/* The key's shares and the request's are the same in every run, so only masks can vary. */
START_TEST(all_that_a_party_receives_is_masked_afresh_in_every_run)
{
    struct object key;
    struct rig *rig = ask_for_a_block(rig_new(NULL), SYMPHONY_SBOX_CIRCUIT + (unsigned)_i, &key);

    rig_run(rig);
    for (size_t run = 0; run < RUNS; run++) {
        rig_reconnect(rig);
        rig->ring.players[_i].conduct = watch;
        watched.length = 0;
        rig_run(rig);
    }
    ck_assert_uint_gt(watched.length, 300);
    for (size_t i = 0; i < watched.length; i++)
        if ((watched.zeros[i] & watched.ones[i]) != 0xff)
            ck_abort_msg("no masks: a bit of byte %zu was the same in every run", i);
}
END_TEST

static uint8_t forbidden[DIGEST_BYTES];
static size_t messages_searched;

static symphony_status search(struct player *player, enum step step,
                              const struct parcel parcels[SIDES])
{
    TRY(honest_round(player, step, parcels));
    for (unsigned side = 0; side < SIDES; side++, messages_searched++)
        ck_assert(!parcels[side].in ||
                  !memmem(parcels[side].in, parcels[side].in_bytes, forbidden, sizeof forbidden));
    return SYMPHONY_OK;
}

/* Party 0 lacks share 2, which is as short as the input, and would follow from its digest. */
START_TEST(no_party_is_sent_the_digest_of_a_share_that_it_lacks)
{
    struct object key;
    struct rig *rig = ask_for_a_block(rig_new(NULL), SYMPHONY_SBOX_AUTO, &key);
    struct request_view request;

    ck_assert(request_read(buffer_span(&rig->errands->bodies[2]), PROTOCOL_VERSION, 2, &request));
    digest_of(forbidden, "symphony input share", request.shares[PREVIOUS]);
    rig->ring.players[0].conduct = search;
    rig_run(rig);
    ck_assert_uint_gt(messages_searched, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, no_party_is_sent_the_digest_of_a_share_that_it_lacks);
    tcase_add_loop_test(tests, a_party_that_holds_back_its_last_reshare_cannot_pass_a_cheat, 0,
                        PARTIES);
    tcase_add_test(tests, honest_parties_on_different_sharings_give_no_result);
    tcase_add_loop_test(tests, all_that_a_party_receives_is_masked_afresh_in_every_run, 0, 3);
}
