#include "tests/support/rig.h"

#include <stdio.h>
#include <stdlib.h>

#include "mpcd/ops/operations.h"

static const char *policy_with(const char *grants)
{
    char text[1024] = "";

    for (uint8_t client = 1; client <= 2; client++) {
        uint8_t key[PUBLIC_KEY_BYTES];

        memset(key, client, sizeof key);
        snprintf(text + strlen(text), sizeof text - strlen(text),
                 "[client c%u]\npublic_key = %s\n%s\n", client, public_key_text(key).hex,
                 grants ? grants : "allow = all, export, purge, refresh on *");
    }
    return write_test_file("policy", text);
}

static struct lease_id lease_of(uint8_t client)
{
    return (struct lease_id){{client}};
}

struct rig *rig_new(const char *const grants[PARTIES])
{
    static struct rig rig;
    static unsigned files;

    rig.client = 1;
    ring_init(&rig.ring);
    ring_use_kernel(&rig.ring, kernel_available(0));
    for (unsigned party = 0; party < PARTIES; party++) {
        struct config config = {party, .grace_days = 1, .max_objects = 10000};
        uint8_t key[SECRET_BYTES];

        fill_random(key, sizeof key);
        snprintf(config.policy, sizeof config.policy, "%s",
                 policy_with(grants ? grants[party] : NULL));
        snprintf(config.store, sizeof config.store, "%s%u", test_path("store"), files);
        snprintf(config.audit, sizeof config.audit, "%s%u", test_path("audit"), files++);
        ck_ok(host_open(&rig.hosts[party], &config, key));
        ck_ok(lease_connect(rig.hosts[party].leases, lease_of(1)));
        ck_ok(lease_connect(rig.hosts[party].leases, lease_of(2)));
    }
    return &rig;
}

void rig_reconnect(struct rig *rig)
{
    for (unsigned party = 0; party < PARTIES; party++) {
        struct seat *seat = &rig->ring.seats[party];

        /* What run_open() would leave, without the cost of mapping its memory again. */
        seat->run.status = SYMPHONY_E_UNAVAILABLE;
        run_end(&seat->run);
        seat->run.status = SYMPHONY_OK;
        seat->conduct = honest_round;
        if (alarms_count(&rig->hosts[party].alarms) > 0)
            require(alarms_clear(&rig->hosts[party].alarms) == SYMPHONY_OK);
    }
}

struct errand *ask(struct rig *rig, struct buffer *header, struct span input,
                   const struct errand *vouchers)
{
    struct errand *errand = &rig->errands[rig->count++];
    struct buffer held[PARTIES] = {0};

    require(rig->count <= MAX_ERRANDS);
    for (unsigned party = 0; party < PARTIES; party++) {
        buffer_set(&held[party], vouchers ? reply_of(vouchers, party).voucher : (struct span){0});
        buffer_clear(&errand->bodies[party]);
    }
    ck_ok(request_split(errand->bodies, (struct request_id){1, rig->count}, buffer_span(header),
                        input, held, rig->passes));
    for (unsigned party = 0; party < PARTIES; party++)
        buffer_free(&held[party]);
    buffer_free(header);
    return errand;
}

struct errand *ask_compute(struct rig *rig, const struct compute_header *header, struct piece piece,
                           struct span input, const struct errand *vouchers)
{
    struct buffer encoded = {0};

    put_u8(&encoded, OPERATION_COMPUTE);
    put_compute_header(&encoded, header);
    put_piece(&encoded, &piece);
    return ask(rig, &encoded, input, vouchers);
}

struct errand *ask_create(struct rig *rig, const struct object *object,
                          const struct key_source *source, struct span value)
{
    struct buffer encoded = {0};

    put_u8(&encoded, OPERATION_CREATE);
    put_object(&encoded, object);
    put_key_source(&encoded, source ? source : &(struct key_source){0});
    return ask(rig, &encoded, value, NULL);
}

static void serve(struct run *run, void *context)
{
    struct rig *rig = context;
    struct proposal proposal = {.count = rig->count};
    struct request *requests[MAX_ERRANDS] = {0};
    uint8_t client[PUBLIC_KEY_BYTES];

    memset(client, rig->client, sizeof client);
    for (size_t i = 0; i < proposal.count; i++) {
        struct span body = buffer_span(&rig->errands[i].bodies[run->party]);

        require(request_new(run->party, client, lease_of(rig->client), body, &requests[i]) ==
                SYMPHONY_OK);
        memcpy(proposal.names[i], requests[i]->name, ID_BYTES);
        if (rig->other_client_at >> run->party & 1)
            memset(requests[i]->client, 3 - rig->client, PUBLIC_KEY_BYTES);
    }
    require(requests[0] != NULL);
    batch_run(&OPERATIONS, &rig->hosts[run->party], run, requests[0]->kind, &proposal, requests);
    for (size_t i = 0; i < proposal.count; i++) {
        buffer_set(&rig->errands[i].replies[run->party], buffer_span(&requests[i]->reply));
        request_free(requests[i]);
    }
}

void rig_run(struct rig *rig)
{
    ring_run(&rig->ring, serve, rig);
}

void rig_serve(struct rig *rig)
{
    rig_run(rig);
    rig->count = 0;
}

struct reply_view reply_of(const struct errand *errand, unsigned party)
{
    struct reply_view reply;
    bool sound = reply_read(buffer_span(&errand->replies[party]), &reply);

    require(sound);
    return reply;
}

void assert_refused(const struct errand *errand, symphony_status status)
{
    for (unsigned party = 0; party < PARTIES; party++)
        ck_assert_int_eq(reply_of(errand, party).status, status);
}

struct span output_of(const struct errand *errand)
{
    static struct buffer joined;
    struct reply_view replies[PARTIES];

    for (unsigned party = 0; party < PARTIES; party++) {
        replies[party] = reply_of(errand, party);
        ck_ok(replies[party].status);
    }
    buffer_clear(&joined);
    ck_ok(reply_join(replies, &joined));
    return buffer_span(&joined);
}

struct object object_of(const struct errand *errand)
{
    struct object object = {0};

    output_of(errand);

    struct reader reader = reader_of(reply_of(errand, 0).public_part);
    ck_assert_uint_ne(get_u8(&reader), 0);
    get_object(&reader, &object);
    ck_assert(reader_done(&reader));
    return object;
}

struct object key_named(const char *name, symphony_key_type type, size_t bytes,
                        symphony_origin origin)
{
    struct object object = {.token = DEFAULT_TOKEN,
                            .object_class = OBJECT_KEY,
                            .origin = origin,
                            .rules = {type, (uint16_t)bytes, .usages = ORDINARY_USAGES}};

    snprintf(object.name, sizeof object.name, "%s", name);
    return object;
}

struct object rig_import(struct rig *rig, struct object object, const uint8_t *value)
{
    struct errand *errand =
        ask_create(rig, &object, NULL, (struct span){value, object.rules.bytes});

    rig_serve(rig);
    return object_of(errand);
}

struct compute_header header_for(const struct object *key, symphony_mechanism mechanism,
                                 symphony_usage usage)
{
    struct compute_header header = {mechanism_find(mechanism), usage};

    header.tag_bytes = (uint32_t)header.mechanism->tag_bytes;
    if (key)
        memcpy(header.key.id, key->id, ID_BYTES);
    return header;
}

struct errand errand_keep(struct errand *errand)
{
    struct errand kept = *errand;

    *errand = (struct errand){0};
    return kept;
}
