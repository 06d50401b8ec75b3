/* symphony encrypt, symphony decrypt */
#include <sodium.h>

#include "cli/files.h"

/* Large, because the cluster idles for a moment between two chunks. */
#define CHUNK_BYTES ((size_t)4 << 20)

struct cipher {
    const struct mechanism *mechanism;
    symphony_params params;
    struct files files;
    struct buffer iv, in, out;
    symphony_key *key;
    symphony_stream *stream;
};

static symphony_status read_options(struct cipher *cipher, const struct invocation *call)
{
    uint32_t sbox = SYMPHONY_SBOX_AUTO;

    TRY(about(OPTION_MODE, mechanism_parse(call->options[OPTION_MODE], &cipher->mechanism)));
    TRY(option_name(call, OPTION_SBOX, SBOX_NAMES, "S-box protocol", &sbox));
    TRY(option_hex(call, OPTION_IV, &cipher->iv));
    cipher->params.mechanism = cipher->mechanism->id;
    cipher->params.sbox = sbox;
    cipher->params.flags = call->options[OPTION_NO_PAD] ? SYMPHONY_NO_PADDING : 0;
    return SYMPHONY_OK;
}

/* With no --iv, a fresh one goes before the ciphertext. */
static symphony_status find_iv(struct cipher *cipher)
{
    size_t wanted = cipher->mechanism->iv_bytes, got = 0;
    uint8_t *iv = put_space(&cipher->iv, wanted);

    if (!iv)
        return out_of_memory();
    if (cipher->params.usage == SYMPHONY_ENCRYPT) {
        randombytes_buf(iv, wanted);
        return SYMPHONY_OK;
    }
    TRY(files_read(&cipher->files, iv, wanted, &got));
    if (got < wanted)
        return fail(SYMPHONY_E_USAGE,
                    "the input is too short to begin with an IV of %zu bytes; "
                    "if it was encrypted with --iv, give that again",
                    wanted);
    return SYMPHONY_OK;
}

static symphony_status transform(struct cipher *cipher, const struct invocation *call)
{
    bool iv_in_data = !call->options[OPTION_IV];
    size_t capacity = CHUNK_BYTES + BLOCK_BYTES, read = CHUNK_BYTES, made = 0;
    uint8_t *in = put_space(&cipher->in, CHUNK_BYTES), *out = put_space(&cipher->out, capacity);

    if (!in || !out)
        return out_of_memory();
    TRY(symphony_key_open(call->client, call->options[OPTION_KEY], &cipher->key));
    if (iv_in_data)
        TRY(find_iv(cipher));
    cipher->params.iv = cipher->iv.bytes;
    cipher->params.iv_bytes = cipher->iv.length;
    TRY(symphony_start(call->client, cipher->key, &cipher->params, &cipher->stream));
    if (iv_in_data && cipher->params.usage == SYMPHONY_ENCRYPT)
        TRY(files_write(&cipher->files, cipher->iv.bytes, cipher->iv.length));

    while (read == CHUNK_BYTES) {
        TRY(files_read(&cipher->files, in, CHUNK_BYTES, &read));
        TRY(symphony_update(cipher->stream, in, read, out, capacity, &made));
        TRY(files_write(&cipher->files, out, made));
    }
    TRY(symphony_finish(cipher->stream, out, capacity, &made));
    return files_write(&cipher->files, out, made);
}

static symphony_status run_cipher(const struct invocation *call, symphony_usage usage)
{
    struct cipher cipher = {.params = {.size = sizeof cipher.params, .usage = usage}};

    symphony_status status = read_options(&cipher, call);
    if (status == SYMPHONY_OK)
        status = files_open(&cipher.files, call);
    if (status == SYMPHONY_OK)
        status = transform(&cipher, call);
    symphony_stream_free(cipher.stream);
    symphony_key_free(cipher.key);
    buffer_free(&cipher.iv);
    buffer_free(&cipher.in);
    buffer_free(&cipher.out);
    return files_close(&cipher.files, status);
}

symphony_status run_encrypt(const struct invocation *call)
{
    return run_cipher(call, SYMPHONY_ENCRYPT);
}

symphony_status run_decrypt(const struct invocation *call)
{
    return run_cipher(call, SYMPHONY_DECRYPT);
}
