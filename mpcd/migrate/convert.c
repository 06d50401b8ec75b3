#include "mpcd/migrate/convert.h"

#include <string.h>

#include "mpcd/migrate/announce.h"

const struct drawn *conversion_begin(struct run *run, struct conversion *conversion)
{
    struct drawn *drawn = scratch(run, sizeof *drawn);
    struct prg ids = coin(run);

    *conversion = (struct conversion){.seeds.hosts = trio_hosts(FIRST_TRIO)};
    memcpy(conversion->cluster, draw(run, &ids, ID_BYTES), ID_BYTES);
    draw_seeds(run, FIRST_TRIO, conversion->seeds.hosts, drawn);
    verify(run);
    confirm_seeds(run, FIRST_TRIO, drawn);
    ledger_generation_name(&drawn->generation, conversion->seeds.generation);
    conversion->seeds.of = drawn->sets[SEEDS_TABLE];
    return drawn;
}

/* The objects of one step. Their values stand in a row in `values`. */
struct page {
    struct record *records;
    size_t count;
    struct secret values;
};

static void add_object(void *context, const struct released_record *released)
{
    struct page *page = context;

    page->records[page->count++] = (struct record){released->object, released->since};
    for (unsigned side = 0; side < SIDES; side++)
        memcpy(page->values.share[side] + page->values.length, released->shares[side],
               released->object.rules.bytes);
    page->values.length += released->object.rules.bytes;
}

static struct page read_page(struct run *run, struct store *store, const uint8_t after[ID_BYTES])
{
    struct page page = {.records = scratch(run, CONVERT_ROWS * sizeof *page.records)};

    for (unsigned side = 0; side < SIDES; side++)
        page.values.share[side] = scratch(run, (size_t)CONVERT_ROWS * SYMPHONY_MAX_KEY_BYTES);
    run_fail(run, released_survey(store, SURVEY_VALUES, after, CONVERT_ROWS, add_object, &page));
    return page;
}

/* Rule 9: the attempt, and each object's metadata, which names the run that made its sharing. */
static void put_subject(struct buffer *out, const struct conversion *conversion,
                        const struct page *page)
{
    struct buffer subject = {0};
    uint8_t digest[DIGEST_BYTES];

    put_bytes(&subject, conversion->cluster, ID_BYTES);
    put_bytes(&subject, conversion->seeds.generation, DIGEST_BYTES);
    put_bytes(&subject, conversion->after, ID_BYTES);
    for (size_t i = 0; i < page->count; i++)
        put_object(&subject, &page->records[i].object);
    digest_of(digest, "symphony rows to migrate", buffer_span(&subject));
    put_bytes(out, digest, DIGEST_BYTES);
    out->failed |= subject.failed;
    buffer_free(&subject);
}

/* Two rounds. The second shows that all three come to the same answer. */
static bool is_held_alike(struct run *run, const struct conversion *conversion,
                          const struct page *page)
{
    struct buffer ours = {0};
    struct span said[PARTIES];

    put_subject(&ours, conversion, page);
    announce(run, STEP_SUBJECT, &ours, DIGEST_BYTES, said);
    verify_openings(run);
    return span_equal(said[0], said[1]) && span_equal(said[1], said[2]);
}

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t later(uint64_t a, uint64_t b)
{
    return a < b ? b : a;
}

static uint64_t median_of_next(struct reader said[PARTIES])
{
    uint64_t a = get_u64(&said[0]), b = get_u64(&said[1]), c = get_u64(&said[2]);

    return later(earlier(a, b), earlier(later(a, b), c));
}

/*
 * One round. A key counts as deleted from the latest of the three hosts' times, which shortens
 * nobody's grace. But that is never after the middle one of their clocks, or a cheater could keep a
 * deleted key for ever.
 */
static void agree_on_times(struct run *run, uint64_t now, struct page *page)
{
    struct buffer ours = {0};
    struct span said[PARTIES];

    put_u64(&ours, now);
    for (size_t i = 0; i < page->count; i++)
        put_u64(&ours, page->records[i].since);
    announce(run, STEP_TIMES, &ours, (1 + page->count) * sizeof now, said);

    struct reader times[] = {reader_of(said[0]), reader_of(said[1]), reader_of(said[2])};
    uint64_t present = median_of_next(times);
    for (struct record *record = page->records; record < page->records + page->count; record++) {
        uint64_t latest = 0;

        for (unsigned party = 0; party < PARTIES; party++)
            latest = later(latest, get_u64(&times[party]));
        record->since = record->object.state == OBJECT_DELETED ? earlier(latest, present) : 0;
    }
}

/* One round. Each value gets a nonce of its own (rule 15). */
static void add_masks(struct run *run, const struct seeds *seeds, struct page *page)
{
    const uint8_t *nonces = draw_nonces(run, page->count);
    struct secret rest = page->values;

    for (size_t i = 0; i < page->count; i++) {
        struct masked *masked = &page->records[i].masked;

        memcpy(masked->generation, seeds->generation, DIGEST_BYTES);
        memcpy(masked->nonce, nonces + i * MASK_NONCE_BYTES, MASK_NONCE_BYTES);
        add_pads(run, FIRST_TRIO, seeds, masked->nonce, NULL,
                 secret_take(&rest, page->records[i].object.rules.bytes));
    }
}

/* Rounds. Nothing is opened until the check has shown that all three used the same nonces. */
static void open_masked(struct run *run, struct page *page)
{
    verify(run);

    struct reader opened = reader_of((struct span){output(run, page->values), page->values.length});
    for (struct record *record = page->records; record < page->records + page->count; record++)
        get_bytes(&opened, record->masked.bytes, record->object.rules.bytes);
}

bool conversion_step(struct run *run, struct store *store, uint64_t now,
                     struct conversion *conversion, struct converted *converted)
{
    struct page page = read_page(run, store, conversion->after);

    *converted = (struct converted){0};
    if (!is_held_alike(run, conversion, &page))
        return false;
    agree_on_times(run, now, &page);
    add_masks(run, &conversion->seeds, &page);
    open_masked(run, &page);
    if (run->status != SYMPHONY_OK)
        return true;

    *converted = (struct converted){page.records, page.count};
    conversion->done = page.count < CONVERT_ROWS;
    if (page.count > 0)
        memcpy(conversion->after, page.records[page.count - 1].object.id, ID_BYTES);
    return true;
}
