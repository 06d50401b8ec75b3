/* Three whole parties on a ring, each with its store and policy,
 * and a client that has no socket. */
#ifndef TESTS_SUPPORT_RIG_H
#define TESTS_SUPPORT_RIG_H

#include "mpcd/batch/batch.h"
#include "mpcd/store/store_write.h"
#include "proto/key_source.h"
#include "tests/support/ring.h"

#define MAX_ERRANDS 4

/* One request: what each party is sent, and what it replied. */
struct errand {
    struct buffer bodies[PARTIES], replies[PARTIES];
};

struct rig {
    struct ring ring;
    struct host hosts[PARTIES];
    struct errand errands[MAX_ERRANDS];
    size_t count;
    struct span passes[PARTIES];
    uint8_t client;           /* the byte that the caller's public key consists of: 1 or 2 */
    unsigned other_client_at; /* the parties whose channels show the other of the two */
};

/* Both clients may do everything, unless `grants` gives a party other allow lines. */
struct rig *rig_new(const char *const grants[PARTIES]);

/* As after a failed lane: new links and pools, and alarms cleared. */
void rig_reconnect(struct rig *rig);

/* Each adds a request to the next batch. `vouchers` is an errand whose replies have them. */
struct errand *ask(struct rig *rig, struct buffer *header, struct span input,
                   const struct errand *vouchers);
struct errand *ask_compute(struct rig *rig, const struct compute_header *header, struct piece piece,
                           struct span input, const struct errand *vouchers);
struct errand *ask_create(struct rig *rig, const struct object *object,
                          const struct key_source *source, struct span value);

/* Runs the batch. `rig_serve` also begins the next one; the errands stay until they are reused. */
void rig_run(struct rig *rig);
void rig_serve(struct rig *rig);

struct reply_view reply_of(const struct errand *errand, unsigned party);
void assert_refused(const struct errand *errand, symphony_status status);

/* Joins the replies, which must all be results. The bytes are valid until the next call. */
struct span output_of(const struct errand *errand);
struct object object_of(const struct errand *errand);

/* A key in the default token that allows all the ordinary usages. */
struct object key_named(const char *name, symphony_key_type type, size_t bytes,
                        symphony_origin origin);
struct object rig_import(struct rig *rig, struct object object, const uint8_t *value);
struct compute_header header_for(const struct object *key, symphony_mechanism mechanism,
                                 symphony_usage usage);

/* Keeps an errand's replies, for use as vouchers after later batches. */
struct errand errand_keep(struct errand *errand);

#endif
