/* OpenSSL's side of the ciphers. */
#ifndef PROVIDER_CIPHER_H
#define PROVIDER_CIPHER_H

#include "provider/algorithm.h"

extern const struct operation_kind CIPHERS;

#endif
