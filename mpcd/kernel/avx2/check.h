/* The Gram matrix, the weighted results and the halving: four rows or entries to a register. */
#ifndef MPCD_KERNEL_AVX2_CHECK_H
#define MPCD_KERNEL_AVX2_CHECK_H

#include <string.h>

#include "mpcd/kernel/avx2/field.h"

#define HALF (CELL_LANES / 2)

static void gram(uint64_t *gram, const struct rows *rows)
{
    size_t left = rows->left.count, right = rows->right.count;
    __m256i sums[MAX_FACTOR_PLANES * MAX_FACTOR_PLANES];

    memset(sums, 0, left * right * sizeof *sums);
    for (size_t group = 0; group < rows->groups; group++) {
        const struct cell *cells = rows->cells + group * rows->group_cells;
        __m256i rho = load(rows->rho + group * CELL_ROWS);

        for (size_t j = 0; j < left; j += 4) {
            __m256i x0[4], x1[4];
            UNROLLED
            for (size_t i = 0; i < 4; i++) {
                x0[i] = load(cells[rows->left.cell[j + i]].share[0]);
                x1[i] = load(cells[rows->left.cell[j + i]].share[1]);
            }
            for (size_t k = 0; k < right; k++) {
                const struct cell *y = cells + rows->right.cell[k];
                prefetch(cells + j / 4 * right + k, (ptrdiff_t)(rows->group_cells * sizeof *cells));
                __m256i own = load(y->share[0]), both = own ^ load(y->share[1]);
                UNROLLED
                for (size_t i = 0; i < 4; i++)
                    sums[k * left + j + i] ^= dot_4((x0[i] & both) ^ (x1[i] & own), rho);
            }
        }
    }
    for (size_t j = 0; j < left; j++)
        for (size_t k = 0; k < right; k++)
            gram[j * right + k] = reduce_sum(sums[k * left + j]);
}

static void weigh(uint64_t (*sums)[2], const struct rows *rows)
{
    __m256i wide[MAX_RESULT_PLANES][2];

    memset(wide, 0, rows->results.count * sizeof *wide);
    for (size_t group = 0; group < rows->groups; group++) {
        const struct cell *cells = rows->cells + group * rows->group_cells;
        __m256i rho = load(rows->rho + group * CELL_ROWS);

        for (size_t c = 0; c < rows->results.count; c++) {
            const struct cell *result = cells + rows->results.cell[c];

            for (size_t s = 0; s < 2; s++)
                wide[c][s] ^= dot_4(load(result->share[s]), rho);
        }
    }
    for (size_t c = 0; c < rows->results.count; c++)
        for (size_t s = 0; s < 2; s++)
            sums[c][s] = reduce_sum(wide[c][s]);
}

INLINE __m256i local_dot_4(__m256i x0, __m256i x1, __m256i z0, __m256i z1)
{
    return dot_4(x0, z0 ^ z1) ^ dot_4(x1, z0);
}

INLINE __m256i slope(const uint64_t entries[CELL_LANES], size_t i)
{
    return load(entries + i) ^ load(entries + i + HALF);
}

static void line_products(uint64_t sums[2], const struct terms *in, size_t count)
{
    __m256i constant = _mm256_setzero_si256(), leading = constant;

    for (const struct terms *t = in; t < in + count; t++) {
        for (size_t i = 0; i < HALF; i += 4) {
            constant ^= local_dot_4(load(t->x[0] + i), load(t->x[1] + i), load(t->z[0] + i),
                                    load(t->z[1] + i));
            leading ^= local_dot_4(slope(t->x[0], i), slope(t->x[1], i), slope(t->z[0], i),
                                   slope(t->z[1], i));
        }
    }
    sums[0] ^= reduce_sum(constant);
    sums[1] ^= reduce_sum(leading);
}

INLINE void line_at(uint64_t out[HALF], const uint64_t entries[CELL_LANES], __m256i r)
{
    for (size_t i = 0; i < HALF; i += 4) {
        prefetch(entries + 2 * i, sizeof(struct terms));
        store(out + i, load(entries + i) ^ mul_4(slope(entries, i), r));
    }
}

static void lines_at(struct terms *out, const struct terms *in, uint64_t r, size_t count)
{
    __m256i point = _mm256_set1_epi64x((int64_t)r);

    for (size_t t = 0; t < 2 * count; t++) {
        for (size_t s = 0; s < 2; s++)
            line_at(out[t / 2].x[s] + t % 2 * HALF, in[t].x[s], point);
        for (size_t s = 0; s < 2; s++)
            line_at(out[t / 2].z[s] + t % 2 * HALF, in[t].z[s], point);
    }
}

#endif
