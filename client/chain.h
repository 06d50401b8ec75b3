/* From the members that a client has pinned to later ones, start by start. All of it is local. */
#ifndef CLIENT_CHAIN_H
#define CLIENT_CHAIN_H

#include "client/membership.h"
#include "proto/news.h"

/*
 * True if the starts lead from `pinned` to the host's present members, and those are others. Each
 * step changes one host, is signed by all who stay, and is later than the one before it. Starts
 * that are no such step are passed over: a host sends all that it has.
 *
 * That shows that `reached` were the members once, and not that they still are.
 */
bool chain_leads_on(const struct membership *pinned, const struct member_history *history,
                    struct membership *reached);

#endif
