/* The Cacophony project's vectors for both suites. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "proto/noise.h"
#include "proto/text.h"
#include "tests/support/test.h"

#define PATH VECTORS "/noise/ik.json"
#define MESSAGES 6
#define EXIT_SKIPPED 77

/* The next hex string with this name. It is valid for the next several calls. */
static struct span field(const char **json, const char *name)
{
    static uint8_t store[8][256];
    static size_t turn;
    char hex[513] = "";
    size_t length = 0;

    *json = strstr(*json, name);
    ck_assert(*json && sscanf(*json + strlen(name), "\": \"%512[0-9a-f]", hex) == 1);
    ck_ok(parse_hex(hex, store[++turn % 8], sizeof store[0], &length));
    return (struct span){store[turn % 8], length};
}

static struct identity identity_at(const char **json, const char *name)
{
    struct identity identity;

    memcpy(identity.secret, field(json, name).bytes, SECRET_BYTES);
    identity_complete(&identity);
    return identity;
}

static void begin(struct noise_handshake *handshake, enum noise_suite suite, const char **json,
                  bool initiator)
{
    struct span prologue = field(json, "_prologue");
    struct identity local = identity_at(json, "_static"),
                    ephemeral = identity_at(json, "_ephemeral");

    noise_begin(handshake, suite, prologue, &local, &ephemeral,
                initiator ? field(json, "_remote_static").bytes : NULL);
}

START_TEST(both_suites_give_the_published_messages)
{
    enum noise_suite suite = (enum noise_suite)_i;
    struct noise_handshake ends[2];
    struct noise_cipher send[2], receive[2];
    struct buffer file = {0};

    ck_ok(read_file(PATH, 1 << 20, &file));
    const char *json = strstr((char *)file.bytes, suite == NOISE_AESGCM ? "AESGCM" : "ChaChaPoly");
    begin(&ends[0], suite, &json, true);
    begin(&ends[1], suite, &json, false);

    for (size_t i = 0; i < MESSAGES; i++) {
        struct span payload = field(&json, "payload"), expected = field(&json, "ciphertext");
        struct buffer sent = {0}, got = {0};

        if (i < 2) {
            ck_assert((i ? noise_write_second : noise_write_first)(&ends[i], payload, &sent));
            ck_assert((i ? noise_read_second : noise_read_first)(&ends[!i], expected, &got));
        } else {
            noise_encrypt(&send[i % 2], (struct span){0}, payload,
                          put_space(&sent, expected.length));
            ck_assert(noise_decrypt(&receive[!(i % 2)], (struct span){0}, expected,
                                    put_space(&got, payload.length)));
        }
        ck_assert(span_equal(buffer_span(&sent), expected) &&
                  span_equal(buffer_span(&got), payload));
        for (size_t end = 0; end < 2 && i == 1; end++)
            noise_split(&ends[end], &send[end], &receive[end]);
        buffer_free(&sent);
        buffer_free(&got);
    }
    buffer_free(&file);
}
END_TEST

void add_tests(TCase *tests)
{
    if (access(PATH, R_OK) != 0) {
        puts("skipped: there is no " PATH);
        exit(EXIT_SKIPPED);
    }
    tcase_add_loop_test(tests, both_suites_give_the_published_messages,
                        noise_suite_available(NOISE_AESGCM) ? NOISE_AESGCM : NOISE_CHACHAPOLY,
                        NOISE_CHACHAPOLY + 1);
}
