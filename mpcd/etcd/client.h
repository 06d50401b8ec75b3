/* A client of one etcd. It logs in when it must, and passes over members that fail. For one thread.
 */
#ifndef MPCD_ETCD_CLIENT_H
#define MPCD_ETCD_CLIENT_H

#include "mpcd/etcd/access.h"
#include "mpcd/ledger/errand.h"

struct etcd_client;

/* Takes an access as put_etcd_access() wrote it, and talks to nobody. */
symphony_status etcd_open(struct span access, struct etcd_client **client);
void etcd_close(struct etcd_client *client);

/* Asks each member once at most. What the answer points to lasts until the next call, and as long
 * as the errand. */
void etcd_run(struct etcd_client *client, const struct ledger_errand *errand,
              struct ledger_answer *answer);

struct etcd_survey {
    uint8_t place[DIGEST_BYTES];
    char absent[FAILURE_TEXT_BYTES]; /* what is wrong with a member that is down, or "" */
};

/* Sees that the members are of one etcd, and would take this host's largest block. Some may be
 * down. It changes nothing, and takes ETCD_SURVEY_MS at most. */
#define ETCD_SURVEY_MS 30000
symphony_status etcd_survey(struct etcd_client *client, struct etcd_survey *survey);

#endif
