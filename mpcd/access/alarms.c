#include "mpcd/access/alarms.h"

#include <stdio.h>
#include <string.h>

#include "mpcd/base/log.h"

/* How the store names a trio. An alarm of version 1 names none, and means the first. */
struct identities {
    uint8_t keys[PARTIES][PUBLIC_KEY_BYTES];
};

#define IDENTITIES_VALUE(identities) ((struct span){(identities).keys[0], sizeof(identities)})
#define COUNT_BY_TRIO "SELECT coalesce(members, ?1), count(*) FROM alarms GROUP BY 1"

static struct identities identities_of(const struct roster *roster, struct trio trio)
{
    const struct cluster *cluster = &roster_now(roster)->linked;
    struct identities identities;

    for (unsigned party = 0; party < PARTIES; party++)
        memcpy(identities.keys[party], cluster->members[trio.hosts[party]].public_key,
               PUBLIC_KEY_BYTES);
    return identities;
}

/* Those of the stored identities that are still members. */
static unsigned hosts_of(const struct roster *roster, struct span identities)
{
    const struct cluster *cluster = &roster_now(roster)->linked;
    unsigned hosts = 0;

    for (size_t at = 0; at + PUBLIC_KEY_BYTES <= identities.length; at += PUBLIC_KEY_BYTES)
        hosts |= host_bit(cluster_find(cluster, identities.bytes + at));
    return hosts & ALL_HOSTS;
}

static symphony_status note_count(void *context, const struct span *columns)
{
    struct alarms *alarms = context;
    unsigned hosts = hosts_of(alarms->roster, columns[0]);

    /* Inside the database's lock, so that an older count never replaces a newer one. */
    if (is_trio(hosts))
        alarms->stored[trio_number(trio_of(hosts))] = (unsigned)column_number(columns[1]);
    return SYMPHONY_OK;
}

void alarms_init(struct alarms *alarms, struct database *database, struct audit *audit,
                 const struct roster *roster)
{
    struct identities first = identities_of(roster, FIRST_TRIO);

    *alarms = (struct alarms){database, audit, roster};
    database_run(database, COUNT_BY_TRIO, VALUES(IDENTITIES_VALUE(first)), note_count, alarms);
}

void alarms_follow_roster(struct alarms *alarms, const struct lineup *before)
{
    FOR_EACH_TRIO (hosts, before->linked.hosts) {
        unsigned number = trio_number(trio_of(hosts));

        if (!lineups_share(before, roster_now(alarms->roster), hosts))
            alarms->stored[number] = alarms->unstored[number] = 0;
    }
}

/* The limit keeps a peer that goes on cheating from filling the disk. Each trio has its own, so
 * that the alarms of one cannot crowd out those that would name the cheater. */
static symphony_status store_alarm(struct alarms *alarms, struct trio trio, const char *cause)
{
    static const char insert[] = "INSERT INTO alarms (time, cause, members)"
                                 " SELECT strftime('%Y-%m-%dT%H:%M:%SZ'), CAST(?3 AS TEXT), ?2"
                                 " WHERE (SELECT count(*) FROM alarms WHERE coalesce(members, ?1) "
                                 "= ?2) < 100;" COUNT_BY_TRIO;
    struct identities first = identities_of(alarms->roster, FIRST_TRIO);
    struct identities members = identities_of(alarms->roster, trio);

    return database_run(
        alarms->database, insert,
        VALUES(IDENTITIES_VALUE(first), IDENTITIES_VALUE(members), span_of_text(cause)), note_count,
        alarms);
}

static bool has_one_trio(const struct alarms *alarms)
{
    return is_trio(roster_now(alarms->roster)->hosts);
}

void alarms_raise(struct alarms *alarms, struct trio trio)
{
    char cause[FAILURE_TEXT_BYTES], detail[MAX_AUDIT_DETAIL];

    snprintf(cause, sizeof cause, "%s", failure_text());
    snprintf(detail, sizeof detail, "%s", failure_text());
    if (has_one_trio(alarms))
        log_line("ALARM: %s", cause);
    else
        log_line("ALARM: among %s: %s", hosts_text(trio_hosts(trio)).text, cause);
    if (store_alarm(alarms, trio, cause) != SYMPHONY_OK) {
        log_line("cannot store the alarm: %s", failure_text());
        alarms->unstored[trio_number(trio)]++;
    }
    audit_write(alarms->audit,
                &(struct audit_record){.trio = trio_hosts(trio),
                                       .operation = "alarm",
                                       .count = alarms_of(alarms, trio),
                                       .detail = detail},
                1);
}

static unsigned count_at(struct alarms *alarms, unsigned number)
{
    return alarms->stored[number] + alarms->unstored[number];
}

unsigned alarms_of(struct alarms *alarms, struct trio trio)
{
    return count_at(alarms, trio_number(trio));
}

unsigned alarms_count(struct alarms *alarms)
{
    unsigned count = 0;

    for (unsigned number = 0; number < MAX_TRIOS; number++)
        count += count_at(alarms, number);
    return count;
}

uint64_t alarms_trios(struct alarms *alarms)
{
    uint64_t alarmed = 0;

    for (unsigned number = 0; number < MAX_TRIOS; number++)
        alarmed |= (uint64_t)(count_at(alarms, number) > 0) << number;
    return alarmed;
}

symphony_status alarms_allow_work(struct alarms *alarms, struct trio trio)
{
    static const char remedy[] =
        "its operator must find the cause and then run `mpcctl clear-alarms`";
    unsigned count = alarms_of(alarms, trio);

    if (count < ALARMS_TO_HALT)
        return SYMPHONY_OK;
    if (has_one_trio(alarms))
        return fail(SYMPHONY_E_CHEATED, "it has halted after %u failed checks; %s", count, remedy);
    return fail(SYMPHONY_E_CHEATED, "it has closed the trio of %s after %u failed checks; %s",
                hosts_text(trio_hosts(trio)).text, count, remedy);
}

struct listing {
    const struct alarms *alarms;
    alarm_visitor *visit;
    void *context;
};

static symphony_status visit_alarm(void *context, const struct span *columns)
{
    const struct listing *listing = context;
    char time[AUDIT_TIME_BYTES], cause[FAILURE_TEXT_BYTES];

    snprintf(time, sizeof time, "%.*s", (int)columns[0].length, (const char *)columns[0].bytes);
    snprintf(cause, sizeof cause, "%.*s", (int)columns[1].length, (const char *)columns[1].bytes);
    listing->visit(listing->context, time, hosts_of(listing->alarms->roster, columns[2]), cause);
    return SYMPHONY_OK;
}

symphony_status alarms_visit(struct alarms *alarms, alarm_visitor *visit, void *context)
{
    struct identities first = identities_of(alarms->roster, FIRST_TRIO);

    return database_run(
        alarms->database, "SELECT time, cause, coalesce(members, ?1) FROM alarms ORDER BY rowid",
        VALUES(IDENTITIES_VALUE(first)), visit_alarm, &(struct listing){alarms, visit, context});
}

static symphony_status forget_counts(void *context, const struct span *columns)
{
    struct alarms *alarms = context;

    (void)columns;
    for (unsigned number = 0; number < MAX_TRIOS; number++)
        alarms->stored[number] = 0;
    return SYMPHONY_OK;
}

symphony_status alarms_clear(struct alarms *alarms)
{
    for (unsigned number = 0; number < MAX_TRIOS; number++)
        alarms->unstored[number] = 0;
    return database_run(alarms->database, "DELETE FROM alarms; SELECT 0", NULL, forget_counts,
                        alarms);
}
