#include "proto/start.h"

#include "proto/codec.h"

#define START_LABEL "symphony ledger start"

void put_sequencing(struct buffer *buffer, const struct sequencing *sequencing)
{
    put_u8(buffer, (uint8_t)sequencing->kind);
    put_u8(buffer, (uint8_t)sequencing->keeper);
    put_bytes(buffer, sequencing->place, DIGEST_BYTES);
}

void get_sequencing(struct reader *reader, struct sequencing *sequencing)
{
    sequencing->kind = get_below(reader, SEQUENCER_KINDS);
    sequencing->keeper = get_below(reader, MAX_HOSTS);
    get_bytes(reader, sequencing->place, DIGEST_BYTES);
}

void put_whereabouts(struct buffer *buffer, const struct whereabouts *whereabouts)
{
    size_t length = strlen(whereabouts->text);

    put_u16(buffer, (uint16_t)length);
    put_bytes(buffer, whereabouts->text, length);
}

void get_whereabouts(struct reader *reader, struct whereabouts *whereabouts)
{
    size_t length = get_count(reader, sizeof whereabouts->text - 1);

    *whereabouts = (struct whereabouts){0};
    get_bytes(reader, whereabouts->text, length);
    reader->failed |= strlen(whereabouts->text) != length;
}

static void put_charter(struct buffer *buffer, const struct charter *charter)
{
    put_u64(buffer, charter->mandate);
    put_members(buffer, &charter->members);
    put_sequencing(buffer, &charter->sequencing);
    put_format(buffer); /* of the term's entries */
}

static void get_charter(struct reader *reader, struct charter *charter)
{
    charter->mandate = get_u64(reader);
    get_members(reader, &charter->members);
    get_sequencing(reader, &charter->sequencing);
    get_format(reader);
    reader->failed |= !hosts_have(charter->members.hosts, charter->sequencing.keeper);
}

static bool begins_chain(const struct start *start)
{
    return start->kind == START_FOUNDING || start->kind == START_REFOUNDING;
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
    put_u8(buffer, (uint8_t)start->newcomers);
    if (start->kind == START_MEMBERS)
        put_whereabouts(buffer, &start->whereabouts);
    FOR_EACH_HOST (host, begins_chain(start) ? start->charter.members.hosts : 0)
        put_bytes(buffer, start->nonces[host], ID_BYTES);
}

symphony_status start_seal(struct start *start)
{
    struct buffer fields = {.public = true};

    put_start_fields(&fields, start);
    return signatures_begin(&start->signatures, START_LABEL, &fields);
}

void put_start(struct buffer *buffer, const struct start *start)
{
    put_start_fields(buffer, start);
    put_signatures(buffer, &start->signatures);
}

/* Newcomers do not sign, so a start that names too many would need too few signatures. */
static bool newcomers_fit(const struct start *start)
{
    unsigned hosts = start->charter.members.hosts, staying = hosts & ~start->newcomers;

    if (start->newcomers & ~hosts)
        return false;
    if (start->kind == START_REFOUNDING)
        return hosts_count(staying) >= LEAST_SURVIVORS;
    if (start->kind == START_MEMBERS)
        return hosts_count(staying) >= hosts_quorum(hosts);
    return !start->newcomers;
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
    start->newcomers = get_hosts(reader);
    if (start->kind == START_MEMBERS)
        get_whereabouts(reader, &start->whereabouts);
    FOR_EACH_HOST (host, begins_chain(start) ? start->charter.members.hosts : 0)
        get_bytes(reader, start->nonces[host], ID_BYTES);
    reader->failed |= !newcomers_fit(start);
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

bool start_follows(const struct members *before, struct start *start)
{
    const struct members *after = &start->charter.members;
    unsigned changed = members_differ(before, after);

    if (start->kind != START_MEMBERS || hosts_count(changed) != 1 ||
        start->newcomers != (changed & after->hosts))
        return false;
    signatures_check(&start->signatures, after);
    return start_is_complete(start);
}
