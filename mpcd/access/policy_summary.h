/*
 * What a daemon tells a peer of its policy, so that the operators hear of differences. It has no
 * name and no other text, and nothing is granted or denied by it.
 *
 * It travels on a channel of its own: the greeting, the welcome, and one reply. A daemon that does
 * not know the role refuses that channel alone.
 */
#ifndef MPCD_ACCESS_POLICY_SUMMARY_H
#define MPCD_ACCESS_POLICY_SUMMARY_H

#include <pthread.h>
#include <stdatomic.h>

#include "mpcd/access/policy.h"
#include "mpcd/access/roll.h"
#include "mpcd/base/config.h"
#include "proto/message.h"

struct policy_summary {
    struct roll enrolled, revocations;
    struct roll recalled; /* the listener's own revocations, as the teller has heard them before */
};

/* The clients that are in force. Grants have one digest in whatever order and grouping. */
symphony_status policy_roll(struct policy *policy, struct roll *enrolled);

/* Where summaries wait for the peers, so that the server never has to make one. Safe for all
 * threads, and empty when zeroed. */
struct summary_board {
    pthread_mutex_t lock;
    struct buffer for_party[HOSTS];
    atomic_bool peer_has_news;
};

void summary_post(struct summary_board *board, unsigned peer, const struct policy_summary *summary);

/* Answers a peer's greeting of ROLE_POLICY, welcome included. */
symphony_status summary_send(struct summary_board *board, unsigned peer, struct greeting greeting,
                             struct channel *channel);

/* Talks to that peer. With `has_news`, the peer is asked to fetch ours in turn. The caller frees
 * the summary, whatever the outcome. */
symphony_status summary_fetch(const struct config *config, unsigned peer, bool has_news,
                              struct policy_summary *summary);
void summary_free(struct policy_summary *summary);

#endif
