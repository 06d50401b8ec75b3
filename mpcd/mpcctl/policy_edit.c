#include "mpcd/mpcctl/policy_edit.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "command/setup_files.h"
#include "mpcd/access/policy_file.h"
#include "mpcd/access/revocations.h"

static symphony_status check_policy(const char *path)
{
    struct clients clients;
    symphony_status status = clients_read(path, &clients);
    const char *cause = strstr(failure_text(), ": ");

    /* The cause begins with the name of a file that is about to be removed. */
    clients_free(&clients);
    return status == SYMPHONY_OK
               ? status
               : fail(status, "nothing is changed: %s", cause ? cause + 2 : failure_text());
}

/* A client's section as it stands, comments and all, but for the limits that are replaced. */
struct section {
    const char *name;
    struct client_edit edit;
    struct buffer file, text;
    size_t passed; /* of the file */
};

static symphony_status keep_line(void *context, const struct ini_line *line)
{
    struct section *section = context;

    if (strcmp(line->label, section->name) != 0)
        return SYMPHONY_OK;
    if (line->end > section->file.length)
        return fail(SYMPHONY_E_SYSTEM, "it changed meanwhile; try again");

    bool replaced = line->key && ((section->edit.rate && ini_key_is(line, "rate")) ||
                                  (section->edit.volume && ini_key_is(line, "volume")));
    size_t from = line->key ? section->passed : line->start,
           to = replaced ? line->start : line->end;

    put_bytes(&section->text, section->file.bytes + from, to - from);
    section->passed = line->end;
    return SYMPHONY_OK;
}

static void put_line(struct buffer *text, const char *start, const char *value, const char *end)
{
    if (text->length > 0 && text->bytes[text->length - 1] != '\n')
        put_u8(text, '\n');
    put_bytes(text, start, strlen(start));
    put_bytes(text, value, strlen(value));
    put_bytes(text, end, strlen(end));
}

static bool is_limit(const char *value)
{
    return value && strcasecmp(value, NO_LIMIT) != 0;
}

static symphony_status rewrite(const char *path, struct section *section)
{
    const struct client_edit *edit = &section->edit;
    struct buffer *text = &section->text;

    TRY(read_file(path, MAX_INI_BYTES, &section->file));
    TRY(ini_read(path, "allow", keep_line, section));
    if (edit->public_key) {
        put_line(text, "[client ", section->name, "]\n");
        put_line(text, "public_key = ", edit->public_key, "\n");
    }
    if (edit->allow)
        put_line(text, "allow = ", edit->allow, "\n");
    if (is_limit(edit->rate))
        put_line(text, "rate = ", edit->rate, "\n");
    if (is_limit(edit->volume))
        put_line(text, "volume = ", edit->volume, "\n");
    put_u8(text, '\0');
    if (text->failed)
        return out_of_memory();
    return change_ini_file(path,
                           (struct ini_change){"client", section->name, (const char *)text->bytes,
                                               true, check_policy});
}

symphony_status policy_edit_client(const char *path, const char *name, struct client_edit edit)
{
    struct section section = {name, edit};
    symphony_status status = rewrite(path, &section);

    buffer_free(&section.file);
    buffer_free(&section.text);
    return status;
}

symphony_status policy_remove_client(const char *path, const char *name)
{
    return change_ini_file(path, (struct ini_change){"client", name, "", true, check_policy});
}

static symphony_status record(const char *path, const uint8_t client[PUBLIC_KEY_BYTES],
                              const char *deed)
{
    struct key_text key = public_key_text(client);
    char text[256];

    if (access(path, F_OK) != 0)
        TRY(create_text_file(path, 0644,
                             "# mpcctl keeps this, to tell if a revoked client comes back.\n"));
    snprintf(text, sizeof text, "[client %s]\n%s = %s\n", key.hex, deed, audit_time_now().text);
    return change_ini_file(path, (struct ini_change){"client", key.hex, text, true});
}

symphony_status record_revocation(const struct config *config,
                                  const uint8_t client[PUBLIC_KEY_BYTES])
{
    return record(revocations_path(config).text, client, "revoked");
}

symphony_status record_readmission(const struct config *config,
                                   const uint8_t client[PUBLIC_KEY_BYTES])
{
    struct revocations_path path = revocations_path(config);
    struct roll revocations = {0};
    symphony_status status = revocations_read(path.text, &revocations);

    if (status == SYMPHONY_OK && is_revoked(roll_find(&revocations, client)))
        status = record(path.text, client, "readmitted");
    roll_free(&revocations);
    return status;
}
