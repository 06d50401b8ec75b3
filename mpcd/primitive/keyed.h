/* A mechanism under a key that is prepared for this run alone. */
#ifndef MPCD_PRIMITIVE_KEYED_H
#define MPCD_PRIMITIVE_KEYED_H

#include "mpcd/primitive/evaluate.h"

struct keyed {
    struct compute_header header;
    struct key_use key;
};

/* Rounds. */
struct keyed *with_key(struct run *run, const struct mechanism *mechanism, symphony_usage usage,
                       struct secret value);

/* Local. A job for evaluate_jobs(), with an output and a verdict of its own. */
struct job *keyed_job(struct run *run, const struct keyed *keyed, struct piece piece,
                      struct secret input);

#endif
