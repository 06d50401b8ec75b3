/*
 * Writes the C file that defines the instances of lowmc_constants.h, as LowMC's designers draw them
 * (Albrecht, Rechberger, Schneider, Tiessen and Zohner, 2015): from the shift register of Grain,
 * used as a self-shrinking generator. First come the linear layers, then the round constants, then
 * the key matrices. A matrix is drawn row by row, again and again until it has full rank.
 */
#include <stdio.h>
#include <stdlib.h>

#include "mpcd/primitive/lowmc_constants.h"

#define GRAIN_BITS 80

__extension__ typedef unsigned __int128 grain; /* bit 0 is the oldest */

struct matrix {
    size_t columns;
    struct row {
        uint8_t bits[LOWMC_BLOCK_BYTES];
    } rows[LOWMC_BLOCK_BITS];
};

static unsigned step(grain *state)
{
    uint64_t s = (uint64_t)*state;
    unsigned bit = (s ^ s >> 13 ^ s >> 23 ^ s >> 38 ^ s >> 51 ^ s >> 62) & 1;

    *state = *state >> 1 | (grain)bit << (GRAIN_BITS - 1);
    return bit;
}

static grain grain_new(void)
{
    grain state = ((grain)1 << GRAIN_BITS) - 1;

    for (int i = 0; i < 2 * GRAIN_BITS; i++)
        step(&state);
    return state;
}

/* Of each pair of bits, the second is kept if the first is 1. */
static struct row draw_row(grain *state, size_t length)
{
    struct row row = {0};

    for (size_t j = 0; j < length;) {
        unsigned kept = step(state), bit = step(state);

        row.bits[j / 8] |= (uint8_t)((bit & kept) << j % 8);
        j += kept;
    }
    return row;
}

static unsigned entry(const struct row *row, size_t j)
{
    return row->bits[j / 8] >> j % 8 & 1U;
}

/* Gauss's elimination, in which a pivot also clears its own row, and so serves once. */
static bool has_full_rank(struct matrix matrix)
{
    for (size_t j = 0; j < matrix.columns; j++) {
        size_t i = 0;

        while (i < LOWMC_BLOCK_BITS && !entry(&matrix.rows[i], j))
            i++;
        if (i == LOWMC_BLOCK_BITS)
            return false;

        struct row pivot = matrix.rows[i];
        for (; i < LOWMC_BLOCK_BITS; i++)
            if (entry(&matrix.rows[i], j))
                for (size_t at = 0; at < sizeof pivot.bits; at++)
                    matrix.rows[i].bits[at] ^= pivot.bits[at];
    }
    return true;
}

static struct matrix draw_matrix(grain *state, size_t columns)
{
    struct matrix matrix = {columns};

    do {
        for (size_t i = 0; i < LOWMC_BLOCK_BITS; i++)
            matrix.rows[i] = draw_row(state, columns);
    } while (!has_full_rank(matrix));
    return matrix;
}

/* A column or a strip, as a string: compilers read those fastest. */
static void print_bytes(const uint8_t *bytes, size_t length)
{
    printf("{\"");
    for (size_t at = 0; at < length; at++)
        printf("\\x%02x", bytes[at]);
    printf("\"},\n");
}

static void print_columns(const struct matrix *matrix)
{
    printf(".columns = {\n");
    for (size_t j = 0; j < matrix->columns; j++) {
        struct column column = {0};

        for (size_t i = 0; i < LOWMC_BLOCK_BITS; i++)
            column.bits[i / 8] |= (uint8_t)(entry(&matrix->rows[i], j) << i % 8);
        print_bytes(column.bits, sizeof column.bits);
    }
    printf("},\n");
}

static void print_strips(const struct matrix *matrix)
{
    printf(".strips = {\n");
    for (size_t s = 0; s < MATRIX_STRIPS; s++) {
        struct strip strip;

        for (size_t i = 0; i < LOWMC_BLOCK_BITS; i++)
            strip.rows[i] = matrix->rows[i].bits[s];
        print_bytes(strip.rows, sizeof strip.rows);
    }
    printf("},\n");
}

static void print_instance(size_t rounds)
{
    grain state = grain_new();

    printf("const struct lowmc LOWMC_%zu = {%zu,\n(const struct lowmc_layer[]){\n", rounds, rounds);
    for (size_t i = 0; i < rounds; i++) {
        struct matrix layer = draw_matrix(&state, LOWMC_BLOCK_BITS);

        printf("{");
        print_columns(&layer);
        print_strips(&layer);
        printf("},\n");
    }
    printf("},\n(const struct column[]){\n");
    for (size_t i = 0; i < rounds; i++) {
        struct row constant = draw_row(&state, LOWMC_BLOCK_BITS);

        print_bytes(constant.bits, sizeof constant.bits);
    }
    printf("},\n(const struct lowmc_key_matrix[]){\n");
    for (size_t i = 0; i <= rounds; i++) {
        struct matrix key_matrix = draw_matrix(&state, LOWMC_KEY_BITS);

        printf("{");
        print_columns(&key_matrix);
        printf("},\n");
    }
    printf("}};\n");
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: lowmc_generator FILE\n", stderr);
        return EXIT_FAILURE;
    }
    if (freopen(argv[1], "w", stdout)) {
        printf("#include \"mpcd/primitive/lowmc_constants.h\"\n");
        print_instance(13);
        print_instance(20);
        if (!ferror(stdout) && fclose(stdout) == 0)
            return EXIT_SUCCESS;
    }
    perror(argv[1]);
    return EXIT_FAILURE;
}
