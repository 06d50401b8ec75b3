#include "mpcd/service/audit.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mpcd/service/log.h"

#define OPEN_FLAGS (O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC)

struct audit {
    pthread_mutex_t lock;
    char path[PATH_MAX];
    unsigned party;
    int fd;
    off_t size, flushed;
    struct audit_totals totals;
    struct buffer lines;
    audit_listener *listener;
    void *context;
};

static symphony_status file_failure(const struct audit *audit)
{
    return fail(SYMPHONY_E_SYSTEM, "cannot write the audit log %s: %s", audit->path,
                strerror(errno));
}

/* A crash may have left part of a line, or zeros, after the last whole one. Those are cut off. */
static symphony_status find_head(struct audit *audit)
{
    uint8_t tail[2 * MAX_AUDIT_LINE_BYTES];
    struct audit_line line;

    for (audit->size = lseek(audit->fd, 0, SEEK_END); audit->size > 0;) {
        size_t length = min_size((size_t)audit->size, sizeof tail);
        if (pread(audit->fd, tail, length, audit->size - (off_t)length) != (ssize_t)length)
            return file_failure(audit);

        const uint8_t *end = memrchr(tail, '\n', length);
        if (end != tail + length - 1) {
            audit->size -= tail + length - (end ? end + 1 : tail);
            continue;
        }
        const uint8_t *before = memrchr(tail, '\n', length - 1),
                      *start = before ? before + 1 : tail;
        if (!audit_line_read((struct span){start, (size_t)(end - start)}, &line))
            return fail(SYMPHONY_E_CONFIG,
                        "the last line of %s is not one of an audit log: move the file away, and a "
                        "new log begins",
                        audit->path);
        audit->totals.head = line.head;
        break;
    }
    return ftruncate(audit->fd, audit->size) == 0 ? SYMPHONY_OK : file_failure(audit);
}

symphony_status audit_open(const char *path, unsigned party, struct audit **audit)
{
    struct audit *opened = calloc(1, sizeof *opened);
    if (!opened)
        return out_of_memory();

    *opened = (struct audit){PTHREAD_MUTEX_INITIALIZER, .party = party,
                             .fd = open(path, OPEN_FLAGS, 0600), .lines.public = true};
    snprintf(opened->path, sizeof opened->path, "%s", path);

    symphony_status status = opened->fd < 0 ? file_failure(opened) : find_head(opened);
    if (status == SYMPHONY_OK)
        *audit = opened;
    else
        audit_close(opened);
    return status;
}

void audit_close(struct audit *audit)
{
    if (audit->fd >= 0)
        close(audit->fd);
    buffer_free(&audit->lines);
    free(audit);
}

static symphony_status append(struct audit *audit, struct span lines)
{
    for (size_t done = 0; done < lines.length;) {
        ssize_t written = write(audit->fd, lines.bytes + done, lines.length - done);

        if (written < 0) {
            symphony_status status = file_failure(audit);
            return ftruncate(audit->fd, audit->size) == 0 ? status : file_failure(audit);
        }
        done += (size_t)written;
    }
    audit->size += (off_t)lines.length;
    return SYMPHONY_OK;
}

static symphony_status write_locked(struct audit *audit, const struct audit_record *records,
                                    size_t count)
{
    struct audit_totals totals = audit->totals;
    struct audit_time time = audit_time_now();

    buffer_clear(&audit->lines);
    for (const struct audit_record *record = records; record < records + count; record++) {
        bool served = record->request && record->status == SYMPHONY_OK;

        put_audit_line(&audit->lines, &totals.head, audit->party, time.text, record);
        totals.served += served;
        totals.refused += record->status != SYMPHONY_OK;
        totals.operations += served ? record->count : 0;
        totals.bytes += served ? record->bytes : 0;
    }

    symphony_status status =
        audit->lines.failed ? out_of_memory() : append(audit, buffer_span(&audit->lines));
    if (status != SYMPHONY_OK && !audit->totals.failing)
        log_line("%s; every request is refused until there is room", failure_text());
    if (status == SYMPHONY_OK)
        audit->totals = totals;
    if (status == SYMPHONY_OK && audit->listener)
        audit->listener(audit->context, buffer_span(&audit->lines));
    audit->totals.failing = status != SYMPHONY_OK;
    return status;
}

symphony_status audit_write(struct audit *audit, const struct audit_record *records, size_t count)
{
    pthread_mutex_lock(&audit->lock);
    symphony_status status = write_locked(audit, records, count);
    pthread_mutex_unlock(&audit->lock);
    return status;
}

void audit_event(struct audit *audit, const char *operation, uint64_t count)
{
    audit_write(audit, &(struct audit_record){.operation = operation, .count = count}, 1);
}

/* The new file has a line before it takes the name, so a restart always finds the head of the
 * chain. */
static void begin_next_file(struct audit *audit)
{
    char closed[PATH_MAX + 32], next[PATH_MAX + 32];
    const struct {
        int fd;
        off_t size;
        struct audit_totals totals;
    } before = {audit->fd, audit->size, audit->totals};

    snprintf(closed, sizeof closed, "%s.%012" PRIu64, audit->path, audit->totals.head.number);
    snprintf(next, sizeof next, "%s.next", audit->path);
    audit->fd = open(next, OPEN_FLAGS | O_TRUNC, 0600);
    audit->size = audit->flushed = 0;
    if (audit->fd >= 0 &&
        write_locked(audit, &(struct audit_record){.operation = "new-file"}, 1) == SYMPHONY_OK &&
        fdatasync(audit->fd) == 0 && link(audit->path, closed) == 0 &&
        rename(next, audit->path) == 0)
        return;

    log_line("cannot begin a new audit log: %s", strerror(errno));
    if (audit->fd >= 0)
        close(audit->fd);
    audit->fd = before.fd;
    audit->size = before.size;
    audit->totals = before.totals;
}

void audit_flush(struct audit *audit)
{
    pthread_mutex_lock(&audit->lock);
    int fd = audit->fd;
    bool written = audit->flushed != audit->size;

    audit->flushed = audit->size;
    if (audit->size >= AUDIT_FILE_BYTES)
        begin_next_file(audit);
    pthread_mutex_unlock(&audit->lock);

    if (written && fdatasync(fd) != 0)
        log_line("cannot flush the audit log: %s", strerror(errno));
    if (fd != audit->fd)
        close(fd);
}

symphony_status audit_sync(struct audit *audit)
{
    pthread_mutex_lock(&audit->lock);
    symphony_status status = fdatasync(audit->fd) == 0 ? SYMPHONY_OK : file_failure(audit);
    pthread_mutex_unlock(&audit->lock);
    return status;
}

void audit_listen(struct audit *audit, audit_listener *listener, void *context)
{
    pthread_mutex_lock(&audit->lock);
    audit->listener = listener;
    audit->context = context;
    pthread_mutex_unlock(&audit->lock);
}

struct audit_totals audit_totals(struct audit *audit)
{
    pthread_mutex_lock(&audit->lock);
    struct audit_totals totals = audit->totals;
    pthread_mutex_unlock(&audit->lock);
    return totals;
}
