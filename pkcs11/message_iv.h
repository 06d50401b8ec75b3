/* The IVs that the module makes for message-based GCM. docs/pkcs11.md states their limits. */
#ifndef PKCS11_MESSAGE_IV_H
#define PKCS11_MESSAGE_IV_H

#include "pkcs11/module.h"

/* That of one operation, for the two generators that count from 0. It starts as all zeros. */
struct iv_counter {
    uint64_t messages;              /* how many have had an IV from it */
    uint8_t base[sizeof(uint64_t)]; /* what it is added to, from the last byte back */
};

/* Writes what follows the fixed part of `gcm->iv`, as `gcm->generator` asks. Local. */
CK_RV generate_iv(struct iv_counter *counter, const struct gcm_message_params *gcm);

#endif
