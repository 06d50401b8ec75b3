/* A field's tape: the claims that await the check. Each says that z is an inner product <x, y>. */
#ifndef MPCD_PRIME_TAPE_H
#define MPCD_PRIME_TAPE_H

#include "mpcd/prime/vector.h"

/* A shared vector that grows at its end. */
struct track {
    struct arena shares[SIDES];
    size_t count;
};

/* So many claims in a row that have so many terms each. */
struct stretch {
    size_t claims, terms;
    bool twice; /* each has one term, and also says that its x is the next of `first` times its y */
};

struct prime_tape {
    const struct prime_field *field; /* NULL while it is empty */
    struct track x, y, z, first;
    struct arena stretches;
    size_t stretch_count;
};

/* What the engine keeps in a run. */
struct prime_tapes {
    struct prime_tape of[FIELD_LIMIT];
};

static inline struct prime_tapes *tapes_of(const struct run *run)
{
    return run->states[SHARING_PRIME];
}

struct prime_tape *tape_for(const struct run *run, const struct prime_field *field);

/* Adds `count` elements to a track, for the caller to fill. */
struct prime_vector tape_extend(const struct prime_tape *tape, struct track *track, size_t count);

/* All of a track. There is room for one more element after it. */
struct prime_vector tape_track(const struct prime_tape *tape, const struct track *track);

/* Says how the next elements of x and y belong to the next of z. */
void tape_add_stretch(struct prime_tape *tape, struct stretch stretch);

size_t tape_bytes(const struct prime_tape *tape);
void tape_wipe(struct prime_tape *tape);
void tape_free(struct prime_tape *tape);

#endif
