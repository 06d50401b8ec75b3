/* symphony_prf_many(): sorts messages by their shape, and sends each shape in pieces. */
#include "client/prf.h"

#include <stdlib.h>
#include <string.h>

#include "client/plan.h"

/* A message packs into this many elements at most, since an element has 15 bytes or more. */
#define MOST_ELEMENTS (1 + MAX_PACKED_BYTES / 15)

static const struct prf_client *const CLIENTS[FUNCTION_LIMIT] = {
    NULL,
};

/* One call. */
struct work {
    struct order order;
    struct prf_slice all; /* those of fewest elements first */
    size_t output_bytes;
    size_t counts[1 + MOST_ELEMENTS]; /* of the messages with so many elements */
    struct buffer inputs;
};

static const struct prf_client *client_of(const struct prf *prf)
{
    return CLIENTS[prf->function];
}

size_t symphony_prf_bytes(const symphony_key *key, const symphony_prf_params *params)
{
    const struct prf *prf = key ? prf_find(key->object.rules.type) : NULL;
    symphony_prf_params ours = {0};

    if (!prf || (params && read_sized(&ours, sizeof ours, params, "symphony_prf_params")))
        return 0;
    return ours.flags & SYMPHONY_BLINDED ? prf->input_bytes : prf->output_bytes;
}

static symphony_status work_begin(struct work *work, symphony_client *client,
                                  const symphony_key *key, const symphony_prf_params *theirs)
{
    const struct mechanism *mechanism = mechanism_find(SYMPHONY_KEYS_PRF);
    const struct prf *prf = prf_find(key->object.rules.type);
    struct compute_header *header = &work->order.header;
    symphony_prf_params params = {0};

    if (theirs)
        TRY(read_sized(&params, sizeof params, theirs, "symphony_prf_params"));
    TRY(object_permits(&key->object, mechanism, SYMPHONY_PRF));
    if (params.flags & ~(uint32_t)SYMPHONY_BLINDED)
        return fail(SYMPHONY_E_USAGE, "a PRF has no flags %#x", params.flags);
    if (params.flags && prf->input != INPUT_BLINDED_POINT)
        return fail(SYMPHONY_E_USAGE, "only an oprf key takes blinded points, and '%s' is of type %s",
                    key->object.name, key_type_name(prf->type));
    if (!client_of(prf))
        return fail(SYMPHONY_E_USAGE, "this library cannot compute %s", key_type_name(prf->type));

    work->order = (struct order){client, {mechanism, SYMPHONY_PRF}, .whole_messages = true};
    header->key = key->reference;
    header->prf = prf;
    header->protocol = params.protocol;
    work->all = (struct prf_slice){prf, prf_protocol(prf, params.protocol), params.flags != 0};
    work->output_bytes = symphony_prf_bytes(key, theirs);
    return compute_header_check(header);
}

static symphony_status check_message(const struct work *work, const symphony_message *message)
{
    const struct prf_client *client = client_of(work->all.prf);

    if (message->in_bytes > 0 && !message->in)
        return fail(SYMPHONY_E_USAGE, "a message has a length and no bytes");
    if (message->iv_bytes > 0)
        return fail(SYMPHONY_E_USAGE, "a PRF takes no IV");
    TRY(check_room(work->output_bytes, message->out, message->capacity));
    return client->check
               ? client->check((struct span){message->in, message->in_bytes}, work->all.blinded)
               : SYMPHONY_OK;
}

/* A counting sort. The daemons then learn how many messages have each shape, and not which. */
static symphony_status take_messages(struct work *work, symphony_message *messages, size_t count)
{
    const struct prf *prf = work->all.prf;
    size_t next[1 + MOST_ELEMENTS] = {0};

    for (size_t i = 0; i < count; i++) {
        const symphony_message *message = message_at(messages, i);

        TRY(check_message(work, message));
        work->counts[prf_elements(prf, message->in_bytes)]++;
    }
    if (!(work->all.items = calloc(count + 1, sizeof *work->all.items)))
        return out_of_memory();
    work->all.count = count;
    for (size_t elements = 1; elements <= MOST_ELEMENTS; elements++)
        next[elements] = next[elements - 1] + work->counts[elements - 1];
    for (size_t i = 0; i < count; i++) {
        const symphony_message *message = message_at(messages, i);

        work->all.items[next[prf_elements(prf, message->in_bytes)]++] =
            (struct prf_item){{message->in, message->in_bytes}, message->out};
    }
    return SYMPHONY_OK;
}

static void encode_digest(const struct prf *prf, struct span message, uint8_t *input)
{
    uint8_t digest[crypto_hash_sha256_BYTES];
    residue element;

    crypto_hash_sha256(digest, message.bytes, message.length);
    if (prf->input == INPUT_DIGEST_ELEMENT) {
        field_reduce(prf_field(prf), element, digest, sizeof digest);
        field_encode(prf_field(prf), input, element);
    } else {
        memcpy(input, digest, prf->input_bytes);
    }
    sodium_memzero(element, sizeof element);
    sodium_memzero(digest, sizeof digest);
}

static symphony_status encode_all(struct work *work)
{
    const struct prf *prf = work->all.prf;

    for (struct prf_item *item = work->all.items; item < work->all.items + work->all.count; item++) {
        uint8_t *input =
            put_space(&work->inputs, prf_elements(prf, item->message.length) * prf->input_bytes);

        if (!input)
            return out_of_memory();
        if (client_of(prf)->encode)
            client_of(prf)->encode(item, work->all.blinded, input);
        else if (prf->input == INPUT_PACKED)
            prf_pack(prf, item->message, input);
        else
            encode_digest(prf, item->message, input);
    }
    return SYMPHONY_OK;
}

static symphony_status finish_part(const struct plan *plan, const struct part *part,
                                   const uint8_t *const shares[PARTIES])
{
    struct prf_slice slice = ((const struct work *)plan->context)->all;

    slice.items += part->first;
    slice.count = part->piece.messages;
    return client_of(slice.prf)->finish(&slice, shares);
}

static symphony_status compute(struct work *work)
{
    const struct prf *prf = work->all.prf;
    struct plan plan = {&work->order, .finish = finish_part, .context = work};
    struct reader inputs = reader_of(buffer_span(&work->inputs));
    size_t first = 0;

    for (size_t elements = 1; elements <= MOST_ELEMENTS; elements++) {
        for (size_t left = work->counts[elements]; left > 0;) {
            size_t messages = min_size(left, most_prf_messages(&work->order.header, elements));
            struct span input = get_span(&inputs, messages * elements * prf->input_bytes);
            struct part part = {{PIECE_LAST, elements, .messages = messages}, .first = first};

            if (prf->input == INPUT_BLINDED_POINT)
                part.piece.iv = input;
            else
                part.data = input.bytes;
            plan_add(&plan, &part);
            first += messages;
            left -= messages;
        }
    }
    return plan_run(&plan);
}

static symphony_status work_through(struct work *work, symphony_message *messages, size_t count)
{
    TRY(take_messages(work, messages, count));
    TRY(encode_all(work));
    return compute(work);
}

symphony_status symphony_prf_many(symphony_client *client, const symphony_key *key,
                                  const symphony_prf_params *params, symphony_message *messages,
                                  size_t count)
{
    struct work work = {0};

    NEEDS(client);
    NEEDS(key);
    NEEDS(count == 0 || (messages && messages->size >= offsetof(symphony_message, aad)));

    symphony_status status = work_begin(&work, client, key, params);
    if (status == SYMPHONY_OK)
        status = work_through(&work, messages, count);
    for (size_t i = 0; i < count; i++) {
        message_at(messages, i)->status = status;
        message_at(messages, i)->out_bytes = status == SYMPHONY_OK ? work.output_bytes : 0;
    }
    if (work.all.items)
        sodium_memzero(work.all.items, count * sizeof *work.all.items);
    free(work.all.items);
    buffer_free(&work.inputs);
    return status;
}

symphony_status symphony_prf(symphony_client *client, const symphony_key *key,
                             const symphony_prf_params *params, const void *in, size_t in_bytes,
                             void *out, size_t capacity, size_t *out_bytes)
{
    symphony_message message = {sizeof message, in, in_bytes, .out = out, .capacity = capacity};

    NEEDS(out_bytes);
    *out_bytes = 0;
    TRY(symphony_prf_many(client, key, params, &message, 1));
    *out_bytes = message.out_bytes;
    return SYMPHONY_OK;
}
