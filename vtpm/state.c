/*
 * Puts the mark in front of the permanent and the volatile state, and demands it there.
 *
 * The stock libtpms would take wrapped keys for clear ones, and ours clear keys for wrapped ones.
 * swtpm's encryption is not enough to prevent that, since it accepts a migration in the clear.
 *
 * The permanent state decides the TPM's version, because a migration or a snapshot may bring a TPM
 * of any version into any folder.
 */
#include <string.h>

#include "vtpm/root.h"

HOOK(PERSISTENT_ALL_Marshal);
HOOK(PERSISTENT_ALL_Unmarshal);
HOOK(VolatileState_Marshal);
HOOK(VolatileState_Unmarshal);

/* It needs no memory and no daemon: a state that cannot be written puts a TPM in failure mode. */
static uint16_t put_mark(uint8_t **at, int32_t *left)
{
    return Array_Marshal(root.mark_bytes.bytes, (uint16_t)root.mark_bytes.length, at, left);
}

static symphony_status take_mark(uint8_t **at, int32_t *left, struct mark *mark)
{
    size_t length = 0;

    TRY(mark_parse((struct span){*at, (size_t)*left}, mark, &length));
    if (memcmp(mark->root_id, root.mark.root_id, ID_BYTES) != 0)
        return fail(SYMPHONY_E_CONFIG, "it was made under another root key, %s", mark->root_name);
    *at += length;
    *left -= (int32_t)length;
    return SYMPHONY_OK;
}

static tpm_rc refuse(const char *cause)
{
    LOG("cannot use this TPM state: %s", cause);
    return TPM_RC_INTEGRITY;
}

uint32_t __wrap_PERSISTENT_ALL_Marshal(uint8_t **at, int32_t *left)
{
    uint16_t length = put_mark(at, left);

    return length + __real_PERSISTENT_ALL_Marshal(at, left);
}

tpm_rc __wrap_PERSISTENT_ALL_Unmarshal(uint8_t **at, int32_t *left)
{
    struct mark mark;

    if (take_mark(at, left, &mark) != SYMPHONY_OK)
        return refuse(failure_text());
    root_set_version(mark.version);
    return __real_PERSISTENT_ALL_Unmarshal(at, left);
}

uint16_t __wrap_VolatileState_Marshal(uint8_t **at, int32_t *left)
{
    uint16_t length = put_mark(at, left);

    return (uint16_t)(length + __real_VolatileState_Marshal(at, left));
}

tpm_rc __wrap_VolatileState_Unmarshal(uint8_t **at, int32_t *left)
{
    struct mark mark;

    if (take_mark(at, left, &mark) != SYMPHONY_OK)
        return refuse(failure_text());
    if (mark.version != root.mark.version)
        return refuse("its volatile and permanent parts are of two TPMs: give both of one");
    return __real_VolatileState_Unmarshal(at, left);
}
