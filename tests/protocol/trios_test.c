/* The rules about seeds, masks and trios. tests/mutants/trios.cmake takes each out in turn. */
#include <stdio.h>

#include "mpcd/access/tries.h"
#include "proto/token.h"
#include "tests/support/backstage.h"
#include "tests/support/block.h"

#define FOUR 4
#define ALL_OF_FOUR 0xfU
#define WITHOUT(host) (ALL_OF_FOUR & ~host_bit(host))

static struct rig *rig;

static struct record record_of(const struct object *key)
{
    struct record record;

    ck_ok(store_get(&rig->hosts->store, key->id, &record));
    return record;
}

START_TEST(every_trio_reads_what_every_other_trio_saved)
{
    struct object keys[MAX_TRIOS];
    uint8_t value[BLOCK_BYTES];
    size_t count = 0;

    rig = rig_of((unsigned)_i);
    FOR_EACH_TRIO (hosts, rig->courier.hosts) {
        char name[NAME_BYTES];

        snprintf(name, sizeof name, "k%u", hosts);
        rig_seat(rig, hosts);
        keys[count] = object_of(import_known(rig, name, 0));

        struct record record = record_of(&keys[count++]);
        value_of(rig, &record, value);
        ck_assert_mem_eq(value, KNOWN_KEY, sizeof value);
    }
    FOR_EACH_TRIO (hosts, rig->courier.hosts) {
        rig_seat(rig, hosts);
        for (size_t i = 0; i < count; i++)
            assert_serves(rig, &keys[i]);
    }
}
END_TEST

/* Under one nonce, equal values would have equal masked forms. */
START_TEST(two_keys_never_share_a_nonce)
{
    rig = rig_of(FOUR);

    struct object a = object_of(import_known(rig, "a", 0)),
                  b = object_of(import_known(rig, "b", 0));
    ck_assert_mem_ne(record_of(&a).masked.bytes, record_of(&b).masked.bytes, BLOCK_BYTES);
    output_of(served(rig, ask_refresh(rig)));
    ck_assert_mem_ne(record_of(&a).masked.bytes, record_of(&b).masked.bytes, BLOCK_BYTES);
    assert_serves(rig, &a);
    assert_serves(rig, &b);
}
END_TEST

START_TEST(no_host_has_its_own_seed_and_all_seeds_differ)
{
    struct seeds all[SEED_SETS] = {0};

    rig = rig_of(MAX_HOSTS);
    for (enum seed_set set = 0; set < SEED_SETS; set++) {
        FOR_EACH_HOST (host, ALL_HOSTS) {
            struct seeds seeds;

            ck_ok(table_seeds(rig->hosts[host].table, NULL, set, &seeds));
            ck_assert_uint_eq(seeds.of.held, ALL_HOSTS & ~host_bit(host));
            ck_assert(sodium_is_zero(seeds.of.seeds[host], LEDGER_SEED_BYTES));
            FOR_EACH_HOST (held, seeds.of.held)
                memcpy(all[set].of.seeds[held], seeds.of.seeds[held], LEDGER_SEED_BYTES);
        }
    }
    for (const struct seeds *seeds = all; seeds < all + SEED_SETS; seeds++)
        FOR_EACH_HOST (host, ALL_HOSTS)
            ck_assert_ptr_eq(memmem(all, sizeof all, seeds->of.seeds[host], LEDGER_SEED_BYTES),
                             seeds->of.seeds[host]);
}
END_TEST

static symphony_status hash_falsely(struct player *player, enum step step,
                                    const struct parcel parcels[SIDES])
{
    if (step == STEP_SEED_HASHES)
        *(uint8_t *)parcels[NEXT].out ^= 1;
    return honest_round(player, step, parcels);
}

START_TEST(the_hash_of_a_seed_needs_both_holders)
{
    rig = rig_of(FOUR);
    rig->ring.players[1].conduct = hash_falsely;
    ck_fails(reply_of(served(rig, ask_refresh(rig)), 2).status, SYMPHONY_E_CHEATED, "two holders");
}
END_TEST

/* Host 0 would take the seed of host 3 for the share that the others take from that of host 2. */
START_TEST(parties_that_mean_different_trios_refuse_without_an_alarm)
{
    rig = rig_of(FOUR);

    struct object key = object_of(import_known(rig, "k", 0));
    rig->parties[0].trio = trio_of(WITHOUT(2));
    assert_refused(encrypt_block(rig, &key), SYMPHONY_E_MISMATCH);
    assert_no_alarms(rig);
}
END_TEST

START_TEST(parties_in_different_terms_refuse_without_an_alarm)
{
    rig = rig_of(FOUR);

    struct object key = object_of(import_known(rig, "k", 0));
    courier_link(&rig->courier, 2, false);
    FOR_EACH_HOST (host, WITHOUT(2)) {
        ck_ok(
            ledger_consent(table_enter(rig->hosts[host].table), &(struct sequencing){.keeper = 1}));
        table_leave(rig->hosts[host].table);
    }
    courier_pass(&rig->courier, SETTLING_MS);
    assert_refused(encrypt_block(rig, &key), SYMPHONY_E_MISMATCH);
    assert_no_alarms(rig);
    courier_link(&rig->courier, 2, true);
    courier_pass(&rig->courier, SETTLING_MS);
    assert_serves(rig, &key);
}
END_TEST

static struct errand *take_keystream(const struct compute_header *header, struct piece piece)
{
    return served(rig, ask_compute(rig, header, piece, (struct span){0}, NULL));
}

/* Hosts 0 and 1 know the position, and must not lend it to a trio with another third. */
START_TEST(a_clusters_iv_stays_with_its_trio)
{
    struct object key = key_named("k", SYMPHONY_KEY_AES_128, BLOCK_BYTES, SYMPHONY_IMPORTED);
    uint8_t iv[12];

    rig = rig_of(FOUR);
    key.rules =
        (struct key_rules){SYMPHONY_KEY_AES_128, BLOCK_BYTES, .usages = SYMPHONY_ENCRYPT,
                           SYMPHONY_MECHANISM_BIT(SYMPHONY_AES_GCM), SYMPHONY_KEY_CLUSTER_IV};
    key = rig_import(rig, key, KNOWN_KEY);

    struct compute_header header = header_for(&key, SYMPHONY_AES_GCM, SYMPHONY_ENCRYPT);
    struct piece piece = {PIECE_KEYSTREAM, BLOCK_BYTES, .iv = {iv, sizeof iv}};
    header.fresh_iv = true;
    memcpy(iv,
           reply_of(take_keystream(&header, (struct piece){PIECE_KEYSTREAM}), 0).public_part.bytes,
           sizeof iv);
    header.fresh_iv = false;
    rig_seat(rig, WITHOUT(2));
    assert_refused(take_keystream(&header, piece), SYMPHONY_E_DENIED);
    rig_seat(rig, WITHOUT(3));
    ck_assert_uint_eq(output_of(take_keystream(&header, piece)).length, BLOCK_BYTES);
}
END_TEST

static symphony_status spoil_a_gram(struct player *player, enum step step,
                                    const struct parcel parcels[SIDES])
{
    if (step == STEP_GRAM)
        *(uint8_t *)parcels[PREVIOUS].out ^= 1;
    return honest_round(player, step, parcels);
}

START_TEST(a_cheater_closes_only_trios_that_it_is_in)
{
    unsigned cheater = (unsigned)_i;

    rig = rig_of(FOUR);

    struct object key = object_of(import_known(rig, "k", 0));
    FOR_EACH_HOST (absent, WITHOUT(cheater)) {
        for (unsigned tries = 0; tries <= ALARMS_TO_HALT; tries++) {
            rig_seat(rig, WITHOUT(absent));
            if (tries < ALARMS_TO_HALT)
                rig->ring.players[trio_party(rig->parties->trio, cheater)].conduct = spoil_a_gram;
            assert_refused(encrypt_block(rig, &key), SYMPHONY_E_CHEATED);
        }
    }
    rig_seat(rig, WITHOUT(cheater));
    assert_serves(rig, &key);
}
END_TEST

static const uint8_t PIN[PADDED_PIN_BYTES] = {1}, WRONG_PIN[PADDED_PIN_BYTES] = {2};

static symphony_status hang_up_at_the_verdict(struct player *player, enum step step,
                                              const struct parcel parcels[SIDES])
{
    return step == STEP_OUTPUT ? fail(SYMPHONY_E_UNAVAILABLE, "gone")
                               : honest_round(player, step, parcels);
}

START_TEST(a_cheater_cannot_lock_a_pin)
{
    unsigned cheater = (unsigned)_i - 1;

    rig = rig_of((unsigned)_i);
    output_of(served(rig, ask_new_token(rig, PIN)));
    for (unsigned round = 0; round < SYMPHONY_MAX_PIN_TRIES; round++) {
        FOR_EACH_TRIO (hosts, rig->courier.hosts) {
            if (!hosts_have(hosts, cheater))
                continue;
            rig_seat(rig, hosts);
            rig->ring.players[PARTIES - 1].conduct = hang_up_at_the_verdict;
            served(rig, ask_login(rig, PIN));
            ck_ok(tries_forget(rig->hosts[cheater].store.database, NULL));
        }
    }
    rig_seat(rig, trio_hosts(FIRST_TRIO));
    ck_assert_uint_gt(ticket_of(served(rig, ask_login(rig, PIN))).length, 0);
}
END_TEST

/* Host 0 lets every guess through, and the guesser takes whichever trio still gives a verdict. */
START_TEST(wrong_guesses_are_bounded_by_the_honest_hosts)
{
    unsigned guesses = 0;

    rig = rig_of((unsigned)_i);
    output_of(served(rig, ask_new_token(rig, PIN)));
    for (unsigned round = 0; round <= SYMPHONY_MAX_PIN_TRIES; round++) {
        FOR_EACH_TRIO (hosts, rig->courier.hosts) {
            if (!hosts_have(hosts, 0))
                continue;
            rig_seat(rig, hosts);
            guesses += reply_of(served(rig, ask_login(rig, WRONG_PIN)), 0).status == SYMPHONY_OK;
            ck_ok(tries_forget(rig->hosts[0].store.database, NULL));
        }
    }
    ck_assert_uint_ge(guesses, SYMPHONY_MAX_PIN_TRIES);
    ck_assert_uint_le(guesses, 5 * ((unsigned)_i - 1));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_trio_reads_what_every_other_trio_saved, PARTIES,
                        MAX_HOSTS + 1);
    tcase_add_test(tests, two_keys_never_share_a_nonce);
    tcase_add_test(tests, no_host_has_its_own_seed_and_all_seeds_differ);
    tcase_add_test(tests, the_hash_of_a_seed_needs_both_holders);
    tcase_add_test(tests, parties_that_mean_different_trios_refuse_without_an_alarm);
    tcase_add_test(tests, parties_in_different_terms_refuse_without_an_alarm);
    tcase_add_test(tests, a_clusters_iv_stays_with_its_trio);
    tcase_add_loop_test(tests, a_cheater_closes_only_trios_that_it_is_in, 0, FOUR);
    tcase_add_loop_test(tests, a_cheater_cannot_lock_a_pin, FOUR, MAX_HOSTS + 1);
    tcase_add_loop_test(tests, wrong_guesses_are_bounded_by_the_honest_hosts, PARTIES,
                        MAX_HOSTS + 1);
}
