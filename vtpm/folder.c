#include "vtpm/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/ini.h"
#include "proto/text.h"

#define DRAFT_FILE MARK_FILE ".draft"
#define MAX_MARK_BYTES 4096

struct path {
    char text[PATH_MAX + NAME_MAX];
};

static struct path path_in(const char *folder, const char *name)
{
    struct path path;

    snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

static bool is_missing(struct path path)
{
    return access(path.text, F_OK) != 0 && errno == ENOENT;
}

bool folder_has_mark(const char *folder)
{
    return !is_missing(path_in(folder, MARK_FILE));
}

bool folder_has_state(const char *folder)
{
    return !is_missing(path_in(folder, SWTPM_STATE_FILE));
}

static symphony_status parse_file(const char *path, struct span file, struct mark *mark)
{
    size_t length = 0;

    if (mark_parse(file, mark, &length) != SYMPHONY_OK)
        return fail(SYMPHONY_E_CONFIG, "cannot use %s: %s", path, failure_text());
    if (length != file.length)
        return fail(SYMPHONY_E_CONFIG, "cannot use %s: it is too long: put back a copy", path);
    return SYMPHONY_OK;
}

symphony_status folder_read_mark(const char *folder, struct mark *mark, bool *found)
{
    bool marked = folder_has_mark(folder);
    struct path path = path_in(folder, marked ? MARK_FILE : DRAFT_FILE);
    struct buffer file = {0};

    *found = marked || folder_has_state(folder);
    if (!*found)
        return SYMPHONY_OK;
    if (is_missing(path))
        return fail(SYMPHONY_E_CONFIG,
                    "%s has a TPM state and no " MARK_FILE ", as stock swtpm leaves it, and its "
                    "keys would give wrong results here: use an empty folder, or put the mark back",
                    folder);

    symphony_status status = read_file(path.text, MAX_MARK_BYTES, &file);
    if (status == SYMPHONY_OK)
        status = parse_file(path.text, buffer_span(&file), mark);
    buffer_free(&file);
    return status;
}

/* A mark is no secret, and swtpm may be started by another user next time. */
static bool write_and_close(int fd, struct span bytes)
{
    bool written = fchmod(fd, 0644) == 0 &&
                   write(fd, bytes.bytes, bytes.length) == (ssize_t)bytes.length && fsync(fd) == 0;

    return close(fd) == 0 && written;
}

static bool sync_folder(const char *folder)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return false;

    bool synced = fsync(fd) == 0;
    return close(fd) == 0 && synced;
}

static symphony_status write_whole(const char *folder, const char *name, struct span mark)
{
    struct path path = path_in(folder, name), temporary = path_in(folder, MARK_FILE ".XXXXXX");

    int fd = mkostemp(temporary.text, O_CLOEXEC);
    if (fd >= 0 && write_and_close(fd, mark) && rename(temporary.text, path.text) == 0 &&
        sync_folder(folder))
        return SYMPHONY_OK;
    describe_failure("cannot write %s: %s", path.text, strerror(errno));
    if (fd >= 0)
        unlink(temporary.text);
    return SYMPHONY_E_SYSTEM;
}

symphony_status folder_write_draft(const char *folder, struct span mark)
{
    return write_whole(folder, DRAFT_FILE, mark);
}

symphony_status folder_write_mark(const char *folder, struct span mark)
{
    TRY(write_whole(folder, MARK_FILE, mark));
    unlink(path_in(folder, DRAFT_FILE).text);
    return SYMPHONY_OK;
}

static symphony_status find_identity(void *identity, const struct ini_line *line)
{
    bool found = line->key && ini_section_is(line, "client") && ini_key_is(line, "identity");

    return found ? ini_path(line, identity) : SYMPHONY_OK;
}

symphony_status folder_check_credential(const char *folder, const char *config)
{
    char identity[PATH_MAX] = "", real[PATH_MAX];
    struct path inside = path_in(folder, "");

    TRY(ini_read(config, NULL, find_identity, identity));
    if (realpath(identity, real) && strncmp(real, inside.text, strlen(inside.text)) == 0)
        return fail(SYMPHONY_E_CONFIG,
                    "the credential %s is inside the state folder, so a copy of that would be "
                    "enough to use this TPM: move it out",
                    real);
    return SYMPHONY_OK;
}
