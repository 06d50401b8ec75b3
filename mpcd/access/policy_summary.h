/*
 * What a daemon tells a peer of its policy and its alarms, so that the operators hear of
 * differences and of suspects. It has no name and no other text, and nothing is granted or denied
 * by it.
 *
 * It travels on a channel of its own: the greeting, the welcome, and one reply. A daemon that does
 * not know the role refuses that channel alone.
 */
#ifndef MPCD_ACCESS_POLICY_SUMMARY_H
#define MPCD_ACCESS_POLICY_SUMMARY_H

#include <pthread.h>
#include <stdatomic.h>

#include "mpcd/access/alarms.h"
#include "mpcd/access/policy.h"
#include "mpcd/access/roll.h"
#include "mpcd/base/config.h"
#include "proto/message.h"

#define SUMMARY_PATIENCE_MS 2000

struct policy_summary {
    struct roll enrolled, revocations;
    struct roll recalled; /* the listener's own revocations, as the teller has heard them before */

    /* The board adds these as the summary leaves. */
    uint8_t exports[DIGEST_BYTES];
    uint64_t alarmed; /* 0 if the teller has other members, to whom its numbers would point */
};

/* The clients that are in force. Grants have one digest in whatever order and grouping. */
symphony_status policy_roll(struct policy *policy, struct roll *enrolled);

/* Where summaries wait for the peers, so that the server never has to make one. Safe for all
 * threads, and empty when zeroed. */
struct summary_board {
    pthread_mutex_t lock;
    struct buffer for_party[MAX_HOSTS];
    uint8_t exports[DIGEST_BYTES];
    struct alarms *alarms;
    atomic_bool peer_has_news;
};

/* Comes before the first summary is posted. */
void summary_show_alarms(struct summary_board *board, struct alarms *alarms);

/* Keeps a digest of the policy's grants of export, and gives it. It is zero while there is none. */
void summary_note_exports(struct summary_board *board, struct policy *policy);
void summary_exports(struct summary_board *board, uint8_t exports[DIGEST_BYTES]);

void summary_post(struct summary_board *board, unsigned peer, const struct policy_summary *summary);

/* Answers a peer's greeting of ROLE_POLICY, welcome included. */
symphony_status summary_send(struct summary_board *board, unsigned peer, struct greeting greeting,
                             struct channel *channel);

/* Talks to that peer. With `has_news`, the peer is asked to fetch ours in turn. The caller frees
 * the summary, whatever the outcome. */
symphony_status summary_fetch(const struct roster *roster, unsigned peer, bool has_news,
                              struct policy_summary *summary);
void summary_free(struct policy_summary *summary);

#endif
