/* Tables on real stores, in one thread and on a clock of the test's own. With SYMPHONY_TEST_ALL
 * there are 100,000 keys to catch up on, and a million creations and purges. */
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "mpcd/store/census.h"
#include "mpcd/store/database_care.h"
#include "mpcd/table/transport.h"
#include "proto/request.h"
#include "tests/support/test.h"

#define HOSTS 4
#define MAKERS 7U /* the trio that makes the entries */
#define SPARE 3
#define START_SECONDS 1800000000
#define MOST_KEYS_OF_AN_ENTRY 100

static struct peer {
    struct config config;
    struct store store;
    struct table *table;
    char path[PATH_MAX];
    bool link_is_new; /* to the spare host: renewed since the last seeds were drawn */
    bool link_had_seeds;
} peers[HOSTS];

static struct buffer in_flight;
static int64_t now_ms;
static unsigned cut_off;

static uint8_t seeds[SEED_SETS][HOSTS][LEDGER_SEED_BYTES]; /* those that were drawn last */
static unsigned messages_with_seeds;

static bool has_seeds(struct span message)
{
    for (unsigned host = 0; host < HOSTS; host++)
        if (memmem(message.bytes, message.length, seeds[SEEDS_TABLE][host], LEDGER_SEED_BYTES))
            return true;
    return false;
}

static void send_to(void *context, unsigned host, struct span message)
{
    struct peer *from = context;

    if (host == SPARE && has_seeds(message)) {
        messages_with_seeds++;
        from->link_had_seeds = true;
        ck_assert(from->link_is_new);
    }
    put_u8(&in_flight, (uint8_t)from->config.host);
    put_u8(&in_flight, (uint8_t)host);
    put_blob(&in_flight, message);
}

static void renew(void *context, unsigned host)
{
    struct peer *from = context;

    if (host == SPARE) {
        from->link_is_new = true;
        from->link_had_seeds = false;
    }
}

static struct ledger_time tell_time(void *context)
{
    (void)context;
    return (struct ledger_time){now_ms, START_SECONDS + (uint64_t)now_ms / 1000};
}

/* Delivers what is on its way. If nothing is, time passes until a table is due. */
static bool move_on(void *context, int64_t deadline)
{
    struct buffer batch = in_flight;
    struct reader reader = reader_of(buffer_span(&batch));

    (void)context;
    in_flight = (struct buffer){.public = true};
    while (reader.rest.length > 0) {
        unsigned from = get_u8(&reader), to = get_u8(&reader);

        ck_assert(table_receive(peers[to].table, from, peers[from].config.identity.public_key,
                                get_blob(&reader)));
    }
    buffer_free(&batch);
    for (unsigned host = 0; host < HOSTS; host++) {
        int64_t due = table_run(peers[host].table);

        deadline = due < deadline ? due : deadline;
    }
    if (in_flight.length == 0 && deadline > now_ms)
        now_ms = deadline;
    return true;
}

static void let_pass(int64_t ms)
{
    for (int64_t end = now_ms + ms; now_ms < end;)
        move_on(NULL, end);
}

static void set_cut_off(unsigned hosts)
{
    for (unsigned host = 0; host < HOSTS; host++)
        FOR_EACH_HOST (other, (host_bit(HOSTS) - 1) & ~host_bit(host))
            if ((hosts ^ cut_off) & (host_bit(host) | host_bit(other)))
                table_link(peers[host].table, other,
                           hosts & (host_bit(host) | host_bit(other))
                               ? NULL
                               : peers[other].config.identity.public_key);
    cut_off = hosts;
}

static struct ledger_entry next_entry(enum entry_kind kind)
{
    struct ledger_entry entry = {kind, .time = tell_time(NULL).seconds, .trio = MAKERS};
    struct ledger_standing standing;

    table_standing(peers[0].table, &standing);
    entry.term = standing.term;
    memcpy(entry.cluster, standing.cluster, ID_BYTES);
    memcpy(entry.generation, standing.generation, DIGEST_BYTES);
    randombytes_buf(entry.request, sizeof entry.request);
    return entry;
}

static void keep_seeds(unsigned host, struct span body)
{
    struct ledger_seeds sets[SEED_SETS] = {0};

    for (enum seed_set set = 0; set < SEED_SETS; set++) {
        sets[set].held = peers[host].config.cluster.hosts & ~host_bit(host);
        FOR_EACH_HOST (other, sets[set].held)
            memcpy(sets[set].seeds[other], seeds[set][other], LEDGER_SEED_BYTES);
    }
    ck_ok(ledger_keep_seeds(table_enter(peers[host].table), body, sets));
    table_leave(peers[host].table);
}

static enum ledger_fate submit(const struct ledger_entry *entry, struct fate *fate)
{
    struct entry_signatures signatures;
    struct buffer body = {0};

    ck_ok(ledger_entry_encode(entry, &body));
    FOR_EACH_HOST (host, MAKERS) {
        if (entry->kind == ENTRY_GENERATION)
            keep_seeds(host, buffer_span(&body));
        ledger_entry_sign(table_signer(peers[host].table), buffer_span(&body), signatures.of[host]);
    }
    ck_ok(table_submit(peers[0].table, buffer_span(&body), &signatures, now_ms + 4000, fate));
    buffer_free(&body);
    return fate->verdict.fate;
}

static void commit(const struct ledger_entry *entry)
{
    struct fate fate;

    ck_assert_msg(submit(entry, &fate) == FATE_APPLIED, "%s", fate.verdict.text);
}

static void draw_generation(void)
{
    struct ledger_entry entry = next_entry(ENTRY_GENERATION);

    randombytes_buf(seeds, sizeof seeds);
    FOR_EACH_HOST (host, MAKERS)
        peers[host].link_is_new = false;
    entry.drawn.hosts = peers[0].config.cluster.hosts;
    for (enum seed_set set = 0; set < SEED_SETS; set++)
        FOR_EACH_HOST (host, entry.drawn.hosts)
            ledger_seed_hash(set, host, seeds[set][host], entry.drawn.hashes[set][host]);
    commit(&entry);
}

static void found_cluster(void)
{
    struct cluster cluster = {.hosts = host_bit(HOSTS) - 1};

    randombytes_buf(seeds, sizeof seeds);
    FOR_EACH_HOST (host, cluster.hosts) {
        identity_generate(&peers[host].config.identity);
        memcpy(cluster.members[host].public_key, peers[host].config.identity.public_key,
               PUBLIC_KEY_BYTES);
    }
    FOR_EACH_HOST (host, cluster.hosts) {
        struct peer *peer = &peers[host];

        peer->config.host = host;
        peer->config.cluster = cluster;
        snprintf(peer->path, PATH_MAX, "%s-%d-%u", test_path("store"), getpid(), host);
        ck_ok(store_open(&peer->store, peer->path, peer->config.identity.secret, host));
        ck_ok(table_open(&peer->config, &peer->store, &peer->table));
        table_attach(peer->table, &(struct table_transport){peer, send_to, renew, .wait = move_on,
                                                            .now = tell_time});
    }
    ck_fails(table_may_change(peers[0].table), E_CHANGES_STOPPED, "waits for");
    cut_off = cluster.hosts;
    set_cut_off(0);
    let_pass(1000);
    ck_fails(table_may_serve(peers[0].table), SYMPHONY_E_UNAVAILABLE, "first seeds");
    draw_generation();
    let_pass(1000);
}

/* One entry that creates or purges the keys with these numbers, and their names. */
static void change_keys(size_t first, size_t count, bool purge)
{
    static struct record records[MOST_KEYS_OF_AN_ENTRY];
    static struct buffer values[MOST_KEYS_OF_AN_ENTRY];
    static struct ledger_write writes[2 * MOST_KEYS_OF_AN_ENTRY];
    struct ledger_entry entry = next_entry(ENTRY_CHANGE);

    for (size_t i = 0; i < count; i++) {
        struct object *object = &records[i].object;
        struct ledger_row claims[MAX_CLAIMS];

        *object = (struct object){.token = DEFAULT_TOKEN,
                                  .revision = 1,
                                  .object_class = OBJECT_KEY,
                                  .origin = SYMPHONY_GENERATED,
                                  .rules = {SYMPHONY_KEY_AES_128, 16}};
        snprintf(object->name, NAME_BYTES, "k%zu", first + i);
        crypto_generichash(object->id, ID_BYTES, (uint8_t *)object->name, NAME_BYTES, NULL, 0);
        memcpy(records[i].masked.generation, entry.generation, DIGEST_BYTES);
        ck_ok(record_row(&records[i], &values[i], &writes[2 * i].row));
        ck_assert_uint_eq(claim_rows(object, claims), 1);
        writes[2 * i + 1].row = claims[0];
        writes[2 * i].remove = writes[2 * i + 1].remove = purge;
    }
    entry.writes = writes;
    entry.write_count = 2 * count;
    entry.outcome = buffer_span(&values[0]);
    commit(&entry);
}

static struct census census_of(unsigned host)
{
    struct database *file = NULL;
    struct census census;

    ck_ok(database_open_reader(peers[host].path, &file));
    ck_ok(store_census(file, &peers[host].store.key, &census));
    database_close(file);
    return census;
}

START_TEST(a_link_gets_new_keys_before_and_after_it_carries_seeds)
{
    struct seeds fetched;

    found_cluster();
    messages_with_seeds = 0;
    draw_generation();
    let_pass(60000);
    FOR_EACH_HOST (host, MAKERS)
        ck_assert(!peers[host].link_had_seeds);
    ck_assert_uint_ge(messages_with_seeds, 2);
    ck_ok(table_seeds(peers[SPARE].table, NULL, SEEDS_TABLE, &fetched));
    ck_assert_mem_eq(fetched.of.seeds, seeds[SEEDS_TABLE], SPARE * LEDGER_SEED_BYTES);
    ck_assert(sodium_is_zero(fetched.of.seeds[SPARE], LEDGER_SEED_BYTES));
}
END_TEST

START_TEST(a_new_generation_empties_the_cache_and_is_the_epoch)
{
    struct cache_key key = {0};
    struct seeds newest;
    char epoch[EPOCH_DIGITS + 1];

    found_cluster();

    struct cache *cache = peers[1].store.cache;
    cache_put(cache, cache_epoch(cache), &key, "x", 1);
    change_keys(0, 1, false);
    ck_assert(cache_get(cache, &key, epoch, 1));
    draw_generation();
    let_pass(1000);
    ck_assert(!cache_get(cache, &key, epoch, 1));
    ck_assert_uint_eq(table_generations(peers[1].table), 2);
    ck_ok(table_seeds(peers[1].table, NULL, SEEDS_STREAMS, &newest));
    sodium_bin2hex(epoch, sizeof epoch, newest.generation, EPOCH_DIGITS / 2);
    ck_assert_str_eq(census_of(1).epoch, epoch);
    ck_assert_uint_eq(census_of(1).height, 3);
}
END_TEST

START_TEST(a_wait_ends_at_its_deadline_and_the_outcome_can_be_had_later)
{
    struct fate fate;

    found_cluster();
    set_cut_off(host_bit(2) | host_bit(SPARE));
    ck_assert_uint_eq(table_reachable(peers[0].table), host_bit(0) | host_bit(1));
    ck_fails(table_may_change(peers[0].table), E_CHANGES_STOPPED, "parties 2 and 3");

    struct ledger_entry entry = next_entry(ENTRY_CHANGE);
    entry.outcome = span_of_text("done");
    ck_assert_int_eq(submit(&entry, &fate), FATE_UNKNOWN);
    ck_assert(!table_has_outcome(peers[0].table, entry.request));
    set_cut_off(0);
    let_pass(10000);
    ck_assert(table_has_outcome(peers[0].table, entry.request));
    ck_ok(table_await(peers[1].table, entry.request, now_ms + 4000, &fate));
    ck_assert(span_equal(fate.verdict.outcome, entry.outcome));
}
END_TEST

START_TEST(the_end_of_a_refresh_names_the_host_that_has_old_seeds)
{
    found_cluster();
    set_cut_off(host_bit(SPARE));
    draw_generation();
    ck_fails(table_await_wipe(peers[0].table, now_ms + 3000), SYMPHONY_E_UNAVAILABLE,
             "at party 3;");
    set_cut_off(0);
    ck_ok(table_await_wipe(peers[0].table, now_ms + 3000));
}
END_TEST

static size_t sized(size_t usual, size_t full)
{
    return getenv("SYMPHONY_TEST_ALL") ? full : usual;
}

START_TEST(a_host_catches_up_on_many_keys)
{
    size_t keys = sized(4000, 100000);

    found_cluster();
    set_cut_off(host_bit(SPARE));
    for (size_t first = 0; first < keys; first += MOST_KEYS_OF_AN_ENTRY)
        change_keys(first, MOST_KEYS_OF_AN_ENTRY, false);

    clock_t start = clock();
    set_cut_off(0);
    let_pass(30000);
    printf("catching up on %zu keys: %.1f s of a processor, for both ends\n", keys,
           (double)(clock() - start) / CLOCKS_PER_SEC);
    ck_assert_uint_eq(census_of(SPARE).objects[OBJECT_LIVE], keys);
    ck_ok(store_find(&peers[SPARE].store, DEFAULT_TOKEN, "k3999", &(struct record){0}));
}
END_TEST

static off_t size_of_store(unsigned host)
{
    struct stat file;

    database_dropped(peers[host].store.database);
    ck_ok(database_scrub(peers[host].store.database, 0));
    ck_assert_int_eq(stat(peers[host].path, &file), 0);
    return file.st_size;
}

/* As an idle cluster does: makes the empty entries that are due. */
static void idle_for_an_hour(void)
{
    struct ledger_standing standing;

    let_pass(LEDGER_IDLE_SECONDS * 1000);
    for (table_standing(peers[0].table, &standing);
         standing.empty_entry_due <= tell_time(NULL).seconds;
         table_standing(peers[0].table, &standing)) {
        struct ledger_entry entry = next_entry(ENTRY_EMPTY);

        commit(&entry);
    }
}

START_TEST(creations_and_purges_leave_a_small_store)
{
    size_t keys = sized(500, 1000000), step = sized(1, MOST_KEYS_OF_AN_ENTRY);

    found_cluster();
    set_cut_off(host_bit(SPARE));
    for (size_t first = 0; first < keys; first += step) {
        change_keys(first, step, false);
        change_keys(first, step, true);
        let_pass(100);
    }

    off_t busy = size_of_store(0);
    idle_for_an_hour();
    printf("the store after %zu creations and purges: %jd bytes, and %jd an hour later\n", keys,
           (intmax_t)busy, (intmax_t)size_of_store(0));
    ck_assert_int_lt(size_of_store(0), busy / 2);
    ck_assert_int_lt(size_of_store(0), 10000000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_set_timeout(tests, (double)sized(600, 3600));
    tcase_add_test(tests, a_link_gets_new_keys_before_and_after_it_carries_seeds);
    tcase_add_test(tests, a_new_generation_empties_the_cache_and_is_the_epoch);
    tcase_add_test(tests, a_wait_ends_at_its_deadline_and_the_outcome_can_be_had_later);
    tcase_add_test(tests, the_end_of_a_refresh_names_the_host_that_has_old_seeds);
    tcase_add_test(tests, a_host_catches_up_on_many_keys);
    tcase_add_test(tests, creations_and_purges_leave_a_small_store);
}
