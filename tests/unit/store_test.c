/* The sealed store, the three-party commit, and leases. */
#include <sqlite3.h>

#include "mpcd/ledger/settle.h"
#include "tests/support/rig.h"

static const uint8_t CHANGE[ID_BYTES] = {1};

static struct record a_record(void)
{
    struct record record = {key_named("k", SYMPHONY_KEY_AES_128, 16, SYMPHONY_GENERATED)};

    record.object.id[0] = 7;
    memcpy(record.object.run, CHANGE, ID_BYTES);
    fill_random(record.shares, sizeof record.shares);
    return record;
}

static void run_settle(struct run *run, void *context)
{
    settle(run, &((struct rig *)context)->hosts[run->party].store);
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
    struct rig *rig = rig_new(NULL);
    struct record record = a_record();
    unsigned prepared = (unsigned)min_size((size_t)_i, 7);

    for (unsigned party = 0; party < PARTIES; party++)
        if (prepared >> party & 1)
            ck_ok(store_prepare(&rig->hosts[party].store, &record));
    if (_i > 7)
        ck_ok(store_decide(&rig->hosts[_i - 8].store, CHANGE, CHANGE_COMMITTED));
    ring_run(&rig->ring, run_settle, rig);

    for (unsigned party = 0; party < PARTIES; party++) {
        struct store *store = &rig->hosts[party].store;

        ck_assert_int_eq(store_find(store, DEFAULT_TOKEN, "k", &(struct record){0}),
                         prepared == 7 ? SYMPHONY_OK : SYMPHONY_E_NO_KEY);
        ck_assert_uint_eq(open_changes(store), 0);
    }
}
END_TEST

static symphony_status deny_to_one(struct player *player, enum step step,
                                   const struct parcel parcels[SIDES])
{
    if (step == STEP_TELL_CHANGES)
        memset((void *)parcels[NEXT].out, CHANGE_RENOUNCED, parcels[NEXT].out_bytes);
    return honest_round(player, step, parcels);
}

START_TEST(no_version_is_dropped_on_the_word_of_one_peer)
{
    struct rig *rig = rig_new(NULL);
    struct record record = a_record();

    for (unsigned party = 0; party < PARTIES; party++)
        ck_ok(store_prepare(&rig->hosts[party].store, &record));
    rig->ring.players[0].conduct = deny_to_one;
    ring_run(&rig->ring, run_settle, rig);
    ck_ok(store_find(&rig->hosts[2].store, DEFAULT_TOKEN, "k", &record));
    ck_fails(store_name_is_free(&rig->hosts[1].store, DEFAULT_TOKEN, "k"), SYMPHONY_E_EXISTS,
             "exists");

    /* Once the lying stops, the party that was misled follows the other two. */
    rig->ring.players[0].conduct = honest_round;
    ring_run(&rig->ring, run_settle, rig);
    for (unsigned party = 0; party < PARTIES; party++) {
        ck_ok(store_find(&rig->hosts[party].store, DEFAULT_TOKEN, "k", &record));
        ck_assert_uint_eq(open_changes(&rig->hosts[party].store), 0);
    }
}
END_TEST

START_TEST(a_deletion_that_one_party_alone_committed_is_undone)
{
    struct rig *rig = rig_new(NULL);
    struct object key =
        rig_import(rig, key_named("k", SYMPHONY_KEY_AES_128, 16, SYMPHONY_IMPORTED), CHANGE);

    for (unsigned party = 0; party < PARTIES; party++) {
        struct record trace = {.object = key};

        memcpy(trace.object.run, CHANGE, ID_BYTES);
        trace.object.state = OBJECT_GONE;
        ck_ok(store_prepare(&rig->hosts[party].store, &trace));
        ck_ok(store_decide(&rig->hosts[party].store, CHANGE,
                           party == 1 ? CHANGE_COMMITTED : CHANGE_RENOUNCED));
    }
    ring_run(&rig->ring, run_settle, rig);
    for (unsigned party = 0; party < PARTIES; party++) {
        ck_ok(store_get(&rig->hosts[party].store, key.id, &(struct record){0}));
        ck_assert_uint_eq(open_changes(&rig->hosts[party].store), 0);
    }
}
END_TEST

#define RENAME "UPDATE objects SET name = 'forged', label = CAST('forged' AS BLOB)"

static const char *const TAMPERINGS[] = {
    "UPDATE objects SET name = 'forged'",
    RENAME,
    RENAME ", metadata = CAST(replace(metadata, 'honest', 'forged') AS BLOB)",
    RENAME ", sealed = zeroblob(length(sealed))",
};

START_TEST(an_altered_row_is_reported_and_never_used)
{
    struct rig *rig = rig_new(NULL);
    struct store *store = &rig->hosts[0].store;

    rig_import(rig, key_named("honest", SYMPHONY_KEY_AES_128, 16, SYMPHONY_IMPORTED), CHANGE);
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

static uint64_t sqlite_steps;

static int count_step(void *unused)
{
    (void)unused;
    sqlite_steps++;
    return 0;
}

static int watch_connection(sqlite3 *handle, char **error, const sqlite3_api_routines *routines)
{
    (void)error, (void)routines;
    sqlite3_progress_handler(handle, 1, count_step, NULL);
    return SQLITE_OK;
}

/* The work of making a key and finding it in every way, beside so many others in its token. */
static uint64_t steps_beside(uint64_t others, const char *file)
{
    static const char fill[] =
        "WITH RECURSIVE up(n) AS (SELECT 1 UNION SELECT n + 1 FROM up WHERE n < CAST(?1 AS "
        "INTEGER))"
        "INSERT INTO objects SELECT CAST('z' || n AS BLOB), CAST(n AS BLOB), '" DEFAULT_TOKEN "',"
        " 'z' || n, true, 0, 0, '', '', CAST(n AS BLOB), CAST(n AS BLOB) FROM up;"
        "INSERT INTO changes SELECT run, id, 2, false FROM objects";
    const uint8_t key[SECRET_BYTES] = {1}, first[ID_BYTES] = {0};
    struct record record = a_record(), found;
    struct store store;

    ck_ok(store_open(&store, test_path(file), key, 0));
    ck_ok(database_run(store.database, fill, VALUES(NUMBER_VALUE(others)), NULL, NULL));
    sqlite_steps = 0;
    ck_ok(store_name_is_free(&store, DEFAULT_TOKEN, "k"));
    ck_ok(store_count(&store, &others));
    ck_ok(store_prepare(&store, &record));
    ck_assert_uint_eq(open_changes(&store), 1);
    ck_ok(store_decide(&store, CHANGE, CHANGE_COMMITTED));
    ck_ok(store_close_change(&store, CHANGE));
    ck_ok(store_install(&store, &record, 1));
    ck_ok(store_get(&store, record.object.id, &found));
    ck_ok(store_find(&store, DEFAULT_TOKEN, "k", &found));
    ck_ok(store_find_prefix(&store, record.object.id, &found));
    ck_ok(store_next_token(&store, "k", "", &found));
    for (symphony_term term = 0; term <= SYMPHONY_TERM_ALIAS; term++) {
        struct key_filter filter = {OBJECT_LIVE, term, object_term(&record.object, term)};

        ck_ok(store_next(&store, DEFAULT_TOKEN, &filter, first, &found));
        ck_assert_int_eq(store_next(&store, DEFAULT_TOKEN, &filter, record.object.id, &found),
                         term ? SYMPHONY_E_NO_KEY : SYMPHONY_E_SYSTEM); /* it meets a filler */
    }
    ck_ok(store_next_shared(&store, first, &found));
    ck_assert(!store_next_expired(&store, 0, first, found.object.id));
    store_close(&store);
    return sqlite_steps;
}

START_TEST(the_work_for_one_key_does_not_grow_with_the_store)
{
    sqlite3_auto_extension((void (*)(void))watch_connection);

    uint64_t small = steps_beside(10, "small"), large = steps_beside(10000, "large");
    ck_assert_uint_gt(small, 0);
    ck_assert_uint_le(large, 2 * small);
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
    tcase_add_test(tests, the_work_for_one_key_does_not_grow_with_the_store);
    tcase_add_test(tests, a_lease_outlasts_a_reconnection_and_ends_after_its_grace);
}
