/*
 * Chains the links of links.h over a message x_1 to x_n, as in Grassi and others:
 *
 *     Figure 1:  c = F(n),  then c = F(c + x_j) for each j;
 *     Figure 2:  c = n,     then c = F(c, x_j)  for each j.
 *
 * Only the last c may go to anybody (rule F7). F(n) depends on the key alone, so it is cached.
 */
#include "mpcd/primitive/field_prfs.h"

#include "mpcd/primitive/links.h"
#include "mpcd/primitive/prf_functions.h"

static const struct {
    link_function *link;
    bool starts_with_link; /* Figure 1 */
} FUNCTIONS[FUNCTION_LIMIT] = {
    [FUNCTION_LEGENDRE_BIT] = {legendre_bit_link, false},
    [FUNCTION_LEGENDRE] = {legendre_link, true},
    [FUNCTION_LEGENDRE2] = {legendre2_link, false},
    [FUNCTION_MIMC] = {mimc_link, true},
};

static size_t rows_of(const struct chains *chains)
{
    return chains->elements.count / chains->length;
}

static symphony_prf_protocol keeping_shares(symphony_prf_protocol protocol)
{
    return protocol == SYMPHONY_PROTOCOL_OPEN ? SYMPHONY_PROTOCOL_SHARED : protocol;
}

symphony_prf_protocol protocol_for_shares(const struct prf *prf, size_t messages)
{
    return keeping_shares(prf_choose(prf, messages));
}

/* The next link of each chain that has `left` or more. `values` has the c of each of `all`. */
static struct links gather(struct run *run, const struct chains *all,
                           const struct prime_vector *values, size_t count, size_t left)
{
    const struct prime_field *field = all->key.field;
    size_t width = all->key.count, total = 0, at = 0;

    for (size_t i = 0; i < count; i++)
        total += all[i].length >= left ? rows_of(&all[i]) : 0;

    struct links links = {.keys = prime_new(run, field, total * width),
                          .c = prime_new(run, field, total),
                          .x = prime_new(run, field, total)};
    for (size_t i = 0; i < count; i++) {
        size_t length = all[i].length, rows = rows_of(&all[i]);

        if (length < left)
            continue;
        prime_copy(prime_part(links.keys, at * width, rows * width), all[i].key);
        prime_copy(prime_part(links.c, at, rows), values[i]);
        prime_copy(prime_part(links.x, at, rows),
                   prime_every(run, all[i].elements, length - left, length, rows));
        at += rows;
    }
    return links;
}

static void scatter(struct prime_vector results, const struct chains *all,
                    const struct prime_vector *values, size_t count, size_t left)
{
    for (size_t i = 0, at = 0; i < count; i++) {
        struct prime_vector to = left > 1 ? values[i] : all[i].outputs;

        if (all[i].length < left)
            continue;
        prime_copy(to, prime_part(results, at, to.count));
        at += to.count;
    }
}

/* Shorter chains join later, so that all end together, with the one link that may be `open`. */
void run_chains(struct run *run, const struct prf *prf, symphony_prf_protocol protocol,
                const struct chains *all, size_t count)
{
    struct scope whole = scope_enter(run);
    struct prime_vector *values = scratch(run, count * sizeof *values);
    size_t longest = 0;

    for (size_t i = 0; i < count; i++) {
        values[i] = prime_new(run, prf_field(prf), rows_of(&all[i]));
        prime_copy(values[i], all[i].start);
        longest = max_size(longest, all[i].length);
    }
    for (size_t left = longest; left > 0; left--) {
        struct scope scope = scope_enter(run);
        struct links links = gather(run, all, values, count, left);

        links.prf = prf;
        links.protocol = left > 1 ? keeping_shares(protocol) : protocol;
        scatter(FUNCTIONS[prf->function].link(run, &links), all, values, count, left);
        scope_leave(run, scope);
    }
    scope_leave(run, whole);
}

static struct prime_vector shared_number(struct run *run, const struct prime_field *field, size_t n)
{
    return prime_of_public(run, public_number(run, field, (int64_t)n));
}

/* Chains of one link from zero, which fill `starts` with F(first), F(first + 1) and so on. */
static struct chains starting_links(struct run *run, struct prime_vector key, size_t first,
                                    struct prime_vector starts)
{
    struct public_vector lengths = public_new(run, key.field, starts.count);

    for (size_t i = 0; i < lengths.count; i++)
        field_set(key.field, public_at(lengths, i), (int64_t)(first + i));
    return (struct chains){key, shared_number(run, key.field, 0), prime_of_public(run, lengths), 1,
                           starts};
}

struct prime_vector field_prf_once(struct run *run, const struct prf *prf, struct prime_vector key,
                                   struct prime_vector elements)
{
    symphony_prf_protocol protocol = protocol_for_shares(prf, 1);
    struct chains chain = {key, shared_number(run, key.field, elements.count), elements,
                           elements.count, prime_new(run, key.field, 1)};

    if (FUNCTIONS[prf->function].starts_with_link) {
        struct chains first = starting_links(run, key, elements.count, chain.start);

        run_chains(run, prf, protocol, &first, 1);
    }
    run_chains(run, prf, protocol, &chain, 1);
    return chain.outputs;
}

/* F(1) to F(longest). */
static size_t extra_bytes(const struct prf *prf, size_t longest)
{
    return FUNCTIONS[prf->function].starts_with_link ? longest * prf_field(prf)->bytes : 0;
}

static void prepare(struct run *run, const struct prf *prf, struct key_use *const *keys,
                    size_t count)
{
    const struct prime_field *field = prf_field(prf);
    struct chains *all = scratch(run, count * sizeof *all);
    size_t links = 0;

    if (!FUNCTIONS[prf->function].starts_with_link)
        return;
    for (size_t i = 0; i < count; i++) {
        all[i] = starting_links(run, as_elements(field, keys[i]->value), 1,
                                as_elements(field, keys[i]->extra));
        links += all[i].outputs.count;
    }
    run_chains(run, prf, protocol_for_shares(prf, links), all, count);
}

struct chains chains_under(struct run *run, const struct key_use *key, struct prime_vector elements,
                           size_t length, struct prime_vector outputs)
{
    const struct prime_field *field = elements.field;
    struct prime_vector start = FUNCTIONS[key->header->prf->function].starts_with_link
                                    ? prime_part(as_elements(field, key->extra), length - 1, 1)
                                    : shared_number(run, field, length);

    return (struct chains){as_elements(field, key->value), start, elements, length, outputs};
}

static void evaluate(struct run *run, const struct prf *prf, symphony_prf_protocol protocol,
                     struct job *const *jobs, size_t count)
{
    const struct prime_field *field = prf_field(prf);
    struct chains *all = scratch(run, count * sizeof *all);

    for (size_t i = 0; i < count; i++)
        all[i] = chains_under(run, jobs[i]->key, as_elements(field, jobs[i]->data),
                              jobs[i]->piece.length, as_elements(field, jobs[i]->output));
    run_chains(run, prf, protocol, all, count);
}

const struct prf_code FIELD_PRF_CODE = {extra_bytes, prepare, .evaluate = evaluate};
