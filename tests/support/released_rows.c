#include "tests/support/released_rows.h"

#include <stdio.h>

#include "tests/support/test.h"

static struct object object_numbered(unsigned number, uint32_t revision, size_t bytes)
{
    struct object object = {.id = {(uint8_t)(number >> 8), (uint8_t)number},
                            .token = DEFAULT_TOKEN,
                            .revision = revision,
                            .object_class = OBJECT_KEY,
                            .origin = SYMPHONY_IMPORTED,
                            .rules = {SYMPHONY_KEY_SECRET, (uint16_t)bytes}};

    snprintf(object.name, sizeof object.name, "k%u", number);
    fill_random(object.run, ID_BYTES);
    return object;
}

struct dealt deal_released(unsigned number, uint32_t revision, struct span value)
{
    struct object object = object_numbered(number, revision, value.length);
    uint8_t shares[PARTIES][SYMPHONY_MAX_KEY_BYTES], salts[PARTIES][SALT_BYTES];
    struct dealt dealt = {0};

    fill_random(salts, sizeof salts);
    memcpy(shares[0], value.bytes, value.length);
    for (unsigned share = 1; share < PARTIES; share++) {
        fill_random(shares[share], value.length);
        xor_bytes(shares[0], shares[share], value.length);
    }
    for (unsigned party = 0; party < PARTIES; party++) {
        dealt.of[party].object = object;
        for (unsigned side = 0; side < SIDES; side++) {
            memcpy(dealt.of[party].shares[side], shares[(party + side) % PARTIES], value.length);
            memcpy(dealt.of[party].salts[side], salts[(party + side) % PARTIES], SALT_BYTES);
        }
    }
    for (unsigned party = 0; party < PARTIES; party++)
        released_commitment(dealt.of[party].commitment, &dealt.of[neighbour(party, NEXT)], NEXT);
    return dealt;
}

void open_released_store(struct store *store, const char *name, unsigned host)
{
    ck_ok(store_open(store, test_path(name), (const uint8_t[SECRET_BYTES]){1}, host));
    ck_ok(database_add_released_tables(store->database));
    ck_ok(database_run(store->database, "PRAGMA synchronous = OFF", NULL, NULL, NULL));
}

void prepare_released(struct store *store, const struct released_record *record)
{
    static const char prepare[] =
        "INSERT INTO changes VALUES (?2, ?1, 1, true);"
        "INSERT INTO objects (" SEALED_COLUMNS ", current, since) VALUES (?1, ?2,"
        " CAST(?3 AS TEXT), CAST(?4 AS TEXT), CAST(?5 AS INTEGER), ?6, ?7, ?4, ?1, false, 0)";
    const struct object *object = &record->object;
    struct buffer metadata = {0}, sealed = {0};

    released_seal(&metadata, &sealed, &store->key, record);
    ck_ok(
        database_run(store->database, prepare,
                     VALUES(id_span(object->id), id_span(object->run), span_of_text(object->token),
                            span_of_text(object->name), NUMBER_VALUE(object->state),
                            buffer_span(&metadata), buffer_span(&sealed)),
                     NULL, NULL));
    buffer_free(&metadata);
    buffer_free(&sealed);
}
