#include "command/setup_files.h"

#include <errno.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command/output_file.h"

void make_folders_for(const char *file, mode_t mode)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s", file);
    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        /* Whatever the umask is, the daemon's own user must reach what root sets up. */
        if (mkdir(path, mode) == 0)
            chmod(path, mode);
    }
}

/* Gives the file the owner and the mode in `like`, as far as this user and file system can. */
static symphony_status fill(const struct output_file *file, const struct stat *like,
                            struct span contents)
{
    if ((fchown(file->fd, like->st_uid, like->st_gid) != 0 && errno != EPERM && errno != ENOSYS) ||
        (fchmod(file->fd, like->st_mode) != 0 && errno != EPERM && errno != ENOSYS))
        return output_failure(file);
    return output_write(file, contents);
}

/* What root makes in the daemon's folder is the daemon's. */
static symphony_status fill_new(const struct output_file *file, mode_t mode, struct span contents)
{
    char folder[PATH_MAX];
    struct stat like;

    TRY(path_beside(file->target, ".", folder));
    if (stat(folder, &like) != 0)
        return output_failure(file);
    like.st_mode = mode;
    return fill(file, &like, contents);
}

symphony_status create_file(const char *path, mode_t mode, struct span contents)
{
    struct output_file file;

    symphony_status status = output_open(&file, path, OUTPUT_NEW);
    if (status == SYMPHONY_OK)
        status = fill_new(&file, mode, contents);
    return output_close(&file, status);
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

static symphony_status refill(const struct output_file *file, struct span contents)
{
    struct stat like;

    if (stat(file->path, &like) != 0)
        return output_failure(file);
    if (!file->target[0])
        return fail(SYMPHONY_E_USAGE, "cannot change %s: it is not a regular file", file->path);
    return fill(file, &like, contents);
}

symphony_status replace_file(const char *path, struct span contents)
{
    struct output_file file;

    symphony_status status = output_open(&file, path, OUTPUT_REPLACING);
    if (status == SYMPHONY_OK)
        status = refill(&file, contents);
    return output_close(&file, status);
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
    if (extent.start == old.length && kept > 0 && change->text[0])
        put_u8(new, '\n');
    put_bytes(new, change->text, strlen(change->text));
    put_bytes(new, old.bytes + extent.end, old.length - extent.end);
    return new->failed ? out_of_memory() : SYMPHONY_OK;
}

/* A fault in the draft is reported under the name of the file that the user knows. */
static symphony_status check_draft(struct output_file *file, const struct ini_change *change)
{
    const char *draft = file->draft.name;

    if (!draft_name(&file->draft, file->fd, file->target))
        return output_failure(file);

    symphony_status status = change->check(draft);
    if (status != SYMPHONY_OK && strncmp(failure_text(), draft, strlen(draft)) == 0)
        return fail(status, "%s%s", file->path, failure_text() + strlen(draft));
    return status;
}

static symphony_status rewrite(struct output_file *file, const struct ini_change *change)
{
    struct buffer old = {0}, new = {0};
    struct stat like;

    if (stat(file->path, &like) != 0)
        return output_failure(file);
    if (!file->target[0])
        return fail(SYMPHONY_E_USAGE, "cannot change %s: it is not a regular file", file->path);

    symphony_status status = read_file(file->path, MAX_INI_BYTES, &old);
    if (status == SYMPHONY_OK)
        status = splice_text(&new, file->path, buffer_span(&old), change);
    if (status == SYMPHONY_OK)
        status = fill(file, &like, buffer_span(&new));
    buffer_free(&old);
    buffer_free(&new);
    return status == SYMPHONY_OK && change->check ? check_draft(file, change) : status;
}

symphony_status change_ini_file(const char *path, struct ini_change change)
{
    struct output_file file;

    symphony_status status = output_open(&file, path, OUTPUT_REPLACING);
    if (status == SYMPHONY_OK)
        status = rewrite(&file, &change);
    return output_close(&file, status);
}
