/*
 * The PRF of Naor and Reingold on P-256: Figure 6 of Grassi, Rechberger, Rotaru, Scholl and Smart
 * (2016). For the bits h_1 to h_n, the client gets the base times the product of
 *
 *     f_0 = k_0   and   f_i = 1 + h_i (k_i - 1).
 *
 * The exponent itself goes to nobody: those of two messages would show a part of the key (rule F7).
 * A vector here has one row for each message.
 */
#include "mpcd/prime/convert.h"
#include "mpcd/prime/products.h"
#include "mpcd/primitive/ecdh.h"
#include "mpcd/primitive/prf_functions.h"

static const struct curve_group *const GROUP = &CURVES[CURVE_NIST256];

struct operands {
    size_t messages, n;
    struct prime_vector k_0;         /* rows of 1 */
    struct prime_vector h, k_less_1; /* rows of n */
};

static struct public_vector number(struct run *run, int64_t value)
{
    return public_number(run, GROUP->order, value);
}

/* Two rounds. The bits come in binary, so a client cannot make one 2 (rule F4). */
static struct operands gather(struct run *run, size_t n, struct job *const *jobs, size_t count)
{
    size_t messages = 0;

    for (size_t i = 0; i < count; i++)
        messages += jobs[i]->piece.messages;

    struct secret bits = secret_zeros(run, messages * n / 8);
    struct prime_vector k_0 = prime_new(run, GROUP->order, messages);
    struct prime_vector k = prime_new(run, GROUP->order, messages * n);
    for (size_t i = 0, at = 0; i < count; at += jobs[i++]->piece.messages) {
        struct scope scope = scope_enter(run);
        struct prime_vector key = prime_of_bytes(run, GROUP->order, jobs[i]->key->value);
        size_t rows = jobs[i]->piece.messages;

        secret_copy(secret_after(bits, at * n / 8), jobs[i]->data);
        prime_copy(prime_part(k_0, at, rows), prime_part(key, 0, 1));
        prime_copy(prime_part(k, at * n, rows * n),
                   prime_add_public(run, prime_part(key, 1, n), number(run, -1)));
        scope_leave(run, scope);
    }
    return (struct operands){messages, n, k_0, prime_from_bits(run, GROUP->order, bits, k.count),
                             k};
}

/* The protocol `log`: 2 + log2 n rounds. Neighbours are multiplied until each row is one. */
static struct prime_vector exponents_by_tree(struct run *run, const struct operands *in)
{
    struct prime_vector f = prime_mul(run, in->h, in->k_less_1);

    prime_add_public_to(run, f, number(run, 1));
    while (f.count > in->messages) {
        size_t half = f.count / 2;

        f = prime_mul(run, prime_every(run, f, 0, 2, half), prime_every(run, f, 1, 2, half));
    }
    return prime_mul(run, f, in->k_0);
}

/* Rows of n + 1: one of `heads`, and then the first n of that row of x. */
static struct prime_vector prefixed(struct run *run, const struct operands *in,
                                    struct prime_vector heads, struct prime_vector x)
{
    struct prime_vector rows = prime_new(run, x.field, in->messages * (in->n + 1));

    for (size_t m = 0; m < in->messages; m++) {
        prime_copy(prime_part(rows, m * (in->n + 1), 1), prime_part(heads, m % heads.count, 1));
        prime_copy(prime_part(rows, m * (in->n + 1) + 1, in->n),
                   prime_part(x, m * (x.count / in->messages), in->n));
    }
    return rows;
}

static struct public_vector row_products(struct run *run, struct public_vector x, size_t length)
{
    struct public_vector products = public_new(run, x.field, x.count / length);

    for (size_t m = 0; m < products.count; m++) {
        limb *product = public_at(products, m);

        field_set(x.field, product, 1);
        for (size_t i = 0; i < length; i++)
            field_mul(x.field, product, product, public_at(x, m * length + i));
    }
    return products;
}

/*
 * The protocol `const`, after Bar-Ilan and Beaver (1989): three rounds and a check. With random r
 * and s, and r_(-1) = 1, it opens
 *
 *     w_i = r_i s_i   and   d_i = f_i r_(i-1) s_i.
 *
 * Those are uniform, because no k_i is zero (rule F5) and each message has masks of its own (rule
 * F7). In the product of the d_i / w_i all masks cancel but r_n.
 */
static struct prime_vector exponents_by_masks(struct run *run, const struct operands *in)
{
    size_t length = in->n + 1, all = in->messages * length;
    struct prime_vector r = prime_random(run, GROUP->order, all);
    struct prime_vector s = prime_random(run, GROUP->order, all);
    struct prime_vector r_before = prefixed(run, in, prime_of_public(run, number(run, 1)), r);

    enum { F_LESS_1, W, MASK };
    struct prime_product first[] = {
        [F_LESS_1] = {in->h, in->k_less_1, 1}, [W] = {r, s, 1}, [MASK] = {r_before, s, 1}};
    prime_products(run, first, COUNT_OF(first));
    prime_add_public_to(run, first[F_LESS_1].result, number(run, 1));

    struct prime_vector f = prefixed(run, in, in->k_0, first[F_LESS_1].result);
    struct prime_vector d = prime_mul(run, f, first[MASK].result);

    verify(run); /* rule F2 */
    struct public_vector opened = prime_open(run, prime_join(run, d, first[W].result));
    struct public_vector all_d = row_products(run, public_part(opened, 0, all), length);
    struct public_vector all_w = row_products(run, public_part(opened, all, all), length);

    return prime_scale(run, prime_every(run, r, in->n, length, in->messages),
                       public_mul(run, all_d, public_invert(run, all_w)));
}

static void evaluate(struct run *run, const struct prf *prf, symphony_prf_protocol protocol,
                     struct job *const *jobs, size_t count)
{
    struct operands in = gather(run, prf->size, jobs, count);
    struct prime_vector exponents = protocol == SYMPHONY_PROTOCOL_CONST
                                        ? exponents_by_masks(run, &in)
                                        : exponents_by_tree(run, &in);

    for (size_t i = 0, at = 0; i < count; at += jobs[i++]->piece.messages)
        ecdh_answer(GROUP, prime_part(exponents, at, jobs[i]->piece.messages), GROUP->points.base,
                    jobs[i]->output);
}

const struct prf_code NAOR_REINGOLD_CODE = {.evaluate = evaluate};
