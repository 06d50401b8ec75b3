/* What the prime-field engine makes public. */
#include "mpcd/prime/shares.h"
#include "tests/ctime/taint.h"

/* It is true of every share that was made honestly. */
WRAPPED(field_all_reduced);
bool __wrap_field_all_reduced(const struct prime_field *field, const void *elements, size_t count)
{
    bool reduced = __real_field_all_reduced(field, elements, count);

    PUBLIC(&reduced, sizeof reduced);
    return reduced;
}

WRAPPED(open_elements);
struct public_vector __wrap_open_elements(struct run *run, enum step step, struct prime_vector x)
{
    struct public_vector opened = __real_open_elements(run, step, x);

    PUBLIC(opened.elements, opened.count * opened.field->bytes);
    return opened;
}
