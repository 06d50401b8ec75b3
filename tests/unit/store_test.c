/* The sealed store, the three-party commit, and leases. */
#include "mpcd/service/settle.h"
#include "tests/support/trio.h"

static const uint8_t CHANGE[ID_BYTES] = {1};

static struct record a_record(void)
{
    struct record record = {key_named("k", SYMPHONY_KEY_AES_128, 16, SYMPHONY_GENERATED)};

    record.object.id[0] = 7;
    memcpy(record.object.run, CHANGE, ID_BYTES);
    fill_random(record.shares, sizeof record.shares);
    return record;
}

static void run_settle(struct abb *abb, void *context)
{
    settle(abb, &((struct trio *)context)->parties[abb->party].store);
}

static size_t open_changes(struct store *store)
{
    struct open_changes changes;

    ck_ok(store_open_changes(store, &changes));
    return changes.count;
}

/* Bit i of the loop's index says that party i had prepared; with all three,
 * one may have committed. */
START_TEST(after_a_crash_a_key_is_at_all_three_or_at_none)
{
    struct trio *trio = trio_new(NULL);
    struct record record = a_record();
    unsigned prepared = (unsigned)min_size((size_t)_i, 7);

    for (unsigned party = 0; party < PARTIES; party++)
        if (prepared >> party & 1)
            ck_ok(store_prepare(&trio->parties[party].store, &record));
    if (_i > 7)
        ck_ok(store_decide(&trio->parties[_i - 8].store, CHANGE, CHANGE_COMMITTED));
    ring_run(&trio->ring, run_settle, trio);

    for (unsigned party = 0; party < PARTIES; party++) {
        struct store *store = &trio->parties[party].store;

        ck_assert_int_eq(store_find(store, DEFAULT_TOKEN, "k", &(struct record){0}),
                         prepared == 7 ? SYMPHONY_OK : SYMPHONY_E_NO_KEY);
        ck_assert_uint_eq(open_changes(store), 0);
    }
}
END_TEST

static symphony_status deny_to_one(struct seat *seat, enum step step,
                                   const struct parcel parcels[SIDES])
{
    if (step == STEP_TELL_CHANGES)
        memset((void *)parcels[NEXT].out, CHANGE_RENOUNCED, parcels[NEXT].out_bytes);
    return honest_round(seat, step, parcels);
}

START_TEST(no_version_is_dropped_on_the_word_of_one_peer)
{
    struct trio *trio = trio_new(NULL);
    struct record record = a_record();

    for (unsigned party = 0; party < PARTIES; party++)
        ck_ok(store_prepare(&trio->parties[party].store, &record));
    trio->ring.seats[0].conduct = deny_to_one;
    ring_run(&trio->ring, run_settle, trio);
    ck_ok(store_find(&trio->parties[2].store, DEFAULT_TOKEN, "k", &record));
    ck_fails(store_name_is_free(&trio->parties[1].store, DEFAULT_TOKEN, "k"), SYMPHONY_E_EXISTS,
             "exists");

    /* Once the lying stops, the party that was misled follows the other two. */
    trio->ring.seats[0].conduct = honest_round;
    ring_run(&trio->ring, run_settle, trio);
    for (unsigned party = 0; party < PARTIES; party++) {
        ck_ok(store_find(&trio->parties[party].store, DEFAULT_TOKEN, "k", &record));
        ck_assert_uint_eq(open_changes(&trio->parties[party].store), 0);
    }
}
END_TEST

START_TEST(a_deletion_that_one_party_alone_committed_is_undone)
{
    struct trio *trio = trio_new(NULL);
    struct object key =
        trio_import(trio, key_named("k", SYMPHONY_KEY_AES_128, 16, SYMPHONY_IMPORTED), CHANGE);

    for (unsigned party = 0; party < PARTIES; party++) {
        struct record trace = {.object = key};

        memcpy(trace.object.run, CHANGE, ID_BYTES);
        trace.object.state = OBJECT_GONE;
        ck_ok(store_prepare(&trio->parties[party].store, &trace));
        ck_ok(store_decide(&trio->parties[party].store, CHANGE,
                           party == 1 ? CHANGE_COMMITTED : CHANGE_RENOUNCED));
    }
    ring_run(&trio->ring, run_settle, trio);
    for (unsigned party = 0; party < PARTIES; party++) {
        ck_ok(store_get(&trio->parties[party].store, key.id, &(struct record){0}));
        ck_assert_uint_eq(open_changes(&trio->parties[party].store), 0);
    }
}
END_TEST

static const char *const TAMPERINGS[] = {
    "UPDATE objects SET name = 'forged'",
    "UPDATE objects SET name = 'forged', metadata = CAST(replace(metadata, 'honest', 'forged') AS "
    "BLOB)",
    "UPDATE objects SET name = 'forged', sealed = zeroblob(length(sealed))",
};

START_TEST(an_altered_row_is_reported_and_never_used)
{
    struct trio *trio = trio_new(NULL);
    struct store *store = &trio->parties[0].store;

    trio_import(trio, key_named("honest", SYMPHONY_KEY_AES_128, 16, SYMPHONY_IMPORTED), CHANGE);
    ck_ok(database_run(store->database, TAMPERINGS[_i], NULL, NULL, NULL));
    ck_fails(store_find(store, DEFAULT_TOKEN, "forged", &(struct record){0}), SYMPHONY_E_SYSTEM,
             "damaged");
}
END_TEST

START_TEST(a_store_opens_only_for_its_party_key_and_format)
{
    uint8_t key[SECRET_BYTES] = {1}, other_key[SECRET_BYTES] = {2};
    struct store store, again;

    ck_ok(store_open(&store, test_path("store"), key, 0));
    ck_fails(store_open(&again, test_path("store"), other_key, 0), SYMPHONY_E_CONFIG,
             "another store key");
    ck_fails(store_open(&again, test_path("store"), key, 1), SYMPHONY_E_CONFIG, "another party");
    ck_ok(database_run(store.database, "PRAGMA user_version = 99", NULL, NULL, NULL));
    ck_fails(store_open(&again, test_path("store"), key, 0), SYMPHONY_E_CONFIG, "99");
    store_close(&store);
}
END_TEST

START_TEST(a_lease_outlasts_a_reconnection_and_ends_after_its_grace)
{
    struct leases *leases = leases_new(cache_new());
    struct lease_id ours = {{1}}, theirs = {{2}};
    int value = 5;

    ck_ok(lease_connect(leases, ours));
    ck_ok(lease_put(leases, ours, CHANGE, &value, sizeof value));
    ck_assert(!lease_get(leases, theirs, CHANGE, LEASE_READ, &value, sizeof value));
    lease_disconnect(leases, ours, 0);
    leases_expire(leases, LEASE_GRACE_MS - 1);
    ck_ok(lease_connect(leases, ours));
    leases_expire(leases, 2 * LEASE_GRACE_MS);
    ck_assert(lease_get(leases, ours, CHANGE, LEASE_READ, &value, sizeof value));
    lease_disconnect(leases, ours, 2 * LEASE_GRACE_MS);
    leases_expire(leases, 3 * LEASE_GRACE_MS);
    ck_assert(!lease_get(leases, ours, CHANGE, LEASE_READ, &value, sizeof value));
    leases_free(leases);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, after_a_crash_a_key_is_at_all_three_or_at_none, 1, 8 + PARTIES);
    tcase_add_test(tests, no_version_is_dropped_on_the_word_of_one_peer);
    tcase_add_loop_test(tests, an_altered_row_is_reported_and_never_used, 0, COUNT_OF(TAMPERINGS));
    tcase_add_test(tests, a_deletion_that_one_party_alone_committed_is_undone);
    tcase_add_test(tests, a_store_opens_only_for_its_party_key_and_format);
    tcase_add_test(tests, a_lease_outlasts_a_reconnection_and_ends_after_its_grace);
}
