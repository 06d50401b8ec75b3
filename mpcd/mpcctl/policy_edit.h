/* Changes to the policy file and to the record of revocations. The caller holds the policy's lock.
 */
#ifndef MPCD_MPCCTL_POLICY_EDIT_H
#define MPCD_MPCCTL_POLICY_EDIT_H

#include "mpcd/base/config.h"

/* What a limit is set to in order to remove it. */
#define NO_LIMIT "none"

/* A NULL member changes nothing. Each value has passed ini_check_value(). */
struct client_edit {
    const char *public_key;    /* for a client that is new */
    const char *allow;         /* is added to its grants */
    const char *rate, *volume; /* take the place of those that it has */
};

/* Each changes nothing unless the outcome is a policy that loads. Other lines stay as they are. */
symphony_status policy_edit_client(const char *path, const char *name, struct client_edit edit);
symphony_status policy_remove_client(const char *path, const char *name);

symphony_status record_revocation(const struct config *config,
                                  const uint8_t client[PUBLIC_KEY_BYTES]);

/* Does nothing unless the client stands as revoked. */
symphony_status record_readmission(const struct config *config,
                                   const uint8_t client[PUBLIC_KEY_BYTES]);

#endif
