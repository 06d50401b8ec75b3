/* Writes the file of table_file.h. */
#include "mpcd/ledger/history.h"
#include "mpcd/ledger/pledges.h"
#include "mpcd/ledger/table_layout.h"
#include "proto/codec.h"

struct writer {
    const struct ledger_disk *disk;
    struct table_sink sink;
    struct buffer record, framed;
};

static symphony_status write_record(struct writer *writer)
{
    buffer_clear(&writer->framed);
    put_blob(&writer->framed, buffer_span(&writer->record));
    if (writer->record.failed || writer->framed.failed)
        return out_of_memory();
    return writer->sink.write(writer->sink.context, buffer_span(&writer->framed));
}

static symphony_status write_part(void *context, const struct part *part, struct buffer *record)
{
    struct writer *writer = context;

    if (!part_read(writer->disk, part, record))
        return fail(SYMPHONY_E_VERDICT, "a part of the table is damaged; a running daemon repairs "
                                        "that from the other hosts when it is restarted");
    return write_record(writer);
}

/* Newest first, as far back as the disk has them. An empty record ends them. */
static symphony_status write_earlier_starts(struct writer *writer, struct start start)
{
    struct start earlier;

    for (; history_load(writer->disk, start.parent, &earlier); start = earlier) {
        buffer_clear(&writer->record);
        put_start(&writer->record, &earlier);
        TRY(write_record(writer));
    }
    buffer_clear(&writer->record);
    return write_record(writer);
}

static symphony_status write_all(struct writer *writer, struct table_summary *summary)
{
    static const uint8_t version = TABLE_FILE_VERSION;
    struct pledges pledges;
    symphony_status status = pledges_load(writer->disk, &pledges);

    if (status == SYMPHONY_E_NO_KEY || (status == SYMPHONY_OK && !pledges.founded))
        return fail(SYMPHONY_E_UNAVAILABLE, "this host has no table yet: see `mpcctl status`");
    TRY(status);
    *summary = (struct table_summary){pledges.table};
    TRY(writer->sink.write(writer->sink.context, span_of_text(TABLE_FILE_MAGIC)));
    TRY(writer->sink.write(writer->sink.context, (struct span){&version, 1}));
    put_signed_table(&writer->record, &pledges.table);
    TRY(write_record(writer));
    TRY(write_earlier_starts(writer, pledges.table.start));
    TRY(walk_table(&(struct walk){write_part, writer, &writer->record}, summary));
    return find_boxes(writer->disk, summary);
}

symphony_status table_file_write(const struct ledger_disk *disk, struct table_sink sink,
                                 struct table_summary *summary)
{
    struct writer writer = {disk, sink, {.public = true}, {.public = true}};
    symphony_status status = write_all(&writer, summary);

    buffer_free(&writer.record);
    buffer_free(&writer.framed);
    return status;
}
