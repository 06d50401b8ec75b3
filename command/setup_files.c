#include "command/setup_files.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

void make_folders_for(const char *file, mode_t mode)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s", file);
    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, mode);
    }
}

static symphony_status cannot_write(const char *path)
{
    return fail(SYMPHONY_E_SYSTEM, "cannot write %s: %s", path, strerror(errno));
}

/* Writes a file beside `path`, with the mode of `like`, and its owner if that is allowed. */
static symphony_status write_draft(char draft[PATH_MAX], const char *path, const struct stat *like,
                                   struct span contents)
{
    if (snprintf(draft, PATH_MAX, "%s.XXXXXX", path) >= PATH_MAX)
        return fail(SYMPHONY_E_USAGE, "the path is too long");

    int fd = mkostemp(draft, O_CLOEXEC);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    bool written =
        file && setvbuf(file, NULL, _IONBF, 0) == 0 &&
        (fchown(fd, like->st_uid, like->st_gid) == 0 || errno == EPERM) &&
        fchmod(fd, like->st_mode) == 0 &&
        (contents.length == 0 || fwrite(contents.bytes, contents.length, 1, file) == 1) &&
        fsync(fd) == 0;
    symphony_status status = written ? SYMPHONY_OK : cannot_write(path);

    if (file)
        fclose(file);
    if (fd >= 0 && !written)
        unlink(draft);
    return status;
}

/* Gives the draft its name if `status` is success, and removes it if not. */
static symphony_status put_in_place(const char *draft, const char *path, unsigned flags,
                                    symphony_status status)
{
    char name[PATH_MAX];

    if (status == SYMPHONY_OK && renameat2(AT_FDCWD, draft, AT_FDCWD, path, flags) != 0)
        status = cannot_write(path);
    if (status != SYMPHONY_OK) {
        unlink(draft);
        return status;
    }
    TRY(path_beside(path, ".", name));

    int folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return SYMPHONY_OK;
}

/* What root makes in the daemon's folder is the daemon's. */
symphony_status create_file(const char *path, mode_t mode, struct span contents)
{
    char draft[PATH_MAX];
    struct stat like;

    TRY(path_beside(path, ".", draft));
    if (stat(draft, &like) != 0)
        return cannot_write(path);
    like.st_mode = mode;
    TRY(write_draft(draft, path, &like, contents));
    return put_in_place(draft, path, RENAME_NOREPLACE, SYMPHONY_OK);
}

symphony_status create_text_file(const char *path, mode_t mode, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;

    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return out_of_memory();

    symphony_status status = create_file(path, mode, span_of_text(text));
    sodium_memzero(text, (size_t)length);
    free(text);
    return status;
}

symphony_status create_secret_file(const char *path, uint8_t *public_key)
{
    struct identity identity;

    identity_generate(&identity);
    if (public_key)
        memcpy(public_key, identity.public_key, PUBLIC_KEY_BYTES);

    symphony_status status = secret_write(path, identity.secret);
    sodium_memzero(&identity, sizeof identity);
    return status;
}

struct extent {
    const struct ini_change *change;
    size_t start, end; /* from the heading to the end of the last setting */
};

static symphony_status find_section(void *context, const struct ini_line *line)
{
    struct extent *extent = context;

    if (ini_section_is(line, extent->change->section) &&
        strcmp(line->label, extent->change->label) == 0) {
        extent->start = line->key ? extent->start : line->start;
        extent->end = line->end;
    }
    return SYMPHONY_OK;
}

static symphony_status splice_text(struct buffer *new, const char *path, struct span old,
                                   const struct ini_change *change)
{
    struct extent extent = {change, old.length, old.length};

    TRY(ini_read(path, "allow", find_section, &extent));
    if (extent.end > old.length)
        return fail(SYMPHONY_E_SYSTEM, "%s changed meanwhile; try again", path);

    size_t kept = change->replaces ? extent.start : extent.end;
    put_bytes(new, old.bytes, kept);
    if (kept == old.length && kept > 0 && old.bytes[kept - 1] != '\n')
        put_u8(new, '\n');
    if (extent.start == old.length && kept > 0)
        put_u8(new, '\n');
    put_bytes(new, change->text, strlen(change->text));
    put_bytes(new, old.bytes + extent.end, old.length - extent.end);
    return new->failed ? out_of_memory() : SYMPHONY_OK;
}

symphony_status change_ini_file(const char *path, struct ini_change change)
{
    struct buffer old = {0}, new = {0};
    char real[PATH_MAX], draft[PATH_MAX];
    struct stat like;

    if (!realpath(path, real) || stat(real, &like) != 0)
        return cannot_write(path);

    symphony_status status = read_file(real, MAX_INI_BYTES, &old);
    if (status == SYMPHONY_OK)
        status = splice_text(&new, real, buffer_span(&old), &change);
    if (status == SYMPHONY_OK)
        status = write_draft(draft, real, &like, buffer_span(&new));
    if (status == SYMPHONY_OK)
        status = put_in_place(draft, real, 0, change.check ? change.check(draft) : SYMPHONY_OK);
    buffer_free(&old);
    buffer_free(&new);
    return status;
}
