/* What the files about keys share. */
#ifndef CLIENT_KEY_H
#define CLIENT_KEY_H

#include "client/call.h"

/* Fills in the rest of a handle from its object. */
void key_describe(symphony_key *key);

/* Reads the object that ends a result into a new handle, unless `key` is NULL. */
symphony_status key_from(struct reader *reader, symphony_key **key);

/* One request whose result is an object. Frees `header`. */
symphony_status call_for_key(symphony_client *client, struct buffer *header, symphony_key **key);

/* Refuses a handle from symphony_key_open_wrapped(), which stands for no key in the cluster. */
symphony_status key_is_in_cluster(const symphony_key *key);

#endif
