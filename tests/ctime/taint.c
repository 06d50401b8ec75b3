#include "tests/ctime/taint.h"

#include "proto/digest.h"

bool is_secret(const void *byte)
{
    uint8_t undefined = 0;

    return VALGRIND_GET_VBITS(byte, &undefined, 1) == 1 && undefined != 0;
}

/* A digest goes only to whoever holds what it is of, or hides it under a salt. */
WRAPPED(digest_end);
void __wrap_digest_end(struct digest *digest, uint8_t *out, size_t length)
{
    __real_digest_end(digest, out, length);
    PUBLIC(out, length);
}

/* Whether two copies of a share are equal tells nothing of it. */
WRAPPED(sodium_memcmp);
int __wrap_sodium_memcmp(const void *const a, const void *const b, size_t length)
{
    int result = __real_sodium_memcmp(a, b, length);

    PUBLIC(&result, sizeof result);
    return result;
}
