#include "proto/request.h"

#include <string.h>

#include "proto/digest.h"
#include "proto/message.h"

#define EXPLICIT_SHARE 2
#define OUTPUT_LABEL "symphony output share"

/* A seed is used once, so the nonce can be fixed. */
static void xor_expansion(uint8_t *bytes, size_t length, const uint8_t seed[SEED_BYTES])
{
    static const uint8_t nonce[crypto_stream_chacha20_NONCEBYTES];

    crypto_stream_chacha20_xor(bytes, bytes, length, nonce, seed);
}

static size_t travelling_bytes(unsigned share, size_t input_bytes)
{
    return share == EXPLICIT_SHARE || input_bytes == 0 ? input_bytes : SEED_BYTES;
}

static void put_id(struct buffer *buffer, struct request_id id)
{
    put_u64(buffer, id.session);
    put_u64(buffer, id.serial);
}

static void get_id(struct reader *reader, struct request_id *id)
{
    id->session = get_u64(reader);
    id->serial = get_u64(reader);
}

symphony_status request_split(struct buffer out[PARTIES], struct request_id id, struct span header,
                              struct span input, const struct buffer *vouchers,
                              const struct span *passes)
{
    uint8_t seeds[EXPLICIT_SHARE][SEED_BYTES];
    struct buffer masked = {0};

    put_bytes(&masked, input.bytes, input.length);
    if (masked.failed)
        return out_of_memory();
    randombytes_buf(seeds, sizeof seeds);
    xor_expansion(masked.bytes, masked.length, seeds[0]);
    xor_expansion(masked.bytes, masked.length, seeds[1]);

    const uint8_t *shares[PARTIES] = {seeds[0], seeds[1], masked.bytes};
    bool failed = false;
    for (unsigned party = 0; party < PARTIES; party++) {
        put_id(&out[party], id);
        put_blob(&out[party], header);
        put_u32(&out[party], (uint32_t)input.length);
        for (unsigned side = 0; side < SIDES; side++) {
            unsigned share = (party + side) % PARTIES;
            put_bytes(&out[party], shares[share], travelling_bytes(share, input.length));
        }
        put_blob(&out[party], vouchers ? buffer_span(&vouchers[party]) : (struct span){0});
        put_blob(&out[party], passes ? passes[party] : (struct span){0});
        failed |= out[party].failed;
    }
    sodium_memzero(seeds, sizeof seeds);
    buffer_free(&masked);
    return failed ? out_of_memory() : SYMPHONY_OK;
}

bool request_read(struct span body, unsigned party, struct request_view *request)
{
    struct reader reader = reader_of(body);

    get_id(&reader, &request->id);
    request->header = get_blob(&reader);
    request->input_bytes = get_u32(&reader);
    for (unsigned side = 0; side < SIDES; side++)
        request->shares[side] =
            get_span(&reader, travelling_bytes((party + side) % PARTIES, request->input_bytes));
    request->voucher = get_blob(&reader);
    request->pass = get_blob(&reader);
    return reader_done(&reader) && request->header.length > 0 &&
           request->input_bytes <= MAX_INPUT_BYTES;
}

void request_expand(const struct request_view *request, unsigned party, unsigned side,
                    uint8_t *share)
{
    if (request->input_bytes == 0)
        return;
    if ((party + side) % PARTIES == EXPLICIT_SHARE) {
        memcpy(share, request->shares[side].bytes, request->input_bytes);
    } else {
        memset(share, 0, request->input_bytes);
        xor_expansion(share, request->input_bytes, request->shares[side].bytes);
    }
}

void reply_refusal(struct buffer *out, struct request_id id, symphony_status status)
{
    buffer_clear(out);
    put_id(out, id);
    put_outcome(out, status);
}

void reply_result(struct buffer *out, struct request_id id, struct span public_part,
                  const struct span shares[SIDES], struct span voucher)
{
    uint8_t digest[DIGEST_BYTES];

    digest_of(digest, OUTPUT_LABEL, shares[NEXT]);
    buffer_clear(out);
    put_id(out, id);
    put_outcome(out, SYMPHONY_OK);
    put_blob(out, public_part);
    put_blob(out, shares[PREVIOUS]);
    put_bytes(out, digest, sizeof digest);
    put_blob(out, voucher);
}

bool reply_read(struct span body, struct reply_view *reply)
{
    struct reader reader = reader_of(body);

    *reply = (struct reply_view){0};
    get_id(&reader, &reply->id);
    reply->status = get_outcome(&reader);
    if (reply->status == SYMPHONY_OK) {
        reply->public_part = get_blob(&reader);
        reply->share = get_blob(&reader);
        reply->digest = get_span(&reader, DIGEST_BYTES);
        reply->voucher = get_blob(&reader);
    }
    return reader_done(&reader);
}

symphony_status reply_join(const struct reply_view replies[PARTIES], struct buffer *output)
{
    size_t length = replies[0].share.length;

    for (unsigned party = 0; party < PARTIES; party++) {
        unsigned other = neighbour(party, PREVIOUS);
        uint8_t digest[DIGEST_BYTES];

        digest_of(digest, OUTPUT_LABEL, replies[party].share);
        if (replies[party].share.length != length ||
            sodium_memcmp(digest, replies[other].digest.bytes, sizeof digest) != 0)
            return fail(SYMPHONY_E_CHEATED,
                        "parties %u and %u gave different shares of the result, so a daemon "
                        "misbehaves: tell the operators",
                        other, party);
    }

    uint8_t *joined = put_space(output, length);
    if (!joined)
        return out_of_memory();
    memset(joined, 0, length);
    for (unsigned party = 0; party < PARTIES; party++)
        xor_bytes(joined, replies[party].share.bytes, length);
    return SYMPHONY_OK;
}

symphony_status status_request_send(struct channel *channel)
{
    struct buffer body = {0};

    put_id(&body, (struct request_id){0});
    put_blob(&body, (struct span){(const uint8_t[]){OPERATION_STATUS}, 1});
    put_u32(&body, 0);
    put_blob(&body, (struct span){0});
    put_blob(&body, (struct span){0});
    return message_send(channel, MESSAGE_REQUEST, &body);
}

void put_health(struct buffer *buffer, const struct health *health)
{
    put_u8(buffer, health->lanes);
    put_u8(buffer, health->lanes_up);
    put_u32(buffer, health->alarms);
    put_u8(buffer, health->halted);
    put_u64(buffer, health->batches);
    put_u64(buffer, health->rounds);
    put_u64(buffer, health->bytes_sent);
    put_text(buffer, health->version);
    put_text(buffer, health->kernel);
    put_text(buffer, health->io);
    put_u8(buffer, health->comparing);
    put_u64(buffer, health->unmatched);
    put_u32(buffer, health->round_trip_us);
    put_text(buffer, health->complaint);
    put_blob(buffer, health->grants);
}

void get_health(struct reader *reader, struct health *health)
{
    health->lanes = get_u8(reader);
    health->lanes_up = get_u8(reader);
    health->alarms = get_u32(reader);
    health->halted = get_u8(reader) != 0;
    health->batches = get_u64(reader);
    health->rounds = get_u64(reader);
    health->bytes_sent = get_u64(reader);
    get_text(reader, health->version, sizeof health->version);
    get_text(reader, health->kernel, sizeof health->kernel);
    get_text(reader, health->io, sizeof health->io);
    health->comparing = get_u8(reader) != 0;
    health->unmatched = get_u64(reader);
    health->round_trip_us = get_u32(reader);
    get_text(reader, health->complaint, sizeof health->complaint);
    health->grants = get_blob(reader);
}
