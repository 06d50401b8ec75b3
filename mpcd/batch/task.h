/* The inside of a batch: what batch.c, agreement.c and the handlers of operations share. */
#ifndef MPCD_BATCH_TASK_H
#define MPCD_BATCH_TASK_H

#include "mpcd/access/caller.h"
#include "mpcd/batch/request.h"
#include "mpcd/primitive/job.h"
#include "proto/key_source.h"

/* A key and what is prepared from it, once for all the tasks of a batch that use it alike. */
struct batch_key {
    struct key_use use;
    struct cache_key cached;
    bool wanted, rebuild;
};

/* A request within a batch. All of it lives in the run's scratch memory. */
struct task {
    struct request *request;
    struct caller caller;
    const struct handler *handler;
    bool live; /* admitted, and not refused or answered since */

    struct digest subject; /* of what the parties must have in common to evaluate it (rule 9) */
    struct record record;  /* the object that it uses, changes or makes */
    struct secret input, output;
    struct secret verdicts; /* a byte for each; they are opened once the check has passed */
    struct buffer public_part, voucher;

    /* For the audit log. */
    symphony_status status;
    const char *other_key; /* the name of a parent, an original or a wrapping key */
    size_t wrong;          /* how many verdicts were */

    /* OPERATION_COMPUTE */
    struct compute_header header;
    struct batch_key *key;
    struct job *jobs;
    size_t job_count;
    bool vouched;

    /* OPERATION_CREATE and OPERATION_WRAP */
    struct key_source source;
    struct secret parent; /* the key that derives, wraps or unwraps */

    /* OPERATION_REFRESH */
    bool only_looks; /* each party names its next object, on which they need not agree */
};

struct batch {
    const struct operations *operations;
    struct host *host;
    struct run *run;
    struct task *tasks;
    size_t count;
    struct batch_key *keys;
    size_t key_count;
    uint64_t epoch; /* of the cache, when the batch began */
    bool audits;    /* the last write to the audit log had succeeded then */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `task` is a name that the macro declares. */
#define FOR_EACH_LIVE(task, batch)                                                                 \
    for (struct task *task = (batch)->tasks; task < (batch)->tasks + (batch)->count; task++)       \
        if (task->live)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The stages of one operation. Any but `admit` may be NULL. */
struct handler {
    const char *name; /* in the audit log */

    /* Local. Reads the rest of the header, applies the policy, and adds to the subject. */
    symphony_status (*admit)(struct batch *batch, struct task *task, struct reader *header);

    /* Before the check, and after the jobs of all tasks. */
    void (*evaluate)(struct batch *batch, struct task *task);

    /* Only after the check has passed, with the task's verdicts opened. Commits state, and
     * completes the reply. */
    symphony_status (*finish)(struct batch *batch, struct task *task, const uint8_t *verdicts);

    /* Local, and before `admit`. Reads the header, if what the request is charged depends on it. */
    symphony_status (*parse)(struct batch *batch, struct task *task, struct reader *header);

    bool free; /* it only looks things up, and counts as no operation */
};

struct operations {
    const struct handler *handlers[OPERATION_LIMIT]; /* NULL: refused */

    /* Rounds, before any handler's own `evaluate`. For work in which tasks share their rounds. */
    void (*evaluate_together)(struct batch *batch);
};

/* Answers the task with `status` and failure_text(). */
void task_refuse(struct task *task, symphony_status status);

/* The failure for a header that `reader` could not read to its end, if it could not. */
symphony_status header_done(const struct reader *reader);

/* Loads a stored or temporary object if the client may use it, and adds it to the subject. */
symphony_status task_load(struct batch *batch, struct task *task, const uint8_t id[ID_BYTES],
                          enum right rights, struct record *record);

/* Whether the store has room for a new object, and its name is free. */
symphony_status task_may_store(const struct batch *batch, const struct object *object);

/* Makes the object's id, sharing and metadata part of what the parties compare. */
symphony_status task_concerns(struct task *task, const struct object *object);

#endif
