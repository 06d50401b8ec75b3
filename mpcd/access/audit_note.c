#include "mpcd/access/audit_note.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "mpcd/base/log.h"
#include "proto/object.h"
#include "proto/text.h"

#define NOTE_VERSION 1
#define MAX_NOTE_BYTES 4096

/* The name does not begin as the log's does, so that `mv audit.log*` leaves a note where it is. */
#define NAME_START "pending-%s-"
#define NAME_END ".note"

static void put_cut(struct buffer *out, const char *text, size_t most)
{
    put_blob(out,
             (struct span){(const uint8_t *)(text ? text : ""), text ? strnlen(text, most) : 0});
}

void put_audit_note(struct buffer *out, const struct audit_note *note)
{
    put_u8(out, NOTE_VERSION);
    put_text(out, audit_time_now().text);
    put_cut(out, note->operation, SYMPHONY_MAX_NAME);
    put_cut(out, note->client, SYMPHONY_MAX_NAME);
    put_blob(out, (struct span){note->public_key, note->public_key ? PUBLIC_KEY_BYTES : 0});
    put_cut(out, note->detail, MAX_AUDIT_DETAIL);
}

symphony_status audit_note_path(const char *log, char path[PATH_MAX])
{
    char name[PATH_MAX];
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(name, sizeof name, NAME_START "%012ld.%09ld-%d" NAME_END, basename(log), now.tv_sec,
             now.tv_nsec, getpid());
    return path_beside(log, name, path);
}

static symphony_status write_line(struct audit *audit, struct span note)
{
    char time[AUDIT_TIME_BYTES], operation[NAME_BYTES], client[NAME_BYTES];
    char detail[MAX_AUDIT_DETAIL + 1] = "";
    struct reader reader = reader_of(note);
    uint8_t version = get_u8(&reader);

    get_text(&reader, time, sizeof time);
    get_text(&reader, operation, sizeof operation);
    get_text(&reader, client, sizeof client);
    struct span key = get_blob(&reader);
    get_blob_into(&reader, detail, MAX_AUDIT_DETAIL);

    struct audit_record record = {.client = client,
                                  .public_key = key.length == PUBLIC_KEY_BYTES ? key.bytes : NULL,
                                  .operation = operation,
                                  .count = 1,
                                  .done = time,
                                  .detail = detail};
    if (version != NOTE_VERSION || !reader_done(&reader))
        record = (struct audit_record){.operation = "damaged-note", .count = 1};
    return audit_write(audit, &record, 1);
}

static symphony_status take_note(struct audit *audit, const char *log, const char *name)
{
    struct buffer note = {0};
    char path[PATH_MAX];

    TRY(path_beside(log, name, path));
    symphony_status status = read_file(path, MAX_NOTE_BYTES, &note);
    if (status == SYMPHONY_OK)
        status = write_line(audit, buffer_span(&note));
    buffer_free(&note);
    TRY(status);
    TRY(audit_sync(audit));
    return unlink(path) == 0
               ? SYMPHONY_OK
               : fail(SYMPHONY_E_SYSTEM, "cannot remove %s: %s", path, strerror(errno));
}

static bool is_note_for(const char *log, const char *name)
{
    char start[PATH_MAX];
    size_t length = (size_t)snprintf(start, sizeof start, NAME_START, basename(log));

    return strncmp(name, start, length) == 0 && strrchr(name, '.') &&
           strcmp(strrchr(name, '.'), NAME_END) == 0;
}

static symphony_status take_all(struct audit *audit, const char *log)
{
    symphony_status status = SYMPHONY_OK;
    struct dirent **entries = NULL;
    char folder[PATH_MAX];

    TRY(path_beside(log, ".", folder));
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        return fail(SYMPHONY_E_SYSTEM, "cannot read %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        if (status == SYMPHONY_OK && is_note_for(log, entries[i]->d_name))
            status = take_note(audit, log, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

symphony_status audit_take_notes(struct audit *audit, const char *log)
{
    static pthread_mutex_t taking = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&taking);
    symphony_status status = take_all(audit, log);
    pthread_mutex_unlock(&taking);
    if (status != SYMPHONY_OK)
        log_line("a note of mpcctl waits for the audit log: %s", failure_text());
    return status;
}
