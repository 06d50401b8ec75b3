#include "client/plan.h"

#include <string.h>

#include "client/call.h"

#define PIECE_HEADER_BYTES 32

/* Well above what a step takes on slow links, and well below the daemons' patience. */
#define CROWDED_MS 1500
#define JITTER_MS 100
#define LEAP_WINDOW 4

struct step {
    const struct part *first, *end;
    int64_t sent;
};

static size_t request_bytes(const struct piece *piece, const struct layout *layout)
{
    return PIECE_HEADER_BYTES + piece->iv.length + layout_input(layout);
}

bool piece_fits(const struct compute_header *header, const struct piece *piece,
                struct layout *layout)
{
    return max_size(piece->length, piece->aad_length) <= MAX_INPUT_BYTES &&
           layout_of(header, piece, layout) && layout->cost <= MAX_STEP_COST &&
           layout->rounds <= MAX_STEP_ROUNDS && request_bytes(piece, layout) <= MAX_INPUT_BYTES;
}

void plan_add(struct plan *plan, const struct part *part)
{
    put_bytes(&plan->parts, part, sizeof *part);
}

static struct layout layout_of_part(const struct plan *plan, const struct part *part)
{
    struct layout layout;

    layout_of(&plan->order->header, &part->piece, &layout);
    return layout;
}

static struct step next_step(const struct plan *plan, const struct part *first,
                             const struct part *end)
{
    struct step step = {first, first};

    if (plan->serial || plan->vouchers)
        return (struct step){first, first + 1};
    for (size_t cost = 0, bytes = 0; step.end < end; step.end++) {
        struct layout layout = layout_of_part(plan, step.end);

        cost += layout.cost;
        bytes += request_bytes(&step.end->piece, &layout);
        if (step.end > first && (cost > MAX_STEP_COST || bytes > MAX_INPUT_BYTES))
            break;
    }
    return step;
}

static symphony_status send_step(const struct plan *plan, struct session *session, struct step step)
{
    struct buffer header = {0}, input = {0};

    put_u8(&header, OPERATION_COMPUTE);
    put_compute_header(&header, &plan->order->header);
    for (const struct part *part = step.first; part < step.end; part++) {
        struct layout layout = layout_of_part(plan, part);

        put_piece(&header, &part->piece);
        put_bytes(&input, part->chain, layout.chain);
        put_bytes(&input, part->aad, layout.aad);
        put_bytes(&input, part->data, layout.data - part->padding);
        for (size_t i = 0; i < part->padding; i++)
            put_u8(&input, part->padding);
        put_bytes(&input, part->tag, layout.tag);
    }
    header.failed |= input.failed;

    symphony_status status = call_send(session, &header, buffer_span(&input), plan->vouchers);
    buffer_free(&header);
    buffer_free(&input);
    return status;
}

static void deliver_output(const struct part *part, struct span output)
{
    if (output.length == 0)
        return;
    memmove(part->out, part->addend ? part->addend : output.bytes, output.length);
    if (part->addend)
        xor_bytes(part->out, output.bytes, output.length);
}

static symphony_status deliver(const struct plan *plan, struct step step, struct result *result)
{
    const struct compute_header *header = &plan->order->header;
    struct reader public_part, output = reader_of(buffer_span(&result->output));

    TRY(result_public(result, &public_part));
    for (const struct part *part = step.first; part < step.end; part++) {
        struct layout layout = layout_of_part(plan, part);

        if (header->fresh_iv)
            get_bytes(&public_part, part->fresh_iv, header->mechanism->iv_bytes);
        if (layout.verdict)
            *part->verdict = get_u8(&public_part);
        deliver_output(part, get_span(&output, layout.output));
        for (unsigned party = 0; party < PARTIES && layout.vouched; party++) {
            struct buffer old = plan->vouchers[party];

            plan->vouchers[party] = result->vouchers[party];
            result->vouchers[party] = old;
        }
    }
    return reader_done(&output) && reader_done(&public_part) ? SYMPHONY_OK : malformed_result();
}

/*
 * More steps in flight hide a slow link and use more lanes. Beyond that they only make each slower.
 * After a lone step, the window leaps to as many as would be in time even one after another.
 */
static void adapt_window(struct session *session, size_t in_flight, size_t took_ms,
                         size_t fastest_ms)
{
    if (took_ms > min_size(3 * fastest_ms + JITTER_MS, CROWDED_MS))
        session->window = max_size(session->window - 1, 1);
    else if (session->window == 1)
        session->window = min_size(CROWDED_MS / max_size(took_ms, 1), LEAP_WINDOW);
    else if (in_flight >= session->window)
        session->window = min_size(session->window + 1, WINDOW);
}

static symphony_status pipeline(const struct plan *plan, struct session *session,
                                struct result *result)
{
    const struct part *next = (const struct part *)plan->parts.bytes;
    const struct part *end = next + plan->parts.length / sizeof *next;
    size_t sent = 0, fastest_ms = CROWDED_MS;
    struct step steps[WINDOW] = {0};

    for (size_t done = 0; done < sent || next < end; done++) {
        while (next < end && sent - done < (plan->serial ? 1 : session->window)) {
            struct step step = next_step(plan, next, end);

            step.sent = clock_ms();
            steps[sent++ % WINDOW] = step;
            TRY(send_step(plan, session, step));
            next = step.end;
        }
        TRY(call_collect(session, result));

        size_t took_ms = (size_t)(clock_ms() - steps[done % WINDOW].sent);
        fastest_ms = min_size(fastest_ms, took_ms);
        adapt_window(session, sent - done, took_ms, fastest_ms);
        TRY(deliver(plan, steps[done % WINDOW], result));
    }
    return SYMPHONY_OK;
}

symphony_status plan_run(struct plan *plan)
{
    struct session *session = NULL;
    struct result result = {0};
    symphony_status status = plan->parts.failed ? out_of_memory() : SYMPHONY_OK;

    if (status == SYMPHONY_OK && plan->parts.length > 0)
        status = session_take(plan->order->client, &session);
    if (session)
        status = pipeline(plan, session, &result);
    session_give_back(session);
    result_free(&result);
    buffer_free(&plan->parts);
    return status;
}
