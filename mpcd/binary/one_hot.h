/*
 * Random one-hot vectors, and the table lookups that use them up (MAESTRO's Protocols 4, 6 and 8).
 *
 * A vector of length 16 costs 11 AND gates in two rounds. Each lane keeps a pool of them, in memory
 * only, which a run can fill for later runs. A vector leaves the pool when it is taken (rule 10).
 */
#ifndef MPCD_BINARY_ONE_HOT_H
#define MPCD_BINARY_ONE_HOT_H

#include "mpcd/binary/planes.h"

/* In each lane, entry `index` of `vector` is 1 and the other 15 are 0. The index is uniform. */
struct one_hot_16 {
    struct shared index, vector;
};

/* The vector of length 256 is the tensor product of two of 16, which is never written out. */
struct one_hot_256 {
    struct shared index;
    struct one_hot_16 low, high;
};

/* How many bytes of lanes the pool has vectors for. */
static inline size_t pool_width(const struct run *run)
{
    return binary_of(run)->pool.width;
}

/* Two rounds if the pool is narrower than `width`, and none otherwise. */
void pool_fill(struct run *run, size_t width);

/* These fill the pool first if they must. */
struct one_hot_16 one_hot_16(struct run *run, size_t width);
struct one_hot_256 one_hot_256(struct run *run, size_t width);

/* table[c + index], given the opening c of an input masked with the index. Each spoils `hot`. The
 * table of 16 is a map from the entries of a one-hot vector to the bits of the result. */
struct shared lookup_16(struct run *run, const struct linear_map *table, struct one_hot_16 hot,
                        struct clear c);
struct additive lookup_256(struct run *run, const struct byte_table *table, struct one_hot_256 hot,
                           struct clear c);

#endif
