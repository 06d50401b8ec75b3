/*
 * The functions of Grassi, Rechberger, Rotaru, Scholl and Smart (2016) on elements of a prime
 * field, each as one link of a chain: from the value c so far and a message's next element x, the
 * next c.
 */
#ifndef MPCD_PRIMITIVE_LINKS_H
#define MPCD_PRIMITIVE_LINKS_H

#include "mpcd/prime/vector.h"
#include "proto/prfs.h"

/* One link of each of many chains. */
struct links {
    const struct prf *prf;
    symphony_prf_protocol protocol;
    struct prime_vector keys; /* a whole key for each */
    struct prime_vector c, x; /* an element for each */
};

/* Rounds. Gives an element for each link. Only the protocol `open` gives prf->size of them instead,
 * whose Legendre symbols are the bits of that element. */
typedef struct prime_vector link_function(struct run *run, const struct links *links);

link_function mimc_link, legendre_bit_link, legendre_link, legendre2_link;

#endif
