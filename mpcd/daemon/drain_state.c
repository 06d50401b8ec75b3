#include "mpcd/daemon/drain_state.h"

#include "proto/health.h"

/* It counts before it looks, so that a drain which has found nothing owed stays right. */
symphony_status drain_admit(struct drain *drain, const struct request *request, bool *owed)
{
    drain->owed += !*owed;
    if (drain->draining && !streams_expect(&drain->streams, request)) {
        drain->owed -= !*owed;
        return fail(SYMPHONY_E_UNAVAILABLE, DRAINING_TEXT);
    }
    *owed = true;
    return SYMPHONY_OK;
}

void drain_settle(struct drain *drain, bool *owed)
{
    drain->owed -= *owed;
    *owed = false;
}
