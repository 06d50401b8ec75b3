#include "mpcd/batch/standing.h"

#include <stdlib.h>
#include <string.h>

symphony_status standing_join(struct standings *standings, const uint8_t client[PUBLIC_KEY_BYTES],
                              struct standing **standing)
{
    struct standing *own = LIST_FIRST(&standings->all);

    while (own && memcmp(own->client, client, PUBLIC_KEY_BYTES) != 0)
        own = LIST_NEXT(own, entry);
    if (own && own->connections >= MAX_CONNECTIONS_OF_A_CLIENT)
        return fail(SYMPHONY_E_UNAVAILABLE,
                    "this client has %d connections to it already; make fewer calls at once",
                    MAX_CONNECTIONS_OF_A_CLIENT);
    if (standings->connections >= MAX_CLIENT_CONNECTIONS)
        return fail(SYMPHONY_E_UNAVAILABLE,
                    "it has %d connections of clients already; try again later",
                    MAX_CLIENT_CONNECTIONS);
    if (!own) {
        if (!(own = calloc(1, sizeof *own)))
            return out_of_memory();
        memcpy(own->client, client, PUBLIC_KEY_BYTES);
        LIST_INSERT_HEAD(&standings->all, own, entry);
    }
    own->connections++;
    standings->connections++;
    *standing = own;
    return SYMPHONY_OK;
}

void standing_leave(struct standings *standings, struct standing *standing)
{
    if (!standing)
        return;
    standings->connections--;
    if (--standing->connections > 0)
        return;
    LIST_REMOVE(standing, entry);
    free(standing);
}
