/*
 * A ledger's state, for the files that make it up. Messages only leave facts here. ledger_run()
 * then lets each file act on what it finds, so the order in which facts came does not matter.
 */
#ifndef MPCD_LEDGER_STATE_H
#define MPCD_LEDGER_STATE_H

#include "mpcd/ledger/block.h"
#include "mpcd/ledger/catch_up.h"
#include "mpcd/ledger/chain.h"
#include "mpcd/ledger/damage.h"
#include "mpcd/ledger/etcd.h"
#include "mpcd/ledger/fetch.h"
#include "mpcd/ledger/gossip.h"
#include "mpcd/ledger/keeper.h"
#include "mpcd/ledger/lend.h"
#include "mpcd/ledger/migration.h"
#include "mpcd/ledger/notes.h"
#include "mpcd/ledger/recovery.h"
#include "mpcd/ledger/seeds.h"
#include "mpcd/ledger/term.h"
#include "mpcd/ledger/waits.h"
#include "proto/codec.h"

#define TICK_MS 250       /* after which something that was asked for is asked for again */
#define SLOW_TICK_MS 5000 /* the same, when nothing is in progress */
#define PATIENCE_MS 2000  /* a peer that takes longer to answer counts as away */

enum ledger_message {
    LEDGER_NEWS,
    LEDGER_OFFER,
    LEDGER_WANT_BLOCK,
    LEDGER_BLOCK,
    LEDGER_WANT_PARTS,
    LEDGER_PARTS,
    LEDGER_WANT_SEEDS,
    LEDGER_SEEDS,
    LEDGER_WANT_START,
    LEDGER_START,
    LEDGER_MESSAGES
};

struct ledger {
    struct ledger_settings settings;
    struct ledger_disk disk;
    struct ledger_owner owner;
    struct members roster;
    unsigned self, others;      /* of the roster */
    bool configured_refounding; /* the configuration replaces one host of three */
    struct ledger_time now;
    int64_t wake_at;

    struct pledges pledges; /* as on the disk, but for signatures that were gathered since */
    struct head head;
    bool has_head;     /* false if it is not founded, or the head is damaged */
    bool nonce_is_new; /* and not on the disk yet */
    bool disk_failed, was_serving;
    int64_t disk_retry_at, gap_ask_at;
    bool refounding_lacks_seeds;

    struct peer peers[MAX_HOSTS];
    struct vetted_entries vetted;
    struct chain chain;
    struct keeper keeper;
    struct etcd etcd;
    struct waits waits;
    struct notes notes;
    struct recovery recovery;
    struct term term;
    struct catch_up catch_up;
    struct fetch fetch;
    struct lender lender;
    struct damage damage;
    struct seeds seeds;
    struct migration migration;
    struct buffer message;
};

static inline const struct start *present_start(const struct ledger *ledger)
{
    return &ledger->pledges.table.start;
}

static inline const struct checkpoint *present_table(const struct ledger *ledger)
{
    return &ledger->pledges.table.at;
}

static inline const struct members *present_members(const struct ledger *ledger)
{
    return &present_start(ledger)->charter.members;
}

static inline unsigned present_quorum(const struct ledger *ledger)
{
    return hosts_quorum(present_members(ledger)->hosts);
}

/* True if the table lists this host with the identity that its link has proven. */
bool is_member(const struct ledger *ledger, unsigned host);

/* True if its operator wants a new chain, with the roster's members. */
bool is_refounding(const struct ledger *ledger);

/* True if the operators of all other hosts have agreed to go on without this one. */
bool is_dismissed(const struct ledger *ledger);

/* True if this host has a table, is not leaving it for a new chain, and is not recovering. */
bool is_in_office(const struct ledger *ledger);

/* True if it is in office, and has signed no start for a later term. */
bool is_in_term(const struct ledger *ledger);

bool may_serve(const struct ledger *ledger);

/* True if that time has come. If not, ledger_run() will ask to be called then. */
bool is_due(struct ledger *ledger, int64_t at);

/* Has it ask to be called after that delay, and returns the time. */
int64_t wake_in(struct ledger *ledger, int delay_ms);

/* The next of these hosts after `last`, round and round. There must be one. */
unsigned next_in_turn(unsigned hosts, unsigned last);

void notify(const struct ledger *ledger, enum ledger_event event, unsigned host);

/* One message is built at a time. It goes to those of the hosts that are linked. */
struct buffer *message_begin(struct ledger *ledger, enum ledger_message type);
void message_post(struct ledger *ledger, unsigned hosts);

/* A transaction is committed if `status` is success. The pledges in memory change only then. */
void writing_begin(struct ledger *ledger);
symphony_status writing_end(struct ledger *ledger, symphony_status status);
symphony_status writing_end_with(struct ledger *ledger, symphony_status status,
                                 const struct pledges *pledges);

/* A transaction with nothing else in it. */
symphony_status pledge(struct ledger *ledger, const struct pledges *pledges);

#endif
