/*
 * What a process has learnt of a cluster's hosts and trios, and which trio is therefore best. Here
 * a trio is a set of hosts. Nothing that is learnt rules a trio out: it only puts it later.
 *
 * Threads share a route. It has no lock. All of it is local.
 */
#ifndef CLIENT_ROUTE_H
#define CLIENT_ROUTE_H

#include "proto/trio.h"

/* How long a trio is shunned after an alarm, bad replies or a timeout. */
#define SHUNNED_MS ((int64_t)10 * 60 * 1000)

struct route;

/* NULL if there is no memory. */
struct route *route_new(unsigned hosts);
void route_free(struct route *route);

/* The best trio among these hosts that is not one of `excluded`, or 0. Other things being equal, a
 * change takes the first, so that changes seldom collide. */
unsigned route_choose(const struct route *route, unsigned among, uint64_t excluded, bool changes);

/* How long to keep away from what has just cost a caller so much time. */
int64_t rest_after(int64_t cost_ms);

/* An *absent* host was lost or silent. It stays so until it is found, by a call or by a scout. */
void route_note_absent(struct route *route, unsigned host, int64_t scout_at);
void route_note_found(struct route *route, unsigned hosts);
bool route_is_absent(const struct route *route, unsigned host);

/* True for one caller, if it is time to look for the host. The next time is then `next`. */
bool route_claim_scouting(struct route *route, unsigned host, int64_t next);
void route_put_off_scouting(struct route *route, unsigned host, int64_t next);

/* A host that is there, but turned a request away. */
void route_avoid(struct route *route, unsigned host, int64_t until);
void route_shun(struct route *route, unsigned trio, int64_t until);

/* Takes a welcome's word, for the host's own trios alone (rule 24). */
void route_note_troubled(struct route *route, unsigned host, uint64_t trios);
bool route_is_troubled(const struct route *route, unsigned trio);

/* The trio has given a result. That redeems it only if it was asked after it was shunned. */
void route_note_served(struct route *route, unsigned trio, int64_t asked_at);

#endif
