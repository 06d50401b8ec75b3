#include "client/client.h"

#include <sodium.h>
#include <string.h>

const char *symphony_version(void)
{
    return SYMPHONY_VERSION;
}

const char *symphony_last_error(void)
{
    return failure_text();
}

symphony_status read_sized(void *ours, size_t our_size, const void *theirs, const char *type)
{
    size_t size = 0;

    if (theirs)
        memcpy(&size, theirs, sizeof size);
    if (size <= sizeof size || size > 4096)
        return fail(SYMPHONY_E_USAGE, "a %s is missing, or its size is not set to its sizeof",
                    type);
    if (size > our_size && !sodium_is_zero((const uint8_t *)theirs + our_size, size - our_size))
        return fail(SYMPHONY_E_USAGE, "a %s uses members that libsymphony %s lacks: upgrade it",
                    type, SYMPHONY_VERSION);
    memset(ours, 0, our_size);
    memcpy(ours, theirs, min_size(size, our_size));
    return SYMPHONY_OK;
}

symphony_status check_room(size_t needed, const void *out, size_t capacity)
{
    if (needed > (out ? capacity : 0))
        return fail(SYMPHONY_E_USAGE, "the output needs room for %zu bytes, and has %zu", needed,
                    out ? capacity : 0);
    return SYMPHONY_OK;
}
