/* Hands the keys and jobs of PRFs to the code of their function. */
#include "mpcd/primitive/prf_functions.h"

#include "mpcd/primitive/families.h"
#include "mpcd/primitive/groups.h"

static const struct prf_code *const CODE[FUNCTION_LIMIT] = {
    [FUNCTION_LEGENDRE_BIT] = &FIELD_PRF_CODE,
    [FUNCTION_LEGENDRE] = &FIELD_PRF_CODE,
    [FUNCTION_LEGENDRE2] = &FIELD_PRF_CODE,
    [FUNCTION_MIMC] = &FIELD_PRF_CODE,
    [FUNCTION_NAOR_REINGOLD] = &NAOR_REINGOLD_CODE,
    [FUNCTION_LOWMC] = &LOWMC_CODE,
    [FUNCTION_OPRF] = &OPRF_CODE,
};

static const struct prf_code *code_of(const struct compute_header *header)
{
    return CODE[header->prf->function];
}

size_t prf_extra_bytes(const struct compute_header *header, size_t longest)
{
    const struct prf_code *code = code_of(header);

    return code->extra_bytes ? code->extra_bytes(header->prf, longest) : 0;
}

symphony_status prf_admit(const struct job *job)
{
    const struct prf_code *code = code_of(job->header);

    return code->admit ? code->admit(job) : SYMPHONY_OK;
}

static uint32_t type_of_key(const void *item)
{
    return (*(struct key_use *const *)item)->header->prf->type;
}

static void prepare_type(struct run *run, void *items, size_t count)
{
    struct key_use *const *keys = items;
    const struct compute_header *header = keys[0]->header;

    if (code_of(header)->prepare)
        code_of(header)->prepare(run, header->prf, keys, count);
}

void prepare_prf(struct run *run, struct key_use *const *keys, size_t count)
{
    for_each_group(run, keys, count, sizeof(struct key_use *), type_of_key, prepare_type);
}

static uint32_t type_and_protocol(const void *item)
{
    const struct compute_header *header = (*(struct job *const *)item)->header;

    return (uint32_t)header->prf->type << 8 | header->protocol;
}

static void evaluate_type(struct run *run, void *items, size_t count)
{
    struct job *const *jobs = items;
    const struct compute_header *header = jobs[0]->header;
    symphony_prf_protocol protocol = header->protocol;
    size_t messages = 0;

    for (size_t i = 0; i < count; i++)
        messages += jobs[i]->piece.messages;
    if (protocol == SYMPHONY_PROTOCOL_AUTO)
        protocol = prf_choose(header->prf, messages);
    code_of(header)->evaluate(run, header->prf, protocol, jobs, count);
}

void evaluate_prf(struct run *run, struct job *const *jobs, size_t count)
{
    for_each_group(run, jobs, count, sizeof(struct job *), type_and_protocol, evaluate_type);
}
