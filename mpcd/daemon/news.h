/* The daemon's side of proto/news.h. For the server's thread. */
#ifndef MPCD_DAEMON_NEWS_H
#define MPCD_DAEMON_NEWS_H

#include "mpcd/access/host.h"
#include "proto/news.h"

/* The members for a welcome: none before there is a table. `told` notes which they were. */
struct members news_for_welcome(struct host *host, uint64_t *told);

/* Sends the members, if they are others than the client was told. */
symphony_status news_tell(struct host *host, struct channel *channel, uint64_t *told);

/* What the ledger last gave. Reading it holds the ledger up, and any client may ask. Starts zeroed.
 */
struct archive {
    struct ledger_standing standing;
    struct buffer starts;
    int64_t stale_at;
};

/* Answers a greeting in ROLE_STARTS. */
symphony_status news_prove(struct host *host, struct archive *archive, struct channel *channel);

#endif
