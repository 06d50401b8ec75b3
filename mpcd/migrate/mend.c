#include "mpcd/migrate/mend.h"

#include <string.h>

#include "mpcd/migrate/announce.h"
#include "mpcd/migrate/released_write.h"

#define PAGE_ENTRIES 256

/* What a party says of its current version of one object. */
struct entry {
    uint8_t id[ID_BYTES];
    uint8_t metadata[DIGEST_BYTES];
    uint32_t revision;
    uint16_t metadata_bytes, share_bytes;
    uint32_t state;
};

struct page {
    size_t count;
    struct entry entries[PAGE_ENTRIES];
};

/* A page travels as its count and all of its entries, the unused ones too. */
#define ENTRY_BYTES (ID_BYTES + DIGEST_BYTES + 4 + 2 + 2 + 1)
#define PAGE_BYTES (2 + (size_t)PAGE_ENTRIES * ENTRY_BYTES)

static void put_page(struct buffer *out, const struct page *page)
{
    put_u16(out, (uint16_t)page->count);
    for (const struct entry *entry = page->entries; entry < page->entries + PAGE_ENTRIES; entry++) {
        put_bytes(out, entry->id, ID_BYTES);
        put_bytes(out, entry->metadata, DIGEST_BYTES);
        put_u32(out, entry->revision);
        put_u16(out, entry->metadata_bytes);
        put_u16(out, entry->share_bytes);
        put_u8(out, (uint8_t)entry->state);
    }
}

static void get_page(struct reader reader, struct page *page)
{
    page->count = get_u16(&reader);
    for (struct entry *entry = page->entries; entry < page->entries + PAGE_ENTRIES; entry++) {
        get_bytes(&reader, entry->id, ID_BYTES);
        get_bytes(&reader, entry->metadata, DIGEST_BYTES);
        entry->revision = get_u32(&reader);
        entry->metadata_bytes = get_u16(&reader);
        entry->share_bytes = get_u16(&reader);
        entry->state = get_u8(&reader);
    }
}

static void describe(struct entry *entry, const struct object *object)
{
    struct buffer metadata = {0};

    put_object(&metadata, object);
    require(!metadata.failed);
    *entry = (struct entry){.revision = object->revision,
                            .metadata_bytes = (uint16_t)metadata.length,
                            .share_bytes = object->rules.bytes,
                            .state = object->state};
    memcpy(entry->id, object->id, ID_BYTES);
    digest_of(entry->metadata, "symphony metadata", buffer_span(&metadata));
    buffer_free(&metadata);
}

static void add_entry(void *context, const struct released_record *record)
{
    struct page *page = context;

    describe(&page->entries[page->count++], &record->object);
}

static bool ascends(const struct page *page, const uint8_t *after)
{
    bool ascending = page->count <= PAGE_ENTRIES;

    for (size_t i = 0; ascending && i < page->count; after = page->entries[i++].id)
        ascending = memcmp(after, page->entries[i].id, ID_BYTES) < 0;
    return ascending;
}

/* Two rounds. The second shows that all three have the same three pages, and so the same plan. */
static void exchange_pages(struct run *run, struct store *store, const uint8_t after[ID_BYTES],
                           struct page pages[PARTIES])
{
    struct buffer ours = {0};
    struct span said[PARTIES];

    run_fail(run, released_survey(store, SURVEY_ALL, after, PAGE_ENTRIES, add_entry,
                                  &pages[run->party]));
    put_page(&ours, &pages[run->party]);
    announce(run, STEP_INVENTORY, &ours, PAGE_BYTES, said);
    verify_openings(run);
    for (unsigned party = 0; party < PARTIES; party++)
        get_page(reader_of(said[party]), &pages[party]);
    for (unsigned party = 0; party < PARTIES; party++)
        if (!ascends(&pages[party], after))
            run_caught(run, "a peer listed its store out of order");
}

/* Each object that a party is to be given, as its two peers describe it. */
struct plan {
    const struct entry *wanted[PARTIES][PAGE_ENTRIES];
    size_t counts[PARTIES];
};

static bool same(const struct entry *a, const struct entry *b)
{
    return a && b && memcmp(a, b, sizeof *a) == 0;
}

/* `held` has each party's entry for one object, or NULL. Returns whether they will then agree. */
static bool plan_object(struct plan *plan, const struct entry *const held[PARTIES])
{
    for (unsigned party = 0; party < PARTIES; party++) {
        const struct entry *theirs = held[neighbour(party, NEXT)];

        if (!same(theirs, held[neighbour(party, PREVIOUS)]))
            continue;
        if (held[party] && held[party]->revision >= theirs->revision)
            return same(held[party], theirs);
        plan->wanted[party][plan->counts[party]++] = theirs;
        return true;
    }
    return false;
}

/* Tombstones are not migrated, so it does not matter whether they differ. */
static bool has_value(const struct entry *const held[PARTIES])
{
    for (unsigned party = 0; party < PARTIES; party++)
        if (held[party] && held[party]->state != OBJECT_GONE)
            return true;
    return false;
}

static void note_unmatched(struct mending *mending, const struct entry *const held[PARTIES],
                           unsigned self)
{
    if (mending->unmatched++ == 0)
        memcpy(mending->first_unmatched, mending->after, ID_BYTES);
    if (held[self] && !same(held[self], held[neighbour(self, PREVIOUS)]) &&
        !same(held[self], held[neighbour(self, NEXT)]))
        put_bytes(&mending->strays, held[self]->id, ID_BYTES);
}

/* Merges the pages, as far as all of them reach. */
static void make_plan(struct plan *plan, const struct page pages[PARTIES], unsigned self,
                      struct mending *mending)
{
    for (size_t at[PARTIES] = {0};;) {
        const struct entry *held[PARTIES] = {0}, *least = NULL;

        for (unsigned party = 0; party < PARTIES; party++) {
            if (at[party] == PAGE_ENTRIES)
                return;
            if (at[party] < pages[party].count)
                held[party] = &pages[party].entries[at[party]];
            if (held[party] && (!least || memcmp(held[party]->id, least->id, ID_BYTES) < 0))
                least = held[party];
        }
        mending->done = !least;
        if (mending->done)
            return;
        for (unsigned party = 0; party < PARTIES; party++) {
            if (held[party] && memcmp(held[party]->id, least->id, ID_BYTES) == 0)
                at[party]++;
            else
                held[party] = NULL;
        }
        memcpy(mending->after, least->id, ID_BYTES);
        if (!plan_object(plan, held) && has_value(held))
            note_unmatched(mending, held, self);
    }
}

static size_t offers_bytes(const struct plan *plan, unsigned party)
{
    size_t bytes = 0;

    for (size_t i = 0; i < plan->counts[party]; i++)
        bytes += (size_t)plan->wanted[party][i]->metadata_bytes +
                 plan->wanted[party][i]->share_bytes + SALT_BYTES + 2 * (size_t)DIGEST_BYTES;
    return bytes;
}

/* For the neighbour on `side`: the share that we have in common with it, our commitment to the one
 * that it gets from its other peer, and a commitment for it to keep, to the one that it lacks. */
static void put_offer(struct buffer *offers, const struct released_record *record, unsigned side)
{
    uint8_t commitment[DIGEST_BYTES];

    put_object(offers, &record->object);
    put_bytes(offers, record->shares[side], record->object.rules.bytes);
    put_bytes(offers, record->salts[side], SALT_BYTES);
    put_bytes(offers, record->commitment, DIGEST_BYTES);
    released_commitment(commitment, record, !side);
    put_bytes(offers, commitment, DIGEST_BYTES);
}

/* Returns whether the two offers are of the version in `wanted`, and vouch for each other. */
static bool take_offers(struct released_record *record, const struct entry *wanted,
                        struct reader offers[SIDES])
{
    uint8_t vouched[SIDES][DIGEST_BYTES], lacking[SIDES][DIGEST_BYTES], found[SIDES][DIGEST_BYTES];
    struct entry offered;

    for (unsigned side = 0; side < SIDES; side++) {
        get_object(&offers[side], &record->object);
        if (offers[side].failed)
            return false;
        describe(&offered, &record->object);
        if (!same(&offered, wanted))
            return false;
        get_bytes(&offers[side], record->shares[side], wanted->share_bytes);
        get_bytes(&offers[side], record->salts[side], SALT_BYTES);
        get_bytes(&offers[side], vouched[!side], DIGEST_BYTES);
        get_bytes(&offers[side], lacking[side], DIGEST_BYTES);
        released_commitment(found[side], record, side);
    }
    memcpy(record->commitment, lacking[PREVIOUS], DIGEST_BYTES);
    return sodium_memcmp(found, vouched, sizeof found) == 0 &&
           memcmp(lacking[PREVIOUS], lacking[NEXT], DIGEST_BYTES) == 0;
}

/* One round. Sends each neighbour what it is to be given, and fills `received` with ours. */
static void exchange_offers(struct run *run, struct store *store, const struct plan *plan,
                            struct reader received[SIDES])
{
    struct released_record *record = scratch(run, sizeof *record);
    struct buffer offers[SIDES] = {0};
    struct parcel parcels[SIDES];
    size_t due = offers_bytes(plan, run->party);

    for (unsigned side = 0; side < SIDES; side++) {
        unsigned peer = neighbour(run->party, side);

        for (size_t i = 0; i < plan->counts[peer] && run->status == SYMPHONY_OK; i++) {
            run_fail(run, released_get(store, plan->wanted[peer][i]->id, record));
            if (run->status == SYMPHONY_OK)
                put_offer(&offers[side], record, side);
        }
        if (!buffer_reserve(&offers[side], 0))
            run_fail(run, out_of_memory());
        parcels[side] =
            (struct parcel){offers[side].bytes, offers[side].length, scratch(run, due), due};
        received[side] = reader_of((struct span){parcels[side].in, due});
    }
    one_round(run, STEP_OFFERS, parcels);
    buffer_free(&offers[PREVIOUS]);
    buffer_free(&offers[NEXT]);
}

symphony_status released_mend(struct run *run, struct store *store, struct mending *mending)
{
    struct page *pages = scratch_zeros(run, PARTIES * sizeof *pages);
    struct plan *plan = scratch_zeros(run, sizeof *plan);
    struct reader offers[SIDES];

    exchange_pages(run, store, mending->after, pages);
    if (run->status != SYMPHONY_OK)
        return SYMPHONY_OK;
    make_plan(plan, pages, run->party, mending);
    mending->given +=
        plan->counts[neighbour(run->party, PREVIOUS)] + plan->counts[neighbour(run->party, NEXT)];
    exchange_offers(run, store, plan, offers);

    size_t count = plan->counts[run->party];
    struct released_record *records = scratch_zeros(run, count * sizeof *records);
    for (size_t i = 0; i < count && run->status == SYMPHONY_OK; i++)
        if (!take_offers(&records[i], plan->wanted[run->party][i], offers))
            run_caught(run, "a peer offered a share that the other peer's commitment refutes");
    if (count == 0 || run->status != SYMPHONY_OK)
        return SYMPHONY_OK;
    TRY(released_install(store, records, count));
    mending->repaired += count;
    return SYMPHONY_OK;
}
