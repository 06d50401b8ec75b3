/* OpenSSL's side of the MACs. */
#ifndef PROVIDER_MAC_H
#define PROVIDER_MAC_H

#include "provider/algorithm.h"

extern const struct operation_kind MACS;

#endif
