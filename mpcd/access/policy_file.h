/* The contents of a policy file. docs/configuration.md describes it. */
#ifndef MPCD_ACCESS_POLICY_FILE_H
#define MPCD_ACCESS_POLICY_FILE_H

#include "mpcd/access/rate.h"
#include "proto/identity.h"
#include "proto/object.h"

/* A tag of this length cannot be guessed. It is the default of min_tag_bytes, and its most. */
#define SAFE_TAG_BYTES 12

struct grant {
    struct grant *next;
    uint32_t rights;
    bool after_login;
    char token[NAME_BYTES], name[NAME_BYTES]; /* patterns */
};

/* A list, in which the last of the file comes first. */
struct client {
    struct client *next;
    char name[NAME_BYTES];
    bool has_key;
    uint8_t public_key[PUBLIC_KEY_BYTES];
    struct grant *grants;
    struct rate operations, bytes;
    struct rate requests;   /* of any kind, served or not; it follows from `operations` */
    uint64_t tags_paid;     /* for GCM messages that were charged for as they began */
    uint64_t min_tag_bytes; /* 0 if it has no such line */
};

/* Empty when zeroed. */
struct clients {
    struct client *list;
    void *by_key, *by_name; /* trees of tsearch() */
};

/* Leaves `clients` empty if it fails. */
symphony_status clients_read(const char *path, struct clients *clients);
void clients_free(struct clients *clients);

/* NULL if there is none. Each takes logarithmic time. */
struct client *find_client(const struct clients *clients,
                           const uint8_t public_key[PUBLIC_KEY_BYTES]);
struct client *find_client_named(const struct clients *clients, const char *name);

#endif
