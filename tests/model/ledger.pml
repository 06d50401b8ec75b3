/*
 * A model of the ledger, for the model checker spin. tests/system/test_model.py runs it.
 *
 * Four hosts keep one table, which changes by a chain of blocks. A host signs the block that the
 * sequencer shows it, and applies a block that a quorum, three hosts, has signed. A term fixes the
 * members and the sequencer. It begins with a start, which names the table to go on from, and
 * which a quorum signs too. spin tries every order of these steps, and checks after each:
 *
 *   no_fork        There is one table for a term and height, and one start for a term.
 *   nothing_lost   Each acknowledged table goes on from those that were acknowledged before.
 *   nothing_stale  Every trio has an honest host that holds all acknowledged changes. A trio
 *                  serves only what all three hold alike, so no request sees an older state.
 *
 * The model is small because it leaves things out, in the attacker's favour:
 *
 * - There are no messages. What a host has signed or said stays true for good, and any host may
 *   act on it at any later time, or never. That covers delay, loss, replay and hosts that are down.
 * - The cheater has no state. It has signed and said everything, so it counts in every quorum.
 * - The sequencer has no state. It shows any host any block.
 * - There are no consents or timers. A host may sign a start for any later term at any time.
 *
 * A table is the list of its blocks. Applying is deterministic, so equal lists give equal rows.
 * What a block does to the rows (unique names, one outcome for a request) is not modelled.
 *
 * To read the run that breaks an invariant without some rule, copy this file to an empty folder:
 *
 *   spin -DUNSORTED -DFORGETS_BLOCK -run -i ledger.pml
 *   spin -DUNSORTED -DFORGETS_BLOCK -t ledger.pml
 */

/* ---- Sizes ---- */

#ifndef TERMS
#define TERMS 3
#endif
#ifndef HEIGHTS
#define HEIGHTS 2 /* 1 or 2 */
#endif
#ifndef QUORUM
#define QUORUM 3
#endif
#ifndef REPLACE
#define REPLACE 0 /* 1: a start may put the host NEW in the place of OLD, which keeps running. */
#endif

/* ---- Faults. Each takes one rule away, and spin must then find a violation. ---- */

#ifndef STARTS_FROM_OLDER
#define STARTS_FROM_OLDER 0 /* A host signs a start whose table is older than its own. */
#endif
#ifndef REPORTS_AFTER_START
#define REPORTS_AFTER_START 0 /* It reports a table that it took after signing a later start. */
#endif
#ifndef FORGETS_BLOCK
#define FORGETS_BLOCK 0 /* A restart loses that it signed a block. */
#endif
#ifndef FORGETS_START
#define FORGETS_START 0 /* A restart loses that it signed a start. */
#endif
#ifndef ACKNOWLEDGES_ALONE
#define ACKNOWLEDGES_ALONE 0 /* It acknowledges what it has applied, and waits for nobody. */
#endif
#ifndef ACKNOWLEDGES_ACROSS_TERMS
#define ACKNOWLEDGES_ACROSS_TERMS 0 /* It counts a host that holds the change in another term. */
#endif
#ifndef COUNTS_OLD_HOST
#define COUNTS_OLD_HOST 0 /* The signature of OLD counts for a start that leaves it out. */
#endif
#ifndef KEEPS_OLD_HOST
#define KEEPS_OLD_HOST 0 /* A host works with OLD until it sees that start complete. */
#endif

/*
 * Not a fault. A model that does nothing keeps every invariant, so this makes spin report a run in
 * which every term begins, and a block that was signed in the last term is acknowledged.
 */
#ifndef SHOW_PROGRESS
#define SHOW_PROGRESS 0
#endif

/* ---- Tables ----
 *
 * Two different blocks are enough for a fork, so the lists of blocks, or chains, form a binary
 * tree. The empty chain is 1, and the chains that go on from c are 2c and 2c + 1. A table is a
 * term, counted from 0, and a chain, in one number. A set of tables is an int with a bit for each.
 */

#define EMPTY 1
#define CHAINS (2 << HEIGHTS)
#define HEIGHT(chain) ((chain) >= 4 -> 2 : (chain) / 2)
#define CUT(chain, height) ((chain) >> (HEIGHT(chain) - (height)))
#define EXTENDS(chain, base) ((chain) == (base) || (chain) / 2 == (base) || (chain) / 4 == (base))

#define NO_TABLE 0
#define TABLE(term, chain) ((term) * CHAINS + (chain))
#define TERM(table) ((table) / CHAINS)
#define CHAIN(table) ((table) % CHAINS)
#define AGE(table) (TERM(table) * (HEIGHTS + 1) + HEIGHT(CHAIN(table))) /* Greater is newer. */

#define HAS(set, n) (((set) >> (n)) & 1)
#define ADD(set, n) set = set | (1 << (n))
#define DROP(set, n) set = set & ~(1 << (n))

#if TERMS * CHAINS > 31
#error "A set of tables does not fit an int: lower TERMS or HEIGHTS."
#endif

/* ---- The honest hosts: 0, 1, OLD, and with REPLACE also NEW ---- */

#define OLD 2
#define NEW 3
#define HOSTS (3 + REPLACE)
#define MEMBER(host, replaced) ((host) != ((replaced) -> OLD : NEW))
#define IS_QUORUM(honest) ((honest) + 1 >= QUORUM)

#define START(term, replaced) (((term) - 1) * (1 + REPLACE) + (replaced))
#define STARTS START(TERMS, 0)

typedef Host {
    /* What it stores. */
    byte table;
    byte promised;    /* The latest term that it is in, or has signed a start for. */
    bool signed_next; /* It has signed a block that follows its table. */
    bool old_is_gone; /* It has signed or entered a start that leaves OLD out. */

    /* What it has sent. A signature is dropped from here once a quorum makes it needless. */
    int blocks;          /* The tables that its signed blocks lead to. */
    int starts[STARTS];  /* For each term and members, the tables that its signed starts name. */
    byte reached[TERMS]; /* The greatest height that it has reported in each term. */
}

Host host[HOSTS];

int proven;           /* The tables that a quorum has signed, by a block or by a start. */
byte begun;           /* The set of terms whose start is complete. */
bool replaced[TERMS]; /* In this term NEW is a member, and OLD is not. */
byte offered;         /* The set of chains for which anyone has signed a block. */
byte acknowledged;    /* The longest chain that a client was told of. */
bool restarted;

/* The choices of one step. They are zero between steps. */
byte who, which, new_term;
bool new_members;

/* Scratch values, which are no part of the state. */
hidden byte i, j, k, count, chain;
hidden byte no_fork, nothing_lost, nothing_stale, no_progress;
hidden int spare;

#define ME host[who]
#define MY_TERM TERM(ME.table)
#define MY_CHAIN CHAIN(ME.table)

/* ---- The invariants ---- */

inline prove(table) {
    no_fork = true;
    for (i : 1 .. CHAINS - 1) {
        j = TABLE(TERM(table), i);
        no_fork = no_fork && !(HAS(proven, j) && j != table && AGE(j) == AGE(table))
    }
    assert(no_fork);
    ADD(proven, table)
}

inline tell_client() {
    nothing_lost = EXTENDS(chain, acknowledged) || EXTENDS(acknowledged, chain);
    assert(nothing_lost);
    no_progress = !(SHOW_PROGRESS && begun == (1 << TERMS) - 1 && MY_TERM == TERMS - 1 &&
                    replaced[MY_TERM] == REPLACE && HEIGHT(chain) == HEIGHTS &&
                    HAS(proven, TABLE(MY_TERM, chain / 2)));
    assert(no_progress);
    acknowledged = (chain > acknowledged -> chain : acknowledged)
}

#define STALE(h) (host[h].table != NO_TABLE && !EXTENDS(CHAIN(host[h].table), acknowledged))
#define SHUNS(h, other) ((other) == OLD && ((h) == NEW || host[h].old_is_gone))

/* The worst trio is two stale hosts and the cheater. OLD is not trusted to know that it is out. */
inline check_trios() {
    for (i : 1 .. HOSTS - 1) {
        for (j : 0 .. i - 1) {
            nothing_stale = !(STALE(i) && STALE(j)) || SHUNS(i, j) || SHUNS(j, i);
            assert(nothing_stale)
        }
    }
}

/* ---- Signing a block: one for a term and height, and none after a later start ---- */

#define MAY_SIGN_BLOCK                                                                             \
    (ME.table != NO_TABLE && MY_TERM == ME.promised && !ME.signed_next &&                          \
     HEIGHT(MY_CHAIN) < HEIGHTS)

inline sign_block() {
    printf("host %d signs chain %d in term %d\n", who, CHAIN(which), TERM(which));
    ME.signed_next = true;
    ADD(offered, CHAIN(which));
    ADD(ME.blocks, which);
    count = 0;
    for (i : 0 .. HOSTS - 1) {
        count = count + HAS(host[i].blocks, which)
    }
    if
    :: IS_QUORUM(count) || HAS(proven, which) ->
        prove(which);
        for (i : 0 .. HOSTS - 1) {
            DROP(host[i].blocks, which)
        }
    :: else
    fi
}

/* ---- Signing a start ----
 *
 * The signers are the members in the term of the table that the start names. A host that the start
 * leaves out does not count, so a replacement needs all three who stay.
 */

#define MAY_START(h, t, term, replaces)                                                            \
    (host[h].promised < (term) && TERM(t) < (term) &&                                              \
     (AGE(t) >= AGE(host[h].table) || STARTS_FROM_OLDER) && MEMBER(h, replaced[TERM(t)]) &&        \
     (MEMBER(h, replaces) || COUNTS_OLD_HOST) &&                                                   \
     ((replaces) || !(host[h].old_is_gone || replaced[TERM(t)])))

#define MAY_SIGN_START (ME.table != NO_TABLE && MAY_START(who, which, new_term, new_members))

#define THIS_START starts[START(new_term, new_members)]

inline sign_start() {
    printf("host %d signs a start of term %d from chain %d of term %d, replaced=%d\n", who,
           new_term, CHAIN(which), TERM(which), new_members);
    ME.promised = new_term;
    ME.signed_next = false;
    ME.old_is_gone = ME.old_is_gone || (new_members && !KEEPS_OLD_HOST);
    ADD(ME.THIS_START, which);
    count = 0;
    for (i : 0 .. HOSTS - 1) {
        count = count + HAS(host[i].THIS_START, which)
    }
    if
    :: IS_QUORUM(count) ->
        no_fork = !HAS(begun, new_term);
        assert(no_fork);
        ADD(begun, new_term);
        replaced[new_term] = new_members;
        k = TABLE(new_term, CHAIN(which));
        prove(k);
        for (i : 0 .. HOSTS - 1) {
            DROP(host[i].THIS_START, which)
        }
    :: else
    fi
}

/* ---- Taking a table ----
 *
 * Applying a block, switching to a complete start, catching up and joining are all this one step:
 * a host moves on to a newer table that a quorum has signed. It stores it, and then reports it.
 * A host that has signed a start for a later term still catches up, or it could never agree with
 * the others on the next start. But it reports nothing, since that start may undo the table.
 */

#define MAY_TAKE(h, t) (MEMBER(h, replaced[TERM(t)]) && AGE(t) > AGE(host[h].table))
#define MAY_REPORT(h, term) ((term) >= host[h].promised || REPORTS_AFTER_START)

inline take_table() {
    printf("host %d takes chain %d of term %d\n", who, CHAIN(which), TERM(which));
    ME.table = which;
    ME.promised = (MY_TERM > ME.promised -> MY_TERM : ME.promised);
    ME.signed_next = false;
    ME.old_is_gone = ME.old_is_gone || replaced[MY_TERM];
    if
    :: MAY_REPORT(who, MY_TERM) ->
        ME.reached[MY_TERM] = HEIGHT(MY_CHAIN);
        acknowledge()
    :: else
    fi
}

/* ---- Acknowledging: a quorum has reported this height in this host's term ----
 *
 * An earlier reply only makes the invariants harder to keep. So the host whose report completes
 * the quorum replies at once.
 */

#define VOUCHES(h, height)                                                                         \
    (host[h].reached[MY_TERM] >= (height) ||                                                       \
     (ACKNOWLEDGES_ACROSS_TERMS && EXTENDS(CHAIN(host[h].table), chain)))

inline acknowledge() {
    for (k : 1 .. HEIGHT(MY_CHAIN)) {
        chain = CUT(MY_CHAIN, k);
        count = 0;
        for (i : 0 .. HOSTS - 1) {
            count = count + VOUCHES(i, k)
        }
        if
        :: IS_QUORUM(count) || ACKNOWLEDGES_ALONE ->
            printf("host %d acknowledges chain %d\n", who, chain);
            tell_client()
        :: else
        fi
    }
}

/* ---- Restarting ----
 *
 * A host stores what it signs before it sends the signature. So a restart changes nothing that the
 * model holds, and any number of them is covered. A forgetful host restarts once.
 */

inline restart() {
    printf("host %d restarts\n", who);
    ME.signed_next = ME.signed_next && !FORGETS_BLOCK;
    ME.promised = (FORGETS_START -> MY_TERM : ME.promised);
    restarted = FORGETS_BLOCK || FORGETS_START
}

/* ---- Dropping what can no longer matter ----
 *
 * No part of the protocol: this merges states that have the same future. Hosts only move forward,
 * so a signature or a report to which no host can add its own will never be part of a quorum. Nor
 * does a signed table matter that no host is at, can take, or can name in a start.
 */

#define MAY_YET_SIGN(h, t)                                                                         \
    (MAY_TAKE(h, t) && host[h].promised <= TERM(t) &&                                              \
     !(host[h].signed_next && AGE(host[h].table) + 1 == AGE(t)))
#define MAY_YET_REPORT(h, term) (MAY_REPORT(h, term) && MAY_TAKE(h, TABLE(term, CHAINS - 1)))
#define MAY_YET_NAME(h, t)                                                                         \
    (MAY_START(h, t, TERMS - 1, false) || (REPLACE && MAY_START(h, t, TERMS - 1, true)))
/* For the start with the index j, which undoes START(). */
#define MAY_YET_JOIN_IN(h, t) MAY_START(h, t, j / (1 + REPLACE) + 1, j % (1 + REPLACE))
#define IS_AT(h, t) (host[h].table == (t))

#define ANY(f, a) (f(0, a) || f(1, a) || f(2, a) || (REPLACE && f(HOSTS - 1, a)))

/* Keeps those tables k of a set for which the condition holds. */
inline keep(set, condition) {
    k = 0;
    do
    :: set >> k == 0 -> break
    :: else ->
        if
        :: HAS(set, k) && !(condition) -> DROP(set, k)
        :: else
        fi;
        k++
    od
}

inline drop_the_past() {
    keep(proven, ANY(IS_AT, k) || ANY(MAY_TAKE, k) || ANY(MAY_YET_NAME, k));
    for (i : 0 .. HOSTS - 1) {
        keep(host[i].blocks, ANY(MAY_YET_SIGN, k));
        for (j : 0 .. STARTS - 1) {
            keep(host[i].starts[j], ANY(MAY_YET_JOIN_IN, k))
        }
        for (j : 0 .. TERMS - 1) {
            k = host[i].reached[j];
            host[i].reached[j] = (k > 0 && ANY(MAY_YET_REPORT, j) -> k : 0)
        }
    }
}

/* ---- Symmetry ----
 *
 * Hosts in the same role differ only in their numbers, so they are sorted after each step, and
 * spin meets one state in place of up to six. Any order is sound. A trace is easier to read with
 * -DUNSORTED, where hosts keep their numbers.
 */

#define SWAP(field)                                                                                \
    spare = host[i].field; host[i].field = host[i + 1].field; host[i + 1].field = spare
#define COMPARE(field) spare = (spare != 0 -> spare : host[i].field - host[i + 1].field)

inline order_pair(first) {
    i = first;
    spare = 0;
    COMPARE(table); COMPARE(promised); COMPARE(signed_next); COMPARE(old_is_gone); COMPARE(blocks);
    for (j : 0 .. STARTS - 1) { COMPARE(starts[j]) }
    for (j : 0 .. TERMS - 1) { COMPARE(reached[j]) }
    if
    :: spare > 0 ->
        SWAP(table); SWAP(promised); SWAP(signed_next); SWAP(old_is_gone); SWAP(blocks);
        for (j : 0 .. STARTS - 1) { SWAP(starts[j]) }
        for (j : 0 .. TERMS - 1) { SWAP(reached[j]) }
    :: else
    fi
}

inline end_step() {
    check_trios();
    drop_the_past();
#ifndef UNSORTED
    order_pair(0);
#if !REPLACE
    order_pair(1);
    order_pair(0);
#endif
#endif
    who = 0; which = 0; new_term = 0; new_members = false
}

/* ---- All runs: again and again, any host takes any step that its rules allow ---- */

/* Chooses any table that a quorum has signed. */
inline choose_table() {
    do
    :: HAS(proven, which) -> break
    :: proven >> (which + 1) -> which++
    od
}

active proctype cluster() {
    d_step {
        for (i : 0 .. OLD) {
            host[i].table = TABLE(0, EMPTY)
        }
        ADD(proven, TABLE(0, EMPTY));
        ADD(begun, 0);
        acknowledged = EMPTY
    }
    do
    :: atomic {
        select (who : 0 .. HOSTS - 1);
        if
        :: MAY_SIGN_BLOCK ->
            /* Blocks too differ only in name, so the second is offered only after the first. */
            if
            :: which = TABLE(MY_TERM, 2 * MY_CHAIN)
            :: HAS(offered, 2 * MY_CHAIN) -> which = TABLE(MY_TERM, 2 * MY_CHAIN + 1)
            fi;
            d_step { sign_block(); end_step() }
        :: ME.promised < TERMS - 1 ->
            choose_table();
            select (new_term : 1 .. TERMS - 1);
            if
            :: new_members = false
            :: REPLACE -> new_members = true
            fi;
            if
            :: d_step { MAY_SIGN_START -> sign_start(); end_step() }
            :: else -> who = 0; which = 0; new_term = 0; new_members = false
            fi
        :: choose_table();
            if
            :: d_step { MAY_TAKE(who, which) -> take_table(); end_step() }
            :: else -> who = 0; which = 0
            fi
        :: d_step { !restarted -> restart(); end_step() }
        fi
    }
    od
}
