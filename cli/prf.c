/* symphony prf */
#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#include "cli/lines.h"
#include "client/prf.h"

/* A longer message is hashed as it is read. */
#define WHOLE_BYTES ((size_t)512 << 10)

struct evaluation {
    const struct prf *prf;
    symphony_prf_params params;
    size_t output_bytes;
    bool hex;
    struct buffer text, decoded; /* of messages in hex */
    crypto_hash_sha256_state long_message;
};

/* Replaces the message by the bytes that its hex stands for, which go into `decoded`. That has
 * room for them, so earlier ones stay in place. */
static symphony_status decode(struct evaluation *evaluation, symphony_message *message)
{
    struct buffer *text = &evaluation->text, *decoded = &evaluation->decoded;
    uint8_t *bytes = decoded->bytes + decoded->length;

    if (message->in_bytes > 0 && memchr(message->in, 0, message->in_bytes))
        return fail(SYMPHONY_E_USAGE, "it is not hex in UTF-8");
    TRY(buffer_set(text, (struct span){message->in, message->in_bytes}));
    put_u8(text, 0);
    if (text->failed)
        return out_of_memory();
    if (parse_hex(trim(skip_byte_order_mark((char *)text->bytes)), bytes,
                  decoded->capacity - decoded->length, &message->in_bytes) != SYMPHONY_OK)
        return fail(SYMPHONY_E_USAGE, "it is not hex: %s", failure_text());
    message->in = bytes;
    decoded->length += message->in_bytes;
    return SYMPHONY_OK;
}

static symphony_status take_message(struct evaluation *evaluation, symphony_message *message)
{
    if (evaluation->hex)
        TRY(decode(evaluation, message));
    return prf_check_message(evaluation->prf, evaluation->params.flags,
                             (struct span){message->in, message->in_bytes});
}

/* With a `number` of 0 the one message is the whole input. */
static symphony_status evaluate(struct transform *transform, symphony_message *messages,
                                size_t count, uint64_t number)
{
    struct evaluation *evaluation = transform->context;

    buffer_clear(&evaluation->decoded);
    if (evaluation->hex && !buffer_reserve(&evaluation->decoded, transform->in.length / 2 + 1))
        return out_of_memory();
    for (size_t i = 0; i < count; i++) {
        symphony_status status = take_message(evaluation, &messages[i]);

        if (status != SYMPHONY_OK && number == 0)
            return fail(status, "%s: %s", transform->files.in_name, failure_text());
        if (status != SYMPHONY_OK)
            return fail(status, "line %" PRIu64 ": %s", number + i, failure_text());
    }
    return symphony_prf_many(transform->call->client, transform->key, &evaluation->params, messages,
                             count);
}

static symphony_status start_long(struct transform *transform)
{
    struct evaluation *evaluation = transform->context;
    char place[FAILURE_TEXT_BYTES] = "the input";

    if (transform->call->options[OPTION_LINES])
        snprintf(place, sizeof place, "line %" PRIu64, transform->lines + 1);
    if (evaluation->prf->input == INPUT_BLINDED_POINT)
        return fail(SYMPHONY_E_USAGE, "%s is too long: oprf takes 65535 bytes at most", place);
    if (evaluation->hex)
        return fail(SYMPHONY_E_USAGE, "%s is too long for --hex, at %zu digits: give its bytes",
                    place, WHOLE_BYTES);
    crypto_hash_sha256_init(&evaluation->long_message);
    return SYMPHONY_OK;
}

static symphony_status update_long(struct transform *transform, struct span part)
{
    struct evaluation *evaluation = transform->context;

    crypto_hash_sha256_update(&evaluation->long_message, part.bytes, part.length);
    return SYMPHONY_OK;
}

static symphony_status finish_long(struct transform *transform)
{
    struct evaluation *evaluation = transform->context;
    symphony_prf_params params = evaluation->params;
    uint8_t digest[crypto_hash_sha256_BYTES];
    struct buffer *out = &transform->out;

    buffer_clear(out);
    if (!buffer_reserve(out, evaluation->output_bytes))
        return out_of_memory();
    crypto_hash_sha256_final(&evaluation->long_message, digest);
    params.flags |= SYMPHONY_HASHED;
    return symphony_prf(transform->call->client, transform->key, &params, digest, sizeof digest,
                        out->bytes, out->capacity, &out->length);
}

static symphony_status read_part(struct transform *transform)
{
    struct buffer *in = &transform->in;

    buffer_clear(in);
    if (!buffer_reserve(in, WHOLE_BYTES))
        return out_of_memory();
    return files_read(&transform->files, in->bytes, WHOLE_BYTES, &in->length);
}

/* The first part has been read. */
static symphony_status evaluate_long_input(struct transform *transform)
{
    TRY(start_long(transform));
    while (transform->in.length > 0) {
        TRY(update_long(transform, buffer_span(&transform->in)));
        TRY(read_part(transform));
    }
    return finish_long(transform);
}

static symphony_status evaluate_short_input(struct transform *transform, size_t output_bytes)
{
    symphony_message message = {sizeof message, transform->in.bytes, transform->in.length,
                                .out = put_space(&transform->out, output_bytes),
                                .capacity = output_bytes};

    return message.out ? evaluate(transform, &message, 1, 0) : out_of_memory();
}

static symphony_status evaluate_input(struct transform *transform, size_t output_bytes)
{
    TRY(read_part(transform));
    TRY(transform->in.length < WHOLE_BYTES ? evaluate_short_input(transform, output_bytes)
                                           : evaluate_long_input(transform));
    return files_write_hex(&transform->files, buffer_span(&transform->out), output_bytes);
}

static symphony_status read_options(const struct transform *transform,
                                    struct evaluation *evaluation)
{
    const struct invocation *call = transform->call;
    uint32_t protocol = SYMPHONY_PROTOCOL_AUTO;

    TRY(option_name(call, OPTION_PROTOCOL, PRF_PROTOCOL_NAMES, "protocol", &protocol));
    evaluation->params = (symphony_prf_params){
        sizeof evaluation->params, protocol, call->options[OPTION_BLINDED] ? SYMPHONY_BLINDED : 0};
    evaluation->hex = call->options[OPTION_HEX_INPUT] || call->options[OPTION_BLINDED];

    /* With no messages this is local, and finds all that is wrong with the key or the options. */
    TRY(symphony_prf_many(call->client, transform->key, &evaluation->params, NULL, 0));
    evaluation->prf = prf_find(symphony_key_get_info(transform->key)->type);
    evaluation->output_bytes = symphony_prf_bytes(transform->key, &evaluation->params);
    return SYMPHONY_OK;
}

static symphony_status print_outputs(struct transform *transform)
{
    struct evaluation evaluation = {0};

    TRY(read_options(transform, &evaluation));
    transform->context = &evaluation;

    const struct tagger tagger = {evaluation.output_bytes, evaluate, start_long, update_long,
                                  finish_long};
    symphony_status status = transform->call->options[OPTION_LINES]
                                 ? tag_lines_with(transform, &tagger)
                                 : evaluate_input(transform, evaluation.output_bytes);
    transform->context = NULL;
    buffer_free(&evaluation.text);
    buffer_free(&evaluation.decoded);
    return status;
}

symphony_status run_prf(const struct invocation *call)
{
    return run_transform(call, "prf", SYMPHONY_PRF, print_outputs);
}
