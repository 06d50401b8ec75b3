/* The contents of a policy file. docs/configuration.md describes it. */
#ifndef MPCD_SERVICE_POLICY_FILE_H
#define MPCD_SERVICE_POLICY_FILE_H

#include "mpcd/service/policy.h"
#include "mpcd/service/rate.h"

extern const struct name RIGHT_NAMES[];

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
    struct rate requests; /* of any kind, served or not; it follows from `operations` */
};

symphony_status clients_read(const char *path, struct client **clients);
void clients_free(struct client *clients);

/* NULL if there is none. */
struct client *find_client(struct client *clients, const uint8_t public_key[PUBLIC_KEY_BYTES]);

#endif
