#include "mpcd/access/alarms.h"

#include "mpcd/base/log.h"

static symphony_status note_count(void *context, const struct span *columns)
{
    struct alarms *alarms = context;

    /* Inside the database's lock, so that an older count never replaces a newer one. */
    alarms->stored = (unsigned)column_number(columns[0]);
    return SYMPHONY_OK;
}

void alarms_init(struct alarms *alarms, struct database *database, struct audit *audit)
{
    *alarms = (struct alarms){database, audit};
    database_run(alarms->database, "SELECT count(*) FROM alarms", NULL, note_count, alarms);
}

void alarms_raise(struct alarms *alarms)
{
    /* The limit keeps a peer that goes on cheating from filling the disk. */
    static const char insert[] = "INSERT INTO alarms SELECT strftime('%Y-%m-%dT%H:%M:%SZ'),"
                                 " CAST(?1 AS TEXT) WHERE (SELECT count(*) FROM alarms) < 100;"
                                 "SELECT count(*) FROM alarms";
    char cause[MAX_AUDIT_DETAIL];

    snprintf(cause, sizeof cause, "%s", failure_text());
    log_line("ALARM: %s", failure_text());
    if (database_run(alarms->database, insert, VALUES(span_of_text(failure_text())), note_count,
                     alarms) != SYMPHONY_OK) {
        log_line("cannot store the alarm: %s", failure_text());
        alarms->unstored++;
    }
    audit_write(alarms->audit,
                &(struct audit_record){
                    .operation = "alarm", .count = alarms_count(alarms), .detail = cause},
                1);
}

unsigned alarms_count(struct alarms *alarms)
{
    return alarms->stored + alarms->unstored;
}

symphony_status alarms_allow_work(struct alarms *alarms)
{
    if (alarms_count(alarms) < ALARMS_TO_HALT)
        return SYMPHONY_OK;
    return fail(SYMPHONY_E_CHEATED,
                "it has halted after %u failed checks; its operator must find the cause and then "
                "run `mpcctl clear-alarms`",
                alarms_count(alarms));
}

static symphony_status print_alarm(void *context, const struct span *columns)
{
    fprintf(context, "%.*s\n", (int)columns->length, (const char *)columns->bytes);
    return SYMPHONY_OK;
}

symphony_status alarms_print(struct alarms *alarms, FILE *out)
{
    return database_run(alarms->database, "SELECT time || ' ' || cause FROM alarms ORDER BY rowid",
                        NULL, print_alarm, out);
}

symphony_status alarms_clear(struct alarms *alarms)
{
    alarms->unstored = 0;
    return database_run(alarms->database, "DELETE FROM alarms; SELECT 0", NULL, note_count, alarms);
}
