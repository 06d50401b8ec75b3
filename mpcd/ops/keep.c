#include "mpcd/ops/keep.h"

#include <string.h>

symphony_status store_record(struct batch *batch, struct task *task)
{
    return commit_version(batch->run, batch->host, &task->record);
}

symphony_status keep_record(struct batch *batch, struct task *task)
{
    struct record *record = &task->record;

    memcpy(record->object.run, batch->run->id, ID_BYTES);
    TRY(is_temporary(&record->object) ? lease_put(batch->host->leases, task->request->lease,
                                                  record->object.id, record, sizeof *record)
                                      : store_record(batch, task));
    put_object(&task->public_part, &record->object);
    return SYMPHONY_OK;
}

symphony_status destroy_record(struct batch *batch, struct task *task)
{
    struct record *record = &task->record;

    if (!is_temporary(&record->object))
        return commit_end(batch->run, batch->host, record);
    lease_get(batch->host->leases, task->request->lease, record->object.id, LEASE_DESTROY, record,
              sizeof *record);
    return SYMPHONY_OK;
}
