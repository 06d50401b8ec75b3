/* The server of party 0 with no thread and no socket,
 * and a caller whose bytes are carried by hand. */
#ifndef TESTS_SUPPORT_DESK_H
#define TESTS_SUPPORT_DESK_H

#include "mpcd/daemon/connection.h"
#include "tests/support/test.h"

/* After those of the parties comes that of a client, which may do everything. */
enum { CLIENT = PARTIES };
const struct identity *identity_of(unsigned caller);

struct visit {
    struct connection connection;
    struct channel *caller;
};

/* Makes a connection, over which nothing has gone yet. */
void visit_begin(struct visit *visit);

/* Has the server act on all that the caller has sent. */
symphony_status visit_carry(struct visit *visit);

/* Has the server count the connection as one of its own, until the process ends. */
void visit_stay(struct visit *visit);

void visit_shake_hands(struct visit *visit, unsigned caller);

/* Frees all, and what the visit has queued. */
void visit_end(struct visit *visit);

#endif
