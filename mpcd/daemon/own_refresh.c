#include "mpcd/daemon/own_refresh.h"

#include <string.h>

#include "mpcd/base/log.h"

/* A leader that masks fewer rows a second is slow on purpose, or had better be helped. */
#define LEAST_PACE 100

/* Most failures pass at once: a follower was a moment behind, or a client changed a row. */
#define FIRST_RETRY_MS 50
#define MOST_DOUBLINGS 7

static bool is_our_turn(struct own_refresh *refresh, const struct ledger_standing *standing,
                        int64_t patience_ms)
{
    refresh->due_since = refresh->due_since ? refresh->due_since : clock_ms();
    refresh->most_rows = max_size(refresh->most_rows, standing->old_rows);

    int64_t earned_ms = (int64_t)(refresh->most_rows - standing->old_rows) * 1000 / LEAST_PACE;
    return patience_ms == 0 || clock_ms() >= refresh->due_since + patience_ms + earned_ms;
}

/* Moves `after` up to the next object under an old generation, or back to the start. */
static bool seek_old_object(struct store *store, const uint8_t newest[DIGEST_BYTES],
                            uint8_t after[ID_BYTES])
{
    struct record record;

    while (store_next_any(store, after, &record) == SYMPHONY_OK) {
        if (!digest_equal(record.masked.generation, newest))
            return true;
        memcpy(after, record.object.id, ID_BYTES);
    }
    memset(after, 0, ID_BYTES);
    return false;
}

bool own_refresh_next(struct own_refresh *refresh, struct host *host,
                      const struct ledger_standing *standing, int64_t patience_ms,
                      struct own_request *step)
{
    if (!standing->refresh_due) {
        if (refresh->due_since)
            log_line("the refresh after the change of members has ended");
        *refresh = (struct own_refresh){0};
        return false;
    }
    if (!is_our_turn(refresh, standing, patience_ms) || clock_ms() < refresh->next_try)
        return false;
    if (!standing->generation_due &&
        !seek_old_object(&host->store, standing->generation, refresh->after)) {
        own_refresh_note(refresh, SYMPHONY_E_NO_KEY);
        return false;
    }
    step->operation = OPERATION_OWN_REFRESH;
    memcpy(step->object, refresh->after, ID_BYTES);
    return true;
}

void own_refresh_note(struct own_refresh *refresh, symphony_status status)
{
    if (status == SYMPHONY_OK) {
        refresh->failures = 0;
        return;
    }
    if (refresh->failures == MOST_DOUBLINGS)
        log_line("the refresh after the change of members is held up; see `mpcctl status` and the "
                 "audit logs");
    refresh->next_try =
        clock_ms() + (FIRST_RETRY_MS << min_size(refresh->failures++, MOST_DOUBLINGS));
}
