/* Who may do what to which keys, by this daemon's operator. What is not granted is denied. */
#ifndef MPCD_SERVICE_POLICY_H
#define MPCD_SERVICE_POLICY_H

#include "proto/identity.h"
#include "proto/request.h"

enum right {
    RIGHT_CREATE = 1 << 0,
    RIGHT_IMPORT = 1 << 1,
    RIGHT_DELETE = 1 << 2,
    RIGHT_LIST = 1 << 3,
    RIGHT_ENCRYPT = 1 << 4,
    RIGHT_DECRYPT = 1 << 5,
    RIGHT_MAC = 1 << 6,
    RIGHT_VERIFY = 1 << 7,
    RIGHT_HASH = 1 << 8,
    RIGHT_SEAL = 1 << 9,
    RIGHT_UNSEAL = 1 << 10,
    RIGHT_DERIVE = 1 << 11,
    RIGHT_WRAP = 1 << 12,
    RIGHT_UNWRAP = 1 << 13,
    RIGHT_COPY = 1 << 14,
    RIGHT_UPDATE = 1 << 15,
    RIGHT_READ = 1 << 16,
    RIGHT_INIT = 1 << 17,
    RIGHT_UNDELETE = 1 << 18,

    /* From here on, a right is not part of "all". */
    RIGHT_EXPORT = 1 << 19,
    RIGHT_PURGE = 1 << 20,
    RIGHT_REFRESH = 1 << 21,
    RIGHT_ANY = 2 * RIGHT_REFRESH - 1,
};

/* Safe for all threads. */
struct policy;

symphony_status policy_read(const char *path, struct policy **policy);

/* Replaces the policy at once for all threads, or on failure leaves it as it is. */
symphony_status policy_reload(struct policy *policy, const char *path);
void policy_free(struct policy *policy);

/* Shows each client that is in force. The visitor must not read what is used of its rates. */
struct client;
typedef void client_visitor(void *context, const struct client *client);
void policy_visit(struct policy *policy, client_visitor *visit, void *context);

/* SYMPHONY_E_DENIED, with what the operator would have to add, unless the client is enrolled. */
symphony_status policy_knows(struct policy *policy, const uint8_t client[PUBLIC_KEY_BYTES]);

/* Likewise, unless the client has one of `rights` on that key. A NULL token or name stands for any.
 * SYMPHONY_E_LOGIN if it has them only after a login.
 */
symphony_status policy_allows(struct policy *policy, const uint8_t client[PUBLIC_KEY_BYTES],
                              enum right rights, const char *token, const char *name);

/* Whether some client may export a key under the name of `to`, and not under that of `from`. */
bool policy_exposes(struct policy *policy, const struct object *from, const struct object *to);

/* Counts work against the client's rates, unless it would exceed one. */
symphony_status policy_charge(struct policy *policy, const uint8_t client[PUBLIC_KEY_BYTES],
                              uint64_t operations, uint64_t bytes);

/*
 * Counts a request before it is queued, unless its client has sent far more than its rate. Lookups
 * and refusals are not charged, so only this bounds a client's lines in the audit log. A client
 * that has been revoked passes, for its last request to be refused in a batch.
 */
symphony_status policy_count_request(struct policy *policy, const uint8_t client[PUBLIC_KEY_BYTES]);

/* "" for a client that is not enrolled. */
void policy_name_of(struct policy *policy, const uint8_t client[PUBLIC_KEY_BYTES],
                    char name[NAME_BYTES]);

/* A text for each right of each of the client's grants, as it would stand after "allow =". */
void put_grants(struct buffer *buffer, struct policy *policy,
                const uint8_t client[PUBLIC_KEY_BYTES]);

#endif
