/* A backup's file, and what is inside its box, which anybody with the public key can choose. */
#include <sodium.h>

#include "mpcd/mpcctl/backup_format.h"
#include "tests/fuzz/fuzz.h"

#define HEAD "SYMBACK\1"

static struct identity key = {{1}}, party = {{0, 2}};
static struct fingerprint fingerprint;

void set_up(void)
{
    struct backup backup = {.identity = {party.secret, SECRET_BYTES},
                            {key.secret, SECRET_BYTES},
                            span_of_text("config"),
                            span_of_text("policy"),
                            span_of_text("store")};
    static struct buffer file, plain;

    identity_complete(&key);
    identity_complete(&party);
    memcpy(backup.cluster.members[0].public_key, party.public_key, PUBLIC_KEY_BYTES);
    fingerprint = cluster_fingerprint(&backup.cluster);
    ck_ok(backup_seal(&file, &backup, key.public_key));
    ck_ok(backup_open(&backup, &plain, buffer_span(&file), &key, fingerprint.bytes));
    seed(0, buffer_span(&file));
    seed(1, buffer_span(&plain));
}

void fuzz(struct reader input)
{
    struct buffer file = {0}, plain = {0};
    struct backup backup;

    if (get_u8(&input) % 2) {
        put_bytes(&file, HEAD, strlen(HEAD));
        ck_assert_int_eq(crypto_box_seal(put_space(&file, crypto_box_SEALBYTES + input.rest.length),
                                         input.rest.bytes, input.rest.length, key.public_key),
                         0);
    } else {
        put_bytes(&file, input.rest.bytes, input.rest.length);
    }
    if (backup_open(&backup, &plain, buffer_span(&file), &key, fingerprint.bytes) == SYMPHONY_OK)
        ck_assert(backup.party == 0 &&
                  backup.config.length + backup.policy.length + backup.store.length < plain.length);
    buffer_free(&file);
    buffer_free(&plain);
}
