/* Makes each party in turn alter each message of a batch, and judges what the other two then do. */
#ifndef TESTS_SUPPORT_ALTER_H
#define TESTS_SUPPORT_ALTER_H

#include "tests/support/rig.h"

/* What must hold of a party after a run in which it has or has not given a result. */
typedef void inspection(struct rig *rig, unsigned party, bool released);

struct trial {
    void (*before)(struct rig *rig); /* each run; may be NULL */
    inspection *inspect;             /* may be NULL */

    /* What a client makes of the replies, if that is not output_of(). */
    struct span (*outcome)(const struct errand *errand);
};

/*
 * For the batch that has been asked for, and that the caller has seen to be right when honest.
 * Without SYMPHONY_TEST_ALL it tries the sample that SYMPHONY_SAMPLE names.
 */
void alter_every_message(struct rig *rig, struct trial trial);

#endif
