#include "mpcd/mpcctl/table.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "mpcd/mpcctl/backup.h"
#include "mpcd/mpcctl/mpcctl.h"
#include "mpcd/store/shelves.h"

void table_describe(struct report *report, const struct table_facts *facts)
{
    const struct census *census = &facts->census;
    unsigned boxed = facts->summary.boxed;

    report_say(report,
               "table of term %" PRIu64 ", %" PRIu64 " objects, height %" PRIu64
               ", epoch %s, with the sealed seeds of %s\n",
               census->term, census->objects[OBJECT_LIVE], census->height, census->epoch,
               boxed ? hosts_text(boxed).text : "no party");
    report_set(report, "table",
               json_pack("{so so so so so}", "term", json_count(census->term), "height",
                         json_count(census->height), "objects",
                         json_count(census->objects[OBJECT_LIVE]), "epoch",
                         json_text(census->epoch), "sealed_seeds", json_hosts(boxed)));
}

static symphony_status unreadable(const char *path)
{
    return fail(SYMPHONY_E_CONFIG, "cannot read %s: %s", path, strerror(errno));
}

struct input {
    const char *path;
    FILE *file;
};

static symphony_status read_bytes(void *context, size_t length, struct buffer *bytes)
{
    const struct input *input = context;

    buffer_clear(bytes);

    uint8_t *space = buffer_reserve(bytes, length);
    if (!space)
        return out_of_memory();
    bytes->length = fread(space, 1, length, input->file);
    return ferror(input->file) ? unreadable(input->path) : SYMPHONY_OK;
}

symphony_status table_take(const char *path, struct database *store, const struct row_key *key,
                           const struct identity *backup_key, struct table_facts *facts)
{
    struct shelves shelves = {store, key};
    struct ledger_disk disk = shelves_disk(&shelves);
    struct input input = {path, fopen(path, "rbe")};

    if (!input.file)
        return unreadable(path);

    symphony_status status = table_file_take(
        &disk, key->host, backup_key, (struct table_source){read_bytes, &input}, &facts->summary);
    fclose(input.file);
    TRY(status);
    return store_census(store, key, &facts->census);
}

static symphony_status write_file(const char *path, struct snapshot *snapshot,
                                  struct table_facts *facts)
{
    struct shelves shelves = {snapshot->store, &snapshot->key};
    struct ledger_disk disk = shelves_disk(&shelves);
    struct output_file file;

    symphony_status status = output_open(&file, path, OUTPUT_NEW);
    if (status == SYMPHONY_OK)
        status = give_to_owner_of_folder(&file);
    if (status == SYMPHONY_OK)
        status = table_file_write(&disk, (struct table_sink){write_output, &file}, &facts->summary);
    return output_close(&file, status);
}

static symphony_status write_table(const struct invocation *call, struct snapshot *snapshot)
{
    struct table_facts facts = {0};

    TRY(snapshot_open(config_path(call), snapshot));
    if (snapshot->census.term == 0)
        return fail(SYMPHONY_E_UNAVAILABLE, "this host has no table yet: see `mpcctl status`");
    facts.census = snapshot->census;
    TRY(write_file(call->options[OPTION_OUT], snapshot, &facts));
    table_describe(call->report, &facts);
    return audit_command(&snapshot->config,
                         (struct audit_note){"table", .detail = facts.census.epoch});
}

symphony_status run_table(const struct invocation *call)
{
    struct snapshot snapshot = {0};
    symphony_status status = write_table(call, &snapshot);

    return snapshot_close(&snapshot, status, "no table is written");
}
