#include "mpcd/ledger/statements.h"

#include "mpcd/ledger/codec.h"

#define CHECKPOINT_LABEL "symphony ledger checkpoint"
#define CONSENT_LABEL "symphony ledger consent"
#define START_LABEL "symphony ledger start"

static symphony_status seal(struct signatures *signatures, const char *label, struct buffer *fields)
{
    signatures->hosts = 0;
    return digest_encoding(signatures->digest, label, fields);
}

static void put_checkpoint_fields(struct buffer *buffer, const struct checkpoint *checkpoint)
{
    put_format(buffer);
    put_bytes(buffer, checkpoint->cluster, ID_BYTES);
    put_u64(buffer, checkpoint->term);
    put_u64(buffer, checkpoint->height);
    put_bytes(buffer, checkpoint->block, DIGEST_BYTES);
    put_bytes(buffer, checkpoint->root, DIGEST_BYTES);
}

symphony_status checkpoint_seal(struct checkpoint *checkpoint)
{
    struct buffer fields = {.public = true};

    put_checkpoint_fields(&fields, checkpoint);
    return seal(&checkpoint->signatures, CHECKPOINT_LABEL, &fields);
}

void put_checkpoint(struct buffer *buffer, const struct checkpoint *checkpoint)
{
    put_checkpoint_fields(buffer, checkpoint);
    put_signatures(buffer, &checkpoint->signatures);
}

void get_checkpoint(struct reader *reader, struct checkpoint *checkpoint)
{
    struct span before = reader->rest;

    get_format(reader);
    get_bytes(reader, checkpoint->cluster, ID_BYTES);
    checkpoint->term = get_u64(reader);
    checkpoint->height = get_u64(reader);
    get_bytes(reader, checkpoint->block, DIGEST_BYTES);
    get_bytes(reader, checkpoint->root, DIGEST_BYTES);
    get_signatures(reader, CHECKPOINT_LABEL, read_since(reader, before), &checkpoint->signatures);
}

bool checkpoint_is_newer(const struct checkpoint *a, const struct checkpoint *than)
{
    return a->term != than->term ? a->term > than->term : a->height > than->height;
}

static void put_charter(struct buffer *buffer, const struct charter *charter)
{
    put_u64(buffer, charter->mandate);
    put_members(buffer, &charter->members);
    put_u8(buffer, (uint8_t)charter->sequencer);
    put_u8(buffer, (uint8_t)charter->keeper);
    put_format(buffer); /* of the term's entries */
}

static void get_charter(struct reader *reader, struct charter *charter)
{
    charter->mandate = get_u64(reader);
    get_members(reader, &charter->members);
    charter->sequencer = get_below(reader, SEQUENCER_KINDS);
    charter->keeper = get_u8(reader);
    get_format(reader);
    reader->failed |= !hosts_have(charter->members.hosts, charter->keeper);
}

static void put_consent_fields(struct buffer *buffer, const struct consent *consent)
{
    put_format(buffer);
    put_bytes(buffer, consent->cluster, ID_BYTES);
    put_charter(buffer, &consent->charter);
}

symphony_status consent_seal(struct consent *consent)
{
    struct buffer fields = {.public = true};

    put_consent_fields(&fields, consent);
    return seal(&consent->signatures, CONSENT_LABEL, &fields);
}

void put_consent(struct buffer *buffer, const struct consent *consent)
{
    put_consent_fields(buffer, consent);
    put_signatures(buffer, &consent->signatures);
}

void get_consent(struct reader *reader, struct consent *consent)
{
    struct span before = reader->rest;

    get_format(reader);
    get_bytes(reader, consent->cluster, ID_BYTES);
    get_charter(reader, &consent->charter);
    get_signatures(reader, CONSENT_LABEL, read_since(reader, before), &consent->signatures);
}

static void put_start_fields(struct buffer *buffer, const struct start *start)
{
    put_format(buffer);
    put_u8(buffer, (uint8_t)start->kind);
    put_bytes(buffer, start->cluster, ID_BYTES);
    put_u64(buffer, start->term);
    put_charter(buffer, &start->charter);
    put_u64(buffer, start->members_since);
    put_bytes(buffer, start->parent, DIGEST_BYTES);
    put_u64(buffer, start->height);
    put_bytes(buffer, start->root, DIGEST_BYTES);
    if (start->kind == START_TERM)
        return;
    put_u8(buffer, (uint8_t)start->newcomers);
    FOR_EACH_HOST (host, start->charter.members.hosts)
        put_bytes(buffer, start->nonces[host], ID_BYTES);
}

symphony_status start_seal(struct start *start)
{
    struct buffer fields = {.public = true};

    put_start_fields(&fields, start);
    return seal(&start->signatures, START_LABEL, &fields);
}

void put_start(struct buffer *buffer, const struct start *start)
{
    put_start_fields(buffer, start);
    put_signatures(buffer, &start->signatures);
}

void get_start(struct reader *reader, struct start *start)
{
    struct span before = reader->rest;

    get_format(reader);
    *start = (struct start){.kind = get_below(reader, START_KINDS)};
    get_bytes(reader, start->cluster, ID_BYTES);
    start->term = get_u64(reader);
    get_charter(reader, &start->charter);
    start->members_since = get_u64(reader);
    get_bytes(reader, start->parent, DIGEST_BYTES);
    start->height = get_u64(reader);
    get_bytes(reader, start->root, DIGEST_BYTES);
    if (start->kind != START_TERM) {
        start->newcomers = get_hosts(reader);
        FOR_EACH_HOST (host, start->charter.members.hosts)
            get_bytes(reader, start->nonces[host], ID_BYTES);
    }
    reader->failed |= hosts_count(start->newcomers) != (start->kind == START_REFOUNDING);
    get_signatures(reader, START_LABEL, read_since(reader, before), &start->signatures);
}

unsigned start_needs(const struct start *start)
{
    unsigned hosts = start->charter.members.hosts;

    return start->kind == START_TERM ? hosts_quorum(hosts) : hosts_count(hosts & ~start->newcomers);
}

bool start_is_complete(const struct start *start)
{
    return start->signatures.hosts &&
           hosts_count(start->signatures.hosts & ~start->newcomers) >= start_needs(start);
}

struct signed_table table_at_start(const struct start *start)
{
    struct signed_table table = {*start, {.term = start->term, .height = start->height}};

    memcpy(table.at.cluster, start->cluster, ID_BYTES);
    memcpy(table.at.root, start->root, DIGEST_BYTES);
    return table;
}

void put_signed_table(struct buffer *buffer, const struct signed_table *table)
{
    bool has_moved = table->at.height > table->start.height;

    put_start(buffer, &table->start);
    put_u8(buffer, has_moved);
    if (has_moved)
        put_checkpoint(buffer, &table->at);
}

void get_signed_table(struct reader *reader, struct signed_table *table)
{
    struct start start;

    get_start(reader, &start);
    *table = table_at_start(&start);
    if (!get_flag(reader))
        return;
    get_checkpoint(reader, &table->at);
    reader->failed |= !id_equal(table->at.cluster, start.cluster) || table->at.term != start.term ||
                      table->at.height <= start.height;
}

bool signed_table_check(struct signed_table *table)
{
    const struct ledger_members *members = &table->start.charter.members;

    signatures_check(&table->start.signatures, members);
    if (!start_is_complete(&table->start))
        return false;
    return table->at.height == table->start.height ||
           hosts_count(signatures_check(&table->at.signatures, members)) >=
               hosts_quorum(members->hosts);
}
