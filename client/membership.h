/* The members that a client trusts, and how they stand in the text of client.conf. All is local. */
#ifndef CLIENT_MEMBERSHIP_H
#define CLIENT_MEMBERSHIP_H

#include "proto/cluster.h"
#include "proto/wire.h"

struct membership {
    struct cluster cluster;

    /* The start that brought them in. It is zero if they come from the operators' public lines. */
    uint8_t cluster_id[ID_BYTES];
    uint64_t term;
};

/* Whether a start of that cluster id and term is no later than the one that was followed. Terms
 * under different ids have no order. */
bool membership_has_passed(const struct membership *membership, const uint8_t cluster_id[ID_BYTES],
                           uint64_t term);

/* The hosts that only one of the two has, or that have another key. Addresses do not count. */
unsigned clusters_differ(const struct cluster *a, const struct cluster *b);

/* The line of client.conf that names the start. */
#define FOLLOWED_KEY "followed"

/* Takes a line of client.conf if it is one of the membership's, and passes over any other. After
 * the last comes cluster_complete(). */
ini_visitor membership_visit;

/* Reads one from the text of the file `path`. */
symphony_status membership_parse(const char *path, struct span text, struct membership *membership);

/* Appends `text` with the sections of `hosts` as `membership` has them, or without them if it has
 * none. All else stays as it is, comments and line endings too. */
symphony_status membership_edit(const char *path, struct span text,
                                const struct membership *membership, unsigned hosts,
                                struct buffer *edited);

#endif
