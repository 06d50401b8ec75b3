#include "mpcd/ledger/envelope.h"

#include "mpcd/ledger/block.h"
#include "proto/codec.h"

#define KEY_BYTES crypto_secretbox_KEYBYTES
#define NONCE_BYTES crypto_secretbox_NONCEBYTES
#define TAG_BYTES crypto_secretbox_MACBYTES

_Static_assert(1 + NONCE_BYTES + TAG_BYTES + 1 + SIGNATURE_BYTES + MAX_BLOCK_BYTES <=
                   LEDGER_MAX_OFFER_BYTES,
               "etcd is tried with values of that length");

static void put_position(struct buffer *buffer, const struct ledger_position *at)
{
    put_format(buffer);
    put_bytes(buffer, at->cluster, ID_BYTES);
    put_u64(buffer, at->term);
    put_u64(buffer, at->height);
}

static symphony_status derive_key(const struct ledger_generation *newest,
                                  const struct ledger_position *at, uint8_t key[KEY_BYTES])
{
    struct buffer encoding = {0};

    put_position(&encoding, at);
    put_generation(&encoding, newest);
    return digest_encoding(key, "symphony ledger envelope key", &encoding);
}

static symphony_status offer_digest(const struct ledger_position *at, unsigned host,
                                    struct span block, uint8_t digest[DIGEST_BYTES])
{
    struct buffer encoding = {.public = true};

    block_digest(block, digest);
    put_position(&encoding, at);
    put_u8(&encoding, (uint8_t)host);
    put_bytes(&encoding, digest, DIGEST_BYTES);
    return digest_encoding(digest, "symphony ledger offer", &encoding);
}

/* The nonce is a keyed digest of the contents, so no two contents share one. */
static symphony_status encrypt(const uint8_t key[KEY_BYTES], struct span contents,
                               struct buffer *envelope)
{
    uint8_t nonce[NONCE_BYTES];
    struct digest digest;

    digest_begin(&digest, "symphony ledger envelope nonce");
    digest_add(&digest, key, KEY_BYTES);
    digest_add(&digest, contents.bytes, contents.length);
    digest_end(&digest, nonce, sizeof nonce);
    buffer_clear(envelope);
    put_format(envelope);
    put_bytes(envelope, nonce, sizeof nonce);

    uint8_t *box = put_space(envelope, TAG_BYTES + contents.length);
    if (!box)
        return out_of_memory();
    crypto_secretbox_easy(box, contents.bytes, contents.length, nonce, key);
    return SYMPHONY_OK;
}

/* The contents stay empty if it does not open. */
static symphony_status decrypt(const uint8_t key[KEY_BYTES], struct span envelope,
                               struct buffer *contents)
{
    struct reader reader = reader_of(envelope);

    get_format(&reader);

    struct span nonce = get_span(&reader, NONCE_BYTES), box = reader.rest;
    if (reader.failed || box.length <= TAG_BYTES)
        return SYMPHONY_OK;

    uint8_t *room = buffer_reserve(contents, box.length - TAG_BYTES);
    if (!room)
        return out_of_memory();
    if (crypto_secretbox_open_easy(room, box.bytes, box.length, nonce.bytes, key) == 0)
        contents->length = box.length - TAG_BYTES;
    return SYMPHONY_OK;
}

symphony_status envelope_seal(const struct ledger_generation *newest,
                              const struct ledger_position *at, unsigned host,
                              const struct signer *signer, struct span block,
                              struct buffer *envelope)
{
    uint8_t digest[DIGEST_BYTES], signature[SIGNATURE_BYTES], key[KEY_BYTES];
    struct buffer contents = {.public = true};

    TRY(offer_digest(at, host, block, digest));
    TRY(derive_key(newest, at, key));
    signer_sign(signer, digest, signature);
    put_u8(&contents, (uint8_t)host);
    put_bytes(&contents, signature, sizeof signature);
    put_bytes(&contents, block.bytes, block.length);

    symphony_status status =
        contents.failed ? out_of_memory() : encrypt(key, buffer_span(&contents), envelope);
    sodium_memzero(key, sizeof key);
    buffer_free(&contents);
    return status;
}

static symphony_status read_contents(const struct ledger_position *at,
                                     const struct members *members, struct span contents,
                                     unsigned *host, struct buffer *block)
{
    struct reader reader = reader_of(contents);
    unsigned offerer = get_below(&reader, MAX_HOSTS);
    struct span signature = get_span(&reader, SIGNATURE_BYTES);
    uint8_t digest[DIGEST_BYTES];

    if (reader.failed || reader.rest.length > MAX_BLOCK_BYTES)
        return SYMPHONY_OK;
    TRY(offer_digest(at, offerer, reader.rest, digest));
    if (!member_signed(members, offerer, digest, signature.bytes))
        return SYMPHONY_OK;
    *host = offerer;
    return buffer_set(block, reader.rest);
}

symphony_status envelope_open(const struct ledger_generation *newest,
                              const struct ledger_position *at, const struct members *members,
                              struct span envelope, unsigned *host, struct buffer *block)
{
    struct buffer contents = {.public = true};
    uint8_t key[KEY_BYTES];

    *host = MAX_HOSTS;
    buffer_clear(block);
    TRY(derive_key(newest, at, key));

    symphony_status status = decrypt(key, envelope, &contents);
    if (status == SYMPHONY_OK)
        status = read_contents(at, members, buffer_span(&contents), host, block);
    sodium_memzero(key, sizeof key);
    buffer_free(&contents);
    return status;
}
