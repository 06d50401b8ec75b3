#include "cli/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PROGRESS_AFTER_MS 500
#define PROGRESS_EVERY_MS 200
#define MEGABYTE 1e6

/* Static, for the signal handler. A command has one output. */
static char temporary[PATH_MAX + 16];

static void remove_and_die(int number)
{
    unlink(temporary);
    signal(number, SIG_DFL);
    raise(number);
}

static symphony_status file_failure(const char *verb, const char *name)
{
    return fail(SYMPHONY_E_SYSTEM, "cannot %s %s: %s", verb, name, strerror(errno));
}

symphony_status installed_file(const char *relative, char path[PATH_MAX])
{
    char self[PATH_MAX], joined[2 * PATH_MAX];

    if (!realpath("/proc/self/exe", self))
        return file_failure("find", "this program");
    snprintf(joined, sizeof joined, "%s/%s", dirname(self), relative);
    return realpath(joined, path) ? SYMPHONY_OK : file_failure("find", joined);
}

static bool names_file(const char *path)
{
    return path && strcmp(path, "-") != 0;
}

static symphony_status open_output(struct files *files, const char *path)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGXFSZ};
    struct stat existing;
    bool exists = stat(path, &existing) == 0;

    files->out_name = path;
    if (exists && !S_ISREG(existing.st_mode)) {
        files->out = open(path, O_WRONLY | O_CLOEXEC);
        return files->out < 0 ? file_failure("write", path) : SYMPHONY_OK;
    }
    if (exists ? access(path, W_OK) != 0 || !realpath(path, files->target)
               : errno != ENOENT || !*path)
        return file_failure("write", path);
    if (!exists)
        snprintf(files->target, sizeof files->target, "%s", path);

    const char *slash = strrchr(files->target, '/');
    snprintf(temporary, sizeof temporary, "%.*s.symphony-XXXXXX",
             slash ? (int)(slash + 1 - files->target) : 0, files->target);
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (signal(fatal[i], remove_and_die) == SIG_IGN)
            signal(fatal[i], SIG_IGN);
    files->out = mkostemp(temporary, O_CLOEXEC);
    if (files->out < 0) {
        files->target[0] = '\0';
        return file_failure("write", path);
    }

    /* A new file may be plaintext, so it stays its owner's alone. */
    if (exists && fchown(files->out, existing.st_uid, existing.st_gid) == 0)
        fchmod(files->out, existing.st_mode & ACCESSPERMS);
    return SYMPHONY_OK;
}

symphony_status files_open(struct files *files, const struct invocation *call)
{
    const char *in = call->options[OPTION_IN], *out = call->options[OPTION_OUT];
    struct stat about_input;

    *files = (struct files){STDIN_FILENO, STDOUT_FILENO, "standard input", "standard output",
                            .started = clock_ms()};
    if (names_file(in)) {
        files->in_name = in;
        files->in = open(in, O_RDONLY | O_CLOEXEC);
    }
    if (files->in < 0 || fstat(files->in, &about_input) != 0)
        return file_failure("read", files->in_name);
    if (S_ISREG(about_input.st_mode))
        files->total = (uint64_t)about_input.st_size;
    return names_file(out) ? open_output(files, out) : SYMPHONY_OK;
}

symphony_status files_close(struct files *files, symphony_status status)
{
    if (files->shown)
        fputs("\r\033[K", stderr);
    if (files->target[0]) {
        if (status == SYMPHONY_OK &&
            (fsync(files->out) != 0 || rename(temporary, files->target) != 0))
            status = file_failure("write", files->out_name);
        if (status != SYMPHONY_OK)
            unlink(temporary);
    }
    if (files->in > STDERR_FILENO)
        close(files->in);
    if (files->out > STDERR_FILENO)
        close(files->out);
    return status;
}

/* Called before each read, when all earlier input has been dealt with. */
static void show_progress(struct files *files)
{
    int64_t now = clock_ms(), elapsed = now - files->started;
    double done = (double)files->done, total = (double)files->total;

    if (files->done == 0 || elapsed < PROGRESS_AFTER_MS || now - files->shown < PROGRESS_EVERY_MS ||
        !isatty(STDERR_FILENO) || isatty(files->out))
        return;
    files->shown = now;

    double rate = done * 1000 / (double)elapsed;
    fprintf(stderr, "\r%.1f MB at %.2f MB/s", done / MEGABYTE, rate / MEGABYTE);
    if (total >= done)
        fprintf(stderr, ", %.0f%%, %.0f s left", 100 * done / total, (total - done) / rate);
    fputs("\033[K", stderr);
}

symphony_status files_read(struct files *files, void *bytes, size_t capacity, size_t *length)
{
    show_progress(files);
    for (*length = 0; *length < capacity;) {
        ssize_t got = read(files->in, (uint8_t *)bytes + *length, capacity - *length);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return file_failure("read", files->in_name);
        *length += got > 0 ? (size_t)got : 0;
    }
    files->done += *length;
    return SYMPHONY_OK;
}

static symphony_status write_all(const struct files *files, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t wrote = write(files->out, (const uint8_t *)bytes + done, length - done);
        if (wrote < 0 && errno != EINTR)
            return file_failure("write", files->out_name);
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return SYMPHONY_OK;
}

symphony_status files_write(struct files *files, const void *bytes, size_t length)
{
    TRY(write_all(files, files->preamble.bytes, files->preamble.length));
    files->preamble.length = 0;
    return write_all(files, bytes, length);
}

symphony_status files_write_hex(struct files *files, struct span bytes, size_t per_line)
{
    struct buffer text = {0};

    for (size_t at = 0; at < bytes.length; at += per_line) {
        char *line = (char *)put_space(&text, 2 * per_line + 1);
        if (line)
            sodium_bin2hex(line, 2 * per_line + 1, bytes.bytes + at, per_line)[2 * per_line] = '\n';
    }

    symphony_status status =
        text.failed ? out_of_memory() : files_write(files, text.bytes, text.length);
    buffer_free(&text);
    return status;
}
