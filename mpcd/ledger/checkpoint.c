#include "mpcd/ledger/checkpoint.h"

#include "proto/codec.h"

#define CHECKPOINT_LABEL "symphony ledger checkpoint"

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
    return signatures_begin(&checkpoint->signatures, CHECKPOINT_LABEL, &fields);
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
    const struct members *members = &table->start.charter.members;

    signatures_check(&table->start.signatures, members);
    if (!start_is_complete(&table->start))
        return false;
    return table->at.height == table->start.height ||
           hosts_count(signatures_check(&table->at.signatures, members)) >=
               hosts_quorum(members->hosts);
}
