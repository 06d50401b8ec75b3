/* Rule 12: each failed check is stored with its trio, and three close that trio at this host. */
#ifndef MPCD_ACCESS_ALARMS_H
#define MPCD_ACCESS_ALARMS_H

#include <stdatomic.h>

#include "mpcd/access/audit.h"
#include "mpcd/base/roster.h"
#include "mpcd/store/database.h"

#define ALARMS_TO_HALT 3

struct alarms {
    struct database *database;
    struct audit *audit;
    const struct roster *roster;

    /* By trio_number(). Those that the disk refused count too, while the daemon runs. */
    atomic_uint stored[MAX_TRIOS], unstored[MAX_TRIOS];
};

/* An alarm names identities, so it does not count against a host that has taken another's number.
 */
void alarms_init(struct alarms *alarms, struct database *database, struct audit *audit,
                 const struct roster *roster);

/* For when the roster has changed from `before`. */
void alarms_follow_roster(struct alarms *alarms, const struct lineup *before);

/* Stores and logs an alarm whose cause is failure_text(). */
void alarms_raise(struct alarms *alarms, struct trio trio);

unsigned alarms_of(struct alarms *alarms, struct trio trio);
unsigned alarms_count(struct alarms *alarms);

/* The trios that have any, for blame_hear(). */
uint64_t alarms_trios(struct alarms *alarms);

/* SYMPHONY_E_CHEATED if this host has closed the trio. */
symphony_status alarms_allow_work(struct alarms *alarms, struct trio trio);

/* Visits the stored alarms, oldest first. `hosts` are those of the trio that are still members. */
typedef void alarm_visitor(void *context, const char *time, unsigned hosts, const char *cause);
symphony_status alarms_visit(struct alarms *alarms, alarm_visitor *visit, void *context);

symphony_status alarms_clear(struct alarms *alarms);

#endif
