/* OpenSSL's side of the KDFs. */
#ifndef PROVIDER_KDF_H
#define PROVIDER_KDF_H

#include "provider/algorithm.h"

extern const struct operation_kind KDFS;

#endif
