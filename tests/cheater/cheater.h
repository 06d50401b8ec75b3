/*
 * A daemon that cheats, for tests only. It is the real mpcd, with the linker's --wrap around a few
 * of its functions. The file that $SYMPHONY_CHEAT names says what to do, for as long as it exists:
 *
 *     CONDUCT STEP NUMBER
 *
 * Each time that the daemon has done so, it makes the file of that name with ".done" after it.
 */
#ifndef TESTS_CHEATER_CHEATER_H
#define TESTS_CHEATER_CHEATER_H

#include "mpcd/daemon/daemon.h"
#include "tests/support/wrap.h"

struct orders {
    char conduct[32];
    unsigned step;
    unsigned number; /* how many such steps or events to let pass first */
};

/* With no file, the conduct is "". */
struct orders read_orders(void);
bool ordered(const struct orders *orders, const char *conduct);
void note_done(void);

/* For the thread of a lane: counts an event of a change to the store, and may end the process. */
void store_event(void);

/* For the thread of a lane: whether its next batch finds the grace of every key to be over. */
void hurry_purge(bool hurries);

#endif
