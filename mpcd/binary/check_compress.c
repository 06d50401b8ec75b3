/*
 * Steps 1 and 2 of the check. A row is 64 lanes of one shape, and each of its planes is read as an
 * element of F. With a random weight rho[m] for each row, the parties reshare the Gram matrix
 *
 *     G[j][k] = sum over m of rho[m] (left[j] & right[k]).
 *
 * Every claimed result is then a public linear condition on G, and G itself is tested with random
 * a and b: a.G.b must be the inner product of two vectors with one entry for each lane.
 */
#include <string.h>

#include "mpcd/binary/check_steps.h"
#include "mpcd/binary/claim.h"

/* Several gates share a lane, up to this many left or right planes. The Gram matrix grows with the
 * square of it, and the inner product shrinks in proportion; this is where their sum is least. */
#define PLANES_PER_LANE 36

/* A tape, read as rows in which `gates` gates share each lane. */
struct stack {
    const struct shape *shape;
    size_t gates;
    struct rows rows;
    size_t gram_at;             /* where its matrix starts among those of all shapes */
    uint64_t (*results)[SIDES]; /* for each result plane c, the sum over m of rho[m] result[c] */
};

static size_t gram_size(const struct stack *stack)
{
    return stack->rows.left.count * stack->rows.right.count;
}

static void list_planes(struct plane_list *list, size_t gates, size_t tile_cells, size_t first,
                        size_t planes)
{
    list->count = gates * planes;
    require(list->count <= MAX_RESULT_PLANES);
    for (size_t i = 0; i < list->count; i++)
        list->cell[i] = (uint16_t)(i / planes * tile_cells + first + i % planes);
}

static void stack_tape(struct stack *stack, struct tape *tape)
{
    const struct shape *shape = tape->shape;
    size_t results = shape_results(shape), tile_cells = shape->left + shape->right + results;
    size_t tiles = divide_up(tape->width, CELL_BYTES);
    size_t gates = min_size(tiles, PLANES_PER_LANE / max_size(shape->left, shape->right));
    struct rows *rows = &stack->rows;

    /* A group is no larger than the terms that it becomes: see lift_rows(). */
    gates = min_size(gates, sizeof(struct terms) / sizeof(struct cell) / tile_cells);
    while (gates * shape->left % 4 != 0 || gates * shape->right % 4 != 0)
        gates++;
    stack->shape = shape;
    stack->gates = gates;
    rows->groups = divide_up(tiles, gates);
    rows->group_cells = gates * tile_cells;
    arena_take(&tape->cells, (rows->groups * gates - tiles) * tile_cells * sizeof(struct cell));
    rows->cells = (const struct cell *)tape->cells.base;
    list_planes(&rows->left, gates, tile_cells, 0, shape->left);
    list_planes(&rows->right, gates, tile_cells, shape->left, shape->right);
    list_planes(&rows->results, gates, tile_cells, shape->left + shape->right, results);
    require(max_size(rows->left.count, rows->right.count) <= MAX_FACTOR_PLANES);
    require(rows->group_cells * sizeof(struct cell) <= sizeof(struct terms));
}

/* Up to `most` groups, from group `first` on. */
static struct rows some_rows(const struct rows *rows, size_t first, size_t most)
{
    struct rows some = *rows;

    some.cells += first * rows->group_cells;
    some.rho += first * CELL_ROWS;
    some.groups = min_size(rows->groups - first, most);
    return some;
}

/* Both sums over the rows, a part at a time, so that the tape comes from memory once. */
static void sum_rows(struct run *run, uint64_t *gram, struct stack *stack)
{
    enum { GROUPS_IN_CACHE = 48 };
    size_t gram_bytes = gram_size(stack) * sizeof *gram,
           result_bytes = stack->rows.results.count * sizeof *stack->results;
    void *part = scratch(run, max_size(gram_bytes, result_bytes));

    stack->results = scratch_zeros(run, result_bytes);
    for (size_t done = 0; done < stack->rows.groups; done += GROUPS_IN_CACHE) {
        struct rows some = some_rows(&stack->rows, done, GROUPS_IN_CACHE);

        run->kernel->gram(part, &some);
        xor_bytes((uint8_t *)gram, part, gram_bytes);
        run->kernel->weigh(part, &some);
        xor_bytes((uint8_t *)stack->results, part, result_bytes);
    }
}

/* Adds lambda[c] to the weight of every entry of G that result c is the sum of. */
static void add_constraints(uint64_t *weights, const struct stack *stack, const uint64_t *lambda)
{
    const struct shape *shape = stack->shape;
    size_t results = shape_results(shape);

    for (size_t j = 0; j < shape->left; j++) {
        for (size_t k = 0; k < shape->right; k++) {
            for (uint32_t term = shape_term(shape, j, k); term != 0; term &= term - 1) {
                size_t c = (size_t)__builtin_ctz(term);
                for (size_t gate = 0; gate < stack->gates; gate++)
                    weights[(gate * shape->left + j) * stack->rows.right.count +
                            gate * shape->right + k] ^= lambda[gate * results + c];
            }
        }
    }
}

/* Appends one `terms` for each group.
 * From the last back, so they may take the place of the rows. */
static void lift_rows(const struct run *run, struct long_claim *claim, const struct rows *rows,
                      const uint64_t *a, const uint64_t *b)
{
    for (size_t end = rows->groups; end > 0;) {
        size_t count = min_size(end, TERMS_IN_CACHE);
        struct rows some = some_rows(rows, end -= count, count);

        run->kernel->lift(claim->terms + claim->count + end, &some, a, b);
        run->kernel->line_products(claim->line_products, claim->terms + claim->count + end, count);
    }
    claim->count += rows->groups;
}

/*
 * Step 2 for one shape, with challenges of its own (rule 5). Appends its entries to the claim, and
 * adds a.G.b + sum over c of lambda[c] (G summed over c's pairs + sum over m of rho[m] result[c]).
 */
static void lift_stack(struct run *run, struct long_claim *claim, const struct stack *stack,
                       struct vector grams, struct prg *challenges)
{
    const struct rows *rows = &stack->rows;
    const uint64_t *a = draw_elements(run, challenges, rows->left.count);
    const uint64_t *b = draw_elements(run, challenges, rows->right.count);
    const uint64_t *lambda = draw_elements(run, challenges, rows->results.count);
    struct vector gram = {{grams.share[0] + stack->gram_at, grams.share[1] + stack->gram_at},
                          gram_size(stack)};

    uint64_t *weights = outer_product(run, a, rows->left.count, b, rows->right.count);
    add_constraints(weights, stack, lambda);
    struct element value = weighted_sum(run, gram, weights);

    for (size_t c = 0; c < rows->results.count; c++)
        value =
            plus(value, times(run, (struct element){{stack->results[c][0], stack->results[c][1]}},
                              lambda[c]));

    claim->value = plus(claim->value, value);

    lift_rows(run, claim, rows, a, b);
}

/* The dot claim after `dot`, or the first if that is NULL. */
static struct dot_claim *next_dot(const struct run *run, const struct dot_claim *dot)
{
    size_t at = dot ? (size_t)((const uint8_t *)dot - binary_of(run)->dots.base) + dot->bytes : 0;

    return at < binary_of(run)->dots.used ? (struct dot_claim *)(binary_of(run)->dots.base + at)
                                          : NULL;
}

/* Inner products join as they are, each with a weight of its own (rule 5). `terms` are zero. */
static struct element join_dots(struct run *run, struct terms *terms, size_t count,
                                struct prg *challenges)
{
    const uint64_t *weight = draw_elements(run, challenges, count);
    struct element value = {0};
    size_t filled = 0;

    for (struct dot_claim *dot = next_dot(run, NULL); dot; dot = next_dot(run, dot), weight++) {
        for (size_t done = 0, length = 0; done < dot->count; done += length, filled += length) {
            struct terms *to = terms + filled / CELL_LANES;
            size_t at = filled % CELL_LANES;

            length = min_size(CELL_LANES - at, dot->count - done);
            for (unsigned side = 0; side < SIDES; side++) {
                run->kernel->gf64_add_scaled(to->x[side] + at, dot_vector(dot, DOT_X, side) + done,
                                             *weight, length);
                memcpy(to->z[side] + at, dot_vector(dot, DOT_Z, side) + done,
                       length * sizeof(uint64_t));
            }
        }
        value =
            plus(value, times(run, (struct element){{dot->result[0], dot->result[1]}}, *weight));
    }
    return value;
}

/* Step 1, two rounds. Returns the matrices of all shapes, one after another. */
static struct vector reshare_grams(struct run *run, struct stack *stacks, size_t shapes)
{
    struct prg weights = coin(run);
    size_t entries = 0;

    for (struct stack *stack = stacks; stack < stacks + shapes; stack++) {
        stack->rows.rho = draw_elements(run, &weights, stack->rows.groups * CELL_ROWS);
        stack->gram_at = entries;
        entries += gram_size(stack);
    }

    uint64_t *additive = scratch_zeros(run, entries * sizeof *additive);
    for (struct stack *stack = stacks; stack < stacks + shapes; stack++)
        sum_rows(run, additive + stack->gram_at, stack);
    return reshare_vector(run, STEP_GRAM, additive, entries);
}

struct long_claim compress(struct run *run)
{
    struct stack *stacks = scratch(run, MAX_SHAPES * sizeof *stacks);
    size_t shapes = 0, longest = 0, groups = 0, dots = 0, dot_entries = 0;

    for (; shapes < MAX_SHAPES && binary_of(run)->tapes[shapes].shape; shapes++) {
        stack_tape(&stacks[shapes], &binary_of(run)->tapes[shapes]);
        groups += stacks[shapes].rows.groups;
        longest = stacks[shapes].rows.groups > stacks[longest].rows.groups ? shapes : longest;
    }
    for (struct dot_claim *dot = next_dot(run, NULL); dot; dot = next_dot(run, dot), dots++)
        dot_entries += dot->count;

    struct vector grams = reshare_grams(run, stacks, shapes);
    struct prg challenges = coin(run);

    /* A run with no claims is checked all the same, as 0 = 0. */
    size_t dot_terms = max_size(groups == 0, divide_up(dot_entries, CELL_LANES));

    /* The terms overwrite the longest tape, which halves the memory that a batch sweeps. */
    struct arena *memory = &binary_of(run)->tapes[longest].cells;
    arena_take(memory, (groups + dot_terms + 1) * sizeof(struct terms) - memory->used);

    struct long_claim claim = {(struct terms *)memory->base};
    for (size_t i = 0; i < shapes; i++)
        lift_stack(run, &claim, &stacks[(longest + i) % shapes], grams, &challenges);

    struct terms *rest = memset(claim.terms + groups, 0, dot_terms * sizeof *rest);
    claim.value = plus(claim.value, join_dots(run, rest, dots, &challenges));
    run->kernel->line_products(claim.line_products, rest, dot_terms);
    claim.count += dot_terms;
    return claim;
}
