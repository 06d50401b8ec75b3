#include "client/plan.h"

#include <string.h>

#define STEP_COST (PIECE_BYTES / BLOCK_BYTES)

struct step {
    const struct part *first, *end;
};

void plan_add(struct plan *plan, const struct part *part)
{
    put_bytes(&plan->parts, part, sizeof *part);
}

static struct step next_step(const struct part *first, const struct part *end)
{
    struct step step = {first, first};

    for (size_t cost = 0; step.end < end; step.end++) {
        cost += piece_cost(&step.end->piece);
        if (cost > STEP_COST && step.end > first)
            break;
    }
    return step;
}

static symphony_status send_step(const struct plan *plan, struct session *session, struct step step)
{
    struct buffer header = {0}, input = {0};

    put_u8(&header, OPERATION_CIPHER);
    put_cipher_header(&header, &plan->header);
    for (const struct part *part = step.first; part < step.end; part++) {
        put_piece(&header, &plan->header, &part->piece);
        if (!plan->header.mechanism->keystream)
            put_bytes(&input, part->in, part->piece.length);
    }
    header.failed |= input.failed;

    symphony_status status = call_send(session, &header, buffer_span(&input));
    buffer_free(&header);
    buffer_free(&input);
    return status;
}

static symphony_status deliver(const struct plan *plan, struct step step, struct result *result)
{
    struct reader verdicts, output = reader_of(buffer_span(&result->output));

    TRY(result_public(result, &verdicts));
    for (const struct part *part = step.first; part < step.end; part++) {
        struct span bytes = get_span(&output, part->piece.length);

        if (plan->header.mechanism->keystream) {
            memmove(part->out, part->in, bytes.length);
            xor_bytes(part->out, bytes.bytes, bytes.length);
        } else {
            memcpy(part->out, bytes.bytes, bytes.length);
        }
        if (part->piece.unpad)
            *part->verdict = get_u8(&verdicts);
    }
    return reader_done(&output) && reader_done(&verdicts) ? SYMPHONY_OK : malformed_result();
}

static symphony_status pipeline(const struct plan *plan, struct session *session,
                                struct result *result)
{
    static const struct part none;
    size_t count = plan->parts.length / sizeof(struct part);
    const struct part *next = count > 0 ? (const struct part *)plan->parts.bytes : &none;
    const struct part *end = next + count;
    struct step steps[WINDOW];
    size_t sent = 0, done = 0;

    do {
        while (sent == 0 || (next < end && sent - done < WINDOW)) {
            struct step step = steps[sent++ % WINDOW] = next_step(next, end);
            TRY(send_step(plan, session, step));
            next = step.end;
        }
        TRY(call_collect(session, result));
        TRY(deliver(plan, steps[done++ % WINDOW], result));
    } while (done < sent || next < end);
    return SYMPHONY_OK;
}

symphony_status plan_run(struct plan *plan)
{
    struct session *session = NULL;
    struct result result = {0};

    symphony_status status =
        plan->parts.failed ? out_of_memory() : session_take(plan->client, &session);
    if (status == SYMPHONY_OK)
        status = pipeline(plan, session, &result);
    session_give_back(session);
    result_free(&result);
    buffer_free(&plan->parts);
    return status;
}
