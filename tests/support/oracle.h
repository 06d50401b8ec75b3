/* What OpenSSL says the results are. */
#ifndef TESTS_SUPPORT_ORACLE_H
#define TESTS_SUPPORT_ORACLE_H

#include "proto/catalog.h"

/* With OpenSSL's name of the cipher, and no padding. GCM's tag follows. Returns the length. */
size_t oracle_cipher(const char *name, bool encrypt, const uint8_t *key, const uint8_t *iv,
                     struct span in, uint8_t *out);

/* A hash, or a MAC other than GMAC, at its usual length. CMAC's key has 16 bytes. */
void oracle_tag(const struct mechanism *mechanism, struct span key, struct span message,
                uint8_t *out);

#endif
