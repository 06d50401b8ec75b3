/* Takes the file of table_file.h onto a restored disk, trusting none of it. */
#include <inttypes.h>

#include "mpcd/ledger/box.h"
#include "mpcd/ledger/history.h"
#include "mpcd/ledger/own_rows.h"
#include "mpcd/ledger/pledges.h"
#include "mpcd/ledger/seed_record.h"
#include "mpcd/ledger/table_layout.h"
#include "proto/codec.h"

#define MAX_RECORD_BYTES (LEDGER_MAX_VALUE_BYTES + 1024)

struct taker {
    const struct ledger_disk *disk;
    unsigned self;
    const struct identity *backup_key;
    struct table_source source;
    struct table_summary *summary;
    struct pledges pledges; /* the backup's, until the table is in place */
    uint8_t gap[DIGEST_BYTES];
    struct buffer record;
};

static symphony_status damaged(void)
{
    return fail(SYMPHONY_E_VERDICT,
                "the table file is cut short, damaged or forged: ask for it again");
}

static symphony_status read_up_to(struct taker *taker, size_t length)
{
    return taker->source.read(taker->source.context, length, &taker->record);
}

static symphony_status read_record(struct taker *taker, struct reader *record)
{
    TRY(read_up_to(taker, sizeof(uint32_t)));
    *record = reader_of(buffer_span(&taker->record));

    size_t length = get_u32(record);
    if (record->failed || length > MAX_RECORD_BYTES)
        return damaged();
    TRY(read_up_to(taker, length));
    *record = reader_of(buffer_span(&taker->record));
    return taker->record.length == length ? SYMPHONY_OK : damaged();
}

static symphony_status read_version(struct taker *taker)
{
    TRY(read_up_to(taker, strlen(TABLE_FILE_MAGIC) + 1));

    struct reader start = reader_of(buffer_span(&taker->record));
    bool is_table =
        span_equal(get_span(&start, strlen(TABLE_FILE_MAGIC)), span_of_text(TABLE_FILE_MAGIC));
    unsigned version = get_u8(&start);
    if (!is_table || start.failed)
        return fail(SYMPHONY_E_VERDICT, "--table is not a file that `mpcctl table` wrote");
    if (version != TABLE_FILE_VERSION)
        return fail(SYMPHONY_E_VERDICT,
                    "the table file has format %u, and this mpcctl reads %d: upgrade it", version,
                    TABLE_FILE_VERSION);
    return SYMPHONY_OK;
}

static symphony_status read_signed_table(struct taker *taker)
{
    struct signed_table *table = &taker->summary->table;
    struct reader record;

    TRY(read_version(taker));
    TRY(read_record(taker, &record));
    get_signed_table(&record, table);
    return reader_done(&record) ? SYMPHONY_OK : damaged();
}

/* ---- From the backup's start to the table's ---- */

static symphony_status astray(void)
{
    return fail(SYMPHONY_E_VERDICT,
                "no signed starts lead from the backup to the table: it is of another cluster, or "
                "forged, or its host had not fetched them all");
}

static bool has_members_of(const struct start *start, const struct start *own)
{
    return id_equal(start->cluster, own->cluster) && start->members_since == own->members_since &&
           !members_differ(&start->charter.members, &own->charter.members);
}

/* By its own members, of whom check_step() knows more. */
static bool is_signed(struct start *start)
{
    signatures_check(&start->signatures, &start->charter.members);
    return start_is_complete(start);
}

static bool succeeds(const struct start *parent, struct start *start)
{
    const struct members *before = &parent->charter.members, *after = &start->charter.members;

    if (!digest_equal(start->parent, parent->signatures.digest) || start->term <= parent->term)
        return false;
    if (start->kind == START_REFOUNDING)
        return (after->hosts & ~start->newcomers) == members_shared(before, after) &&
               is_signed(start);
    if (!id_equal(start->cluster, parent->cluster))
        return false;
    return start->kind == START_TERM ? has_members_of(start, parent) && is_signed(start)
                                     : start_follows(before, start);
}

/* Any two of the backup's members may have been robbed since they left. So each later change of
 * members needs this host's own signature. */
static symphony_status check_step(const struct taker *taker, const struct start *parent,
                                  struct start *start)
{
    const struct start *own = &taker->pledges.table.start;

    if (!succeeds(parent, start))
        return damaged();
    if (start->term <= own->term)
        return SYMPHONY_OK;

    /* The backup's own start need not be among the table's: a later term may have undone it. */
    if (parent->term <= own->term && !has_members_of(parent, own))
        return astray();
    if (start->kind != START_TERM &&
        !hosts_have(start->signatures.hosts & ~start->newcomers, taker->self))
        return fail(SYMPHONY_E_VERDICT,
                    "party %u has not signed the change of members in the table's term %" PRIu64
                    ": it was left out then, or the table is forged",
                    taker->self, start->term);
    return SYMPHONY_OK;
}

/* The oldest start has no parent here. Unless it needs none, the daemon will ask the peers. */
static symphony_status take_oldest(struct taker *taker, struct start *oldest)
{
    if (oldest->term > taker->pledges.table.start.term)
        return astray();
    if (oldest->kind == START_FOUNDING)
        return is_signed(oldest) ? history_store(taker->disk, oldest) : damaged();
    memcpy(taker->gap, oldest->signatures.digest, DIGEST_BYTES);
    return SYMPHONY_OK;
}

static void note_whereabouts(struct taker *taker, const struct start *start)
{
    FOR_EACH_HOST (host, start->term > taker->pledges.table.start.term ? start->newcomers : 0)
        if (!taker->summary->whereabouts[host].text[0])
            taker->summary->whereabouts[host] = start->whereabouts;
}

/* Walks back from the table's start, which names all the earlier ones by their digests. */
static symphony_status take_starts(struct taker *taker)
{
    struct start start = taker->summary->table.start, parent;

    for (struct reader record;; start = parent) {
        TRY(read_record(taker, &record));
        if (reader_done(&record))
            return take_oldest(taker, &start);
        get_start(&record, &parent);
        if (!reader_done(&record))
            return damaged();
        TRY(check_step(taker, &parent, &start));
        TRY(history_store(taker->disk, &start));
        note_whereabouts(taker, &start);
    }
}

/* Whether its members are the cluster's is for take_starts() to see. */
static symphony_status check_table(struct taker *taker)
{
    struct signed_table *table = &taker->summary->table;
    const struct signed_table *own = &taker->pledges.table;

    if (checkpoint_is_newer(&own->at, &table->at))
        return fail(SYMPHONY_E_VERDICT,
                    "the table is older than the backup's own, or of another cluster: restore "
                    "without --table, and pass this host's table on instead");
    if (table->start.term == own->start.term) {
        if (!digest_equal(table->start.signatures.digest, own->start.signatures.digest) ||
            (table->at.height == own->at.height && !digest_equal(table->at.root, own->at.root)))
            return astray();
        table->start = own->start;
    }
    return signed_table_check(table) ? SYMPHONY_OK : damaged();
}

/* ---- The parts ---- */

static void clear_table(const struct ledger_disk *disk)
{
    struct buffer key = {.public = true};

    for (enum ledger_shelf shelf = SHELF_ROWS; shelf <= SHELF_OWN_NODES; shelf++)
        for (buffer_clear(&key); shelf_next(disk, shelf, &key);)
            disk->remove(disk->context, shelf, buffer_span(&key));
    buffer_free(&key);
}

static symphony_status take_part(void *context, const struct part *part, struct buffer *bytes)
{
    struct taker *taker = context;
    struct reader record;

    TRY(read_record(taker, &record));
    if (!part_matches(part, buffer_span(bytes)))
        return damaged();
    taker->disk->put(taker->disk->context, part->shelf, part_key(part), buffer_span(bytes));
    return SYMPHONY_OK;
}

static symphony_status take_table(struct taker *taker)
{
    TRY(read_signed_table(taker));
    TRY(check_table(taker));
    TRY(take_starts(taker));
    clear_table(taker->disk);
    TRY(walk_table(&(struct walk){take_part, taker, &taker->record}, taker->summary));
    TRY(read_up_to(taker, 1));
    if (taker->record.length > 0)
        return damaged();

    if (checkpoint_is_newer(&taker->summary->table.at, &taker->pledges.table.at))
        pledges_move_to(&taker->pledges, &taker->summary->table);
    memcpy(taker->pledges.gap, taker->gap, DIGEST_BYTES);
    return pledges_store(taker->disk, &taker->pledges);
}

/* ---- The seeds ---- */

/* Adds those that fit the hashes, and says whether the host then has all that it needs. */
static bool add_seeds(const struct taker *taker, size_t index,
                      const struct ledger_generation *generation,
                      const struct ledger_seeds from[SEED_SETS], struct seed_record *record)
{
    unsigned wanted = generation->hosts & ~host_bit(taker->self);
    bool is_newest = index + 1 == taker->summary->head.generation_count, complete = true;

    for (enum seed_set set = 0; set < SEED_SETS; set++) {
        seeds_take(&record->sets[set], &from[set], wanted, generation, set);
        complete &= record->sets[set].held == wanted || (set != SEEDS_TABLE && !is_newest);
    }
    return complete;
}

static symphony_status open_own_box(const struct taker *taker, struct draft *table,
                                    const uint8_t *name, struct ledger_seeds sets[SEED_SETS])
{
    struct note box;

    TRY(note_get(table, taker->self, NOTE_BOX, &box));
    if (box_open(box.text, name, taker->backup_key, sets) == SYMPHONY_OK)
        return SYMPHONY_OK;
    return fail(SYMPHONY_E_VERDICT,
                "the backup is of another epoch than the table, which has no seeds for party %u: "
                "%s; restore without --table, or use another party's backup",
                taker->self, failure_text());
}

/* The caller wipes the two records. */
static symphony_status take_generation(const struct taker *taker, struct draft *table, size_t index,
                                       struct seed_record *found, struct seed_record *kept)
{
    const uint8_t *name = table->head.generations[index].name;
    struct ledger_generation generation;

    TRY(generation_get(table, name, &generation));
    seed_record_load(taker->disk, digest_span(name), found);
    if (!hosts_have(generation.hosts, taker->self) ||
        add_seeds(taker, index, &generation, found->sets, kept))
        return SYMPHONY_OK;
    TRY(open_own_box(taker, table, name, found->sets));
    if (!add_seeds(taker, index, &generation, found->sets, kept))
        return fail(SYMPHONY_E_VERDICT,
                    "the seeds in the box of party %u do not fit the table's hashes: that host "
                    "was corrupt, so use another party's backup",
                    taker->self);
    return seed_record_store(taker->disk, name, kept);
}

static symphony_status take_seeds(struct taker *taker)
{
    const struct head *head = &taker->summary->head;
    symphony_status status = SYMPHONY_OK;
    struct draft table;

    draft_init(&table, taker->disk, head);
    for (size_t i = 0; i < head->generation_count && status == SYMPHONY_OK; i++) {
        struct seed_record found = {0}, kept = {0};

        if (head_uses(head, i))
            status = take_generation(taker, &table, i, &found, &kept);
        sodium_memzero(&found, sizeof found);
        sodium_memzero(&kept, sizeof kept);
    }
    draft_free(&table);
    return status;
}

static symphony_status in_transaction(struct taker *taker, symphony_status (*step)(struct taker *))
{
    const struct ledger_disk *disk = taker->disk;

    disk->begin(disk->context);

    symphony_status status = step(taker), ended = disk->end(disk->context, status == SYMPHONY_OK);
    return status == SYMPHONY_OK ? ended : status;
}

symphony_status table_file_take(const struct ledger_disk *disk, unsigned self,
                                const struct identity *backup_key, struct table_source source,
                                struct table_summary *summary)
{
    struct taker taker = {disk, self, backup_key, source, summary, .record.public = true};
    symphony_status status = pledges_load(disk, &taker.pledges);

    if (status == SYMPHONY_E_NO_KEY || (status == SYMPHONY_OK && !taker.pledges.founded))
        return fail(SYMPHONY_E_VERDICT,
                    "the backup is from before its cluster had a table, so no signed starts lead "
                    "on from it: restore without --table");
    TRY(status);
    *summary = (struct table_summary){0};
    status = in_transaction(&taker, take_table);
    buffer_free(&taker.record);
    TRY(status);
    TRY(in_transaction(&taker, take_seeds));
    return find_boxes(disk, summary);
}
