/*
 * The ciphers, MACs and KDFs that the provider offers.
 *
 * It mirrors every one that the default provider has, from a private copy of that: the stock. A
 * mirror hands an ordinary key to its stock, and sends a reference to the cluster, or refuses it if
 * the cluster lacks the algorithm. So no reference is ever taken for a key. Those that the cluster
 * has also get a name of our own, under which an ordinary key is refused.
 */
#ifndef PROVIDER_ALGORITHMS_H
#define PROVIDER_ALGORITHMS_H

#include "provider/algorithm.h"

/* Once for the process, whose life they share: the module is never unloaded. */
bool algorithms_load(void);

/* NULL for an operation that has none. */
const OSSL_ALGORITHM *algorithms_of(int operation);

#endif
