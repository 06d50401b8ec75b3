/* The inside of a client and of a key handle. */
#ifndef CLIENT_CLIENT_H
#define CLIENT_CLIENT_H

#include "client/login.h"
#include "client/symphony.h"
#include "proto/cluster.h"
#include "proto/compute.h"

#define IDLE_SESSIONS 64

struct symphony_client {
    struct cluster cluster;
    struct identity identity;
    char token[NAME_BYTES];
    int timeout_ms;
    uint8_t nonce[ID_BYTES]; /* with the process id, names the lease */

    struct shared_login login;

    /* Sessions that no call is using. There is no lock, so none can be held across a fork. */
    struct session *_Atomic idle[IDLE_SESSIONS];
};

struct symphony_key {
    struct object object;
    struct key_reference reference;
    symphony_key_spec child;
    symphony_key_info info;
};

/* Copies a caller's struct that begins with its size, into our own idea of that struct. */
symphony_status read_sized(void *ours, size_t our_size, const void *theirs, const char *type);

symphony_status check_room(size_t needed, const void *out, size_t capacity);

/* Refuses a NULL where the API needs something. */
#define NEEDS(argument)                                                                            \
    TRY((argument) ? SYMPHONY_OK : fail(SYMPHONY_E_USAGE, "%s needs %s", __func__, #argument))

#endif
