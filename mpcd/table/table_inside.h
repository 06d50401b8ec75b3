/* The inside of a table: what the files behind table.h share. */
#ifndef MPCD_TABLE_TABLE_INSIDE_H
#define MPCD_TABLE_TABLE_INSIDE_H

#include <pthread.h>

#include "mpcd/store/shelves.h"
#include "mpcd/table/transport.h"

#define MAX_SUSPICIONS 16

/* A thread that waits for a verdict. It is on that thread's stack. */
struct waiter {
    struct waiter *next;
    uint64_t tag;
    struct fate *fate;
    bool decided;
};

/* What other threads may know of the ledger without entering it. Its lock is only ever held for a
 * copy, and is taken after the ledger's. */
struct view {
    pthread_mutex_t lock;
    pthread_cond_t decided; /* a waiter has its verdict */
    struct ledger_status status;
    struct ledger_keyring keyring;
    struct waiter *waiters;

    /* For the ledger, from store_suspect(). */
    uint8_t suspects[MAX_SUSPICIONS][LEDGER_KEY_BYTES];
    size_t suspect_count;
    atomic_bool suspects_all;
};

struct table {
    const struct config *config;
    struct store *store;
    struct signer signer;
    struct roster roster;
    struct table_transport transport;
    struct view view;
    atomic_uint reachable;
    _Atomic uint64_t generations, repairs, tags, access_changes;

    pthread_mutex_t lock; /* over the rest. It is held while the ledger writes. */
    pthread_cond_t errand_due;
    struct ledger *ledger;
    struct shelves shelves;
    struct cluster introduced;
    int64_t due; /* when the transport will next call table_run() */
    int64_t scrub_began, next_scrub;
    uint8_t newest[DIGEST_BYTES];
    uint64_t logged_term, rows_before_repair;
};

struct ledger_time table_now(const struct table *table);

/* For whoever has the ledger. Each brings a part of the view up to date. */
void view_take_status(struct table *table);
void view_take_keyring(struct table *table);

/* Likewise the roster. Addresses are sought if the members have changed, or with `seeks_anew`. */
void peers_follow(struct table *table, const struct ledger_standing *standing, bool seeks_anew);

/* The `decided` and the `notice` of a ledger_owner, whose context is the table. */
void waiter_decided(void *context, uint64_t tag, const struct ledger_verdict *verdict);
void table_notice(void *context, enum ledger_event event, unsigned host);

#endif
