/* Why a link to a daemon could not be had, for a program that acts on the cause. */
#ifndef PROTO_LINK_CAUSE_H
#define PROTO_LINK_CAUSE_H

enum link_cause {
    CAUSE_NO_DAEMON, /* also what no other cause describes */
    CAUSE_SILENCE,
    CAUSE_OTHER_PROGRAM,
    CAUSE_OTHER_VERSION,
    CAUSE_WRONG_KEY,    /* the one that the caller has for the daemon */
    CAUSE_NOT_ENROLLED, /* the daemon does not know the client */
    CAUSE_UNKNOWN_PEER, /* it has another key for the daemon that calls */
    CAUSE_OTHER_LANES,
};

#endif
