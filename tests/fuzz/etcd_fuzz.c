/* Whatever etcd may send, or a cheater put there, and what mpcctl sends the daemon about etcd. */
#include <ctype.h>

#include "mpcd/etcd/reply.h"
#include "mpcd/etcd/urls.h"
#include "proto/printable.h"
#include "tests/fuzz/fuzz.h"
#include "tests/ledger/memory_etcd.h"
#include "tests/ledger/scene.h"

#define CHEATER 3
#define HEADER "{\"header\":{\"cluster_id\":\"7\",\"revision\":\"9\"}"

enum kind { SUCCESS, FAILURE, ACCESS, VALUE, SIGNED_BLOCK, KINDS };

static void read_reply(long status, struct span body)
{
    struct etcd_reply reply = {0};

    if (etcd_reply_read(&(struct http_reply){status, body}, &reply) != FAULT_NONE) {
        ck_assert(is_printable(failure_text()));
    } else {
        ck_assert(status == 200 && reply.value.length <= body.length);
        for (const char *at = reply.token; *at; at++)
            ck_assert(isgraph((unsigned char)*at));
    }
    buffer_free(&reply.value);
}

static void read_access(struct reader input)
{
    struct etcd_access access;
    struct etcd_urls urls;

    get_etcd_access(&input, &access);
    if (!reader_done(&input) || etcd_urls_parse(&access, &urls) != SYMPHONY_OK)
        return;
    for (size_t i = 0; i < urls.count; i++)
        ck_assert(strncmp(urls.each[i], "https://", strlen("https://")) == 0 ||
                  (strncmp(urls.each[i], "http://", strlen("http://")) == 0 &&
                   access.authorities.length == 0));
}

/* The same each time, so that the signatures in the seeds stay right. */
static void set_the_scene(void)
{
    scene_found(FOUR);
    consent_to_etcd(FOUR);
}

/* All hosts must make the same of it, and go on. */
static void plant(struct span bytes, bool sealed)
{
    set_the_scene();

    struct ledger_position at = next_position(CHEATER);
    memory_etcd_set(&at, sealed ? forge_envelope(CHEATER, CHEATER, &at, bytes) : bytes);
    write_row(THREE, 2, "two");
    assert_alike(FOUR);
}

static void seed_access(void)
{
    struct etcd_access access = {"https://a.example:1,http://[::1]/", "me", "secret"};
    struct buffer encoding = {0};

    put_etcd_access(&encoding, &access);
    seed(ACCESS, buffer_span(&encoding));
    buffer_free(&encoding);
}

void set_up(void)
{
    seed(SUCCESS, span_of_text(HEADER ",\"token\":\"abc.12\"}"));
    seed(SUCCESS, span_of_text(HEADER ",\"kvs\":[{\"value\":\"AAEC\"}]}"));
    seed(SUCCESS,
         span_of_text(HEADER ",\"succeeded\":true,\"responses\":[{\"response_put\":{}}]}"));
    seed(SUCCESS, span_of_text(HEADER ",\"responses\":[{\"response_range\":{\"kvs\":[{}]}}]}"));
    seed(FAILURE, span_of_text("{\"message\":\"etcdserver: no leader\",\"code\":14}"));
    seed_access();
    set_the_scene();

    struct ledger_position at = next_position(CHEATER);
    struct span block = forge_block_of(sign_write(THREE, 1, "one"));
    seed(SIGNED_BLOCK, block);
    seed(VALUE, forge_envelope(CHEATER, CHEATER, &at, block));
}

void fuzz(struct reader input)
{
    enum kind kind = get_u8(&input) % KINDS;

    if (kind == ACCESS)
        read_access(input);
    else if (kind < ACCESS)
        read_reply(kind == SUCCESS ? 200 : 503, input.rest);
    else
        plant(input.rest, kind == SIGNED_BLOCK);
}
