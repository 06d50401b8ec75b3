/* The links that carry the ledger's messages, one between each two hosts of the roster, and the
 * threads that move them and keep the ledger's time. */
#ifndef MPCD_DAEMON_MESH_H
#define MPCD_DAEMON_MESH_H

#include "mpcd/daemon/mesh_state.h"
#include "mpcd/table/table.h"

struct mesh;

/* It attaches itself to the table, so it comes before any other thread that uses the table or the
 * store. It lasts as long as the process. */
symphony_status mesh_start(struct table *table, struct mesh **mesh);

/* For the server: takes over a link that `host` has dialled with ROLE_LEDGER, once it is welcomed.
 */
void mesh_offer(struct mesh *mesh, unsigned host, struct channel *channel);

/* For any thread. */
void mesh_link_state(struct mesh *mesh, unsigned host, struct mesh_link_state *state);

#endif
