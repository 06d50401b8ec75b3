/* The server of RFC 9497's OPRF, in the suite ristretto255-SHA512: BlindEvaluate, with [k]. */
#include "mpcd/primitive/ecdh.h"
#include "mpcd/primitive/prf_functions.h"

static const struct curve_group *const GROUP = &CURVES[CURVE_RISTRETTO255];

static symphony_status admit(const struct job *job)
{
    return ecdh_admit(GROUP, job->piece.iv);
}

static void evaluate(struct run *run, const struct prf *prf, symphony_prf_protocol protocol,
                     struct job *const *jobs, size_t count)
{
    (void)protocol;
    for (size_t i = 0; i < count; i++) {
        struct prime_vector key = prime_of_bytes(run, GROUP->order, jobs[i]->key->value);
        struct reader blinded = reader_of(jobs[i]->piece.iv);

        for (struct secret rest = jobs[i]->output; rest.length > 0;)
            ecdh_answer(GROUP, key, get_span(&blinded, prf->input_bytes).bytes,
                        secret_take(&rest, GROUP->points.point_bytes));
    }
}

const struct prf_code OPRF_CODE = {.admit = admit, .evaluate = evaluate};
