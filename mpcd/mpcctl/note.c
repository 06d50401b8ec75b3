/* How a command gets its line into the audit log. */
#include "command/setup_files.h"
#include "mpcd/mpcctl/mpcctl.h"

static symphony_status leave_note(const struct config *config, const struct audit_note *note)
{
    struct buffer contents = {0};
    char path[PATH_MAX];

    TRY(audit_note_path(config->audit, path));
    make_folders_for(path, 0700);
    put_audit_note(&contents, note);

    symphony_status status =
        contents.failed ? out_of_memory() : create_file(path, 0600, buffer_span(&contents));
    buffer_free(&contents);
    return status;
}

symphony_status audit_command(const struct config *config, struct audit_note note)
{
    if (leave_note(config, &note) != SYMPHONY_OK)
        return fail(SYMPHONY_E_SYSTEM, "it is done, but the audit log will not show it: %s",
                    failure_text());

    /* A daemon that does not take the note now takes it when it starts. */
    ask_daemon(config, "take-notes");
    return SYMPHONY_OK;
}
