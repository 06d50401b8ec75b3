/*
 * One run of the simulation: what clients have asked and been told. clients.c adds to it, and
 * invariants.c holds every honest host to it.
 *
 * The table has a few *logs*, rows to which each change appends its number, and a few *names*, rows
 * that are created with a change's number and deleted.
 */
#ifndef TESTS_LEDGER_STORY_H
#define TESTS_LEDGER_STORY_H

#include "tests/ledger/lane.h"

#define LOGS 3
#define NAMES 5
#define STILL_ROWS 16 /* more rows, which a migration brings and only refreshes touch */
#define STORY_ROWS (LOGS + NAMES + STILL_ROWS)
#define MOST_DEEDS 250
#define MOST_DRAWN 64

/* A point on the one line of tables. A refounding goes on with the next term. */
struct position {
    uint64_t term, height;
};

/* One signed entry. Its number is its tag, and its byte in the rows. */
struct deed {
    struct change change;
    enum { DEED_APPEND, DEED_CREATE, DEED_DELETE, DEED_OTHER } kind;
    unsigned row;
    size_t request; /* the number of the first deed for that request */
    size_t deleted; /* the deed whose name it deletes */
    bool applied, failed;
    struct position told_at; /* of the first honest host to give that verdict */
};

extern struct story {
    unsigned cheater;       /* or NOBODY */
    unsigned unlucky;       /* the one host whose disk may be lost, or NOBODY */
    unsigned damaged;       /* the one whose rows may be damaged, or NOBODY */
    unsigned first_cheater; /* the same, even once operators have taken it out */
    unsigned forgetful;     /* may be restored beside a cheater, yet is held to every invariant */
    size_t member_changes;
    size_t deed_count, drawn_count;
    struct deed deeds[MOST_DEEDS];
    struct drawn drawn[MOST_DRAWN];
} story;

static inline unsigned honest_hosts(void)
{
    return world.hosts & ~host_bit(story.cheater);
}

void story_begin(void);

/* Some trio signs some entry, if its honest hosts agree. It may be a request again, or a refresh.
 */
void clients_act(void);

/* An honest trio appends to a log, or makes the first generation. NULL if none can. */
struct deed *clients_append(void);

/* An honest trio masks all rows under the newest generation. */
struct deed *clients_mask_anew(void);

/* Any trio takes the next step of the refresh that is due after a change of members. */
void clients_renew(void);

/* If all is well and no change of members is in progress, they choose one. */
void operators_begin(void);
void operators_decide(bool refounds);

/* Each gives its consent with this chance. True while the change is in progress. */
bool operators_act(unsigned percent);

void invariants_begin(void);
void invariants_forget(unsigned host); /* it is another machine now */
void invariants_restored(unsigned host);
void invariants_sent(unsigned from, unsigned to, struct span message);
void invariants_decided(unsigned host, uint64_t tag, const struct ledger_verdict *verdict);
void invariants_noticed(unsigned host, enum ledger_event event, unsigned about);

/* All that can be seen on this host's disk and in its keyring. */
void invariants_check(unsigned host);

/* The cheater runs a real ledger. These change what that sends, and send more with its key. */
void cheater_begin(void);
bool cheater_alters(struct buffer *message);
void cheater_overhears(struct span message);
void cheater_acts(void);

/* One step of the attempts at a migration. A new attempt begins with this chance in a hundred. */
void migrator_begin(void);
void migrator_acts(unsigned eagerness);

#endif
