/* Rule 12: each failed check is stored, and after three the daemon refuses work. */
#ifndef MPCD_ACCESS_ALARMS_H
#define MPCD_ACCESS_ALARMS_H

#include <stdatomic.h>
#include <stdio.h>

#include "mpcd/access/audit.h"
#include "mpcd/store/database.h"

#define ALARMS_TO_HALT 3

struct alarms {
    struct database *database;
    struct audit *audit;
    atomic_uint stored;
    atomic_uint unstored; /* those that the disk refused count too, while the daemon runs */
};

void alarms_init(struct alarms *alarms, struct database *database, struct audit *audit);

/* Stores and logs an alarm whose cause is failure_text(). */
void alarms_raise(struct alarms *alarms);

unsigned alarms_count(struct alarms *alarms);

/* SYMPHONY_E_CHEATED if the daemon has halted. */
symphony_status alarms_allow_work(struct alarms *alarms);

symphony_status alarms_print(struct alarms *alarms, FILE *out);
symphony_status alarms_clear(struct alarms *alarms);

#endif
