#include <stdio.h>
#include <stdlib.h>

#include "mpcd/ledger/execute.h"
#include "mpcd/ledger/state.h"

struct wait {
    uint64_t tag;
    enum { WAIT_UNSEEN, WAIT_OPEN, WAIT_CLOSED } state; /* in the present table */
    struct buffer body;                                 /* empty if it waits for a stored outcome */
    struct signed_entry entry;
};

static void wait_free(struct wait *wait)
{
    buffer_free(&wait->body);
    free(wait);
}

static void remove_wait(struct waits *waits, size_t index)
{
    wait_free(waits->all[index]);
    waits->count--;
    for (size_t i = index; i < waits->count; i++)
        waits->all[i] = waits->all[i + 1];
}

void waits_free(struct waits *waits)
{
    while (waits->count > 0)
        remove_wait(waits, waits->count - 1);
}

static symphony_status wait_new(const struct ledger *ledger, uint64_t tag, struct wait **wait)
{
    if (!ledger->has_head)
        return fail(SYMPHONY_E_UNAVAILABLE, "this host has no table yet: see `mpcctl status`");
    if (ledger->waits.count == LEDGER_MAX_WAITS)
        return fail(SYMPHONY_E_UNAVAILABLE, "%d changes are waiting already: try again later",
                    LEDGER_MAX_WAITS);
    if (!(*wait = calloc(1, sizeof **wait)))
        return out_of_memory();
    (*wait)->tag = tag;
    return SYMPHONY_OK;
}

/* Takes the wait over, or frees it. */
static symphony_status wait_add(struct ledger *ledger, struct wait *wait, symphony_status status)
{
    if (status != SYMPHONY_OK) {
        wait_free(wait);
        return status;
    }
    ledger->waits.all[ledger->waits.count++] = wait;
    ledger->waits.offer_at = 0;
    FOR_EACH_HOST (host, ledger->others)
        gossip_hasten(ledger, host);
    return SYMPHONY_OK;
}

static symphony_status take_entry(struct ledger *ledger, struct wait *wait, struct span body)
{
    TRY(buffer_set(&wait->body, body));
    if (!entry_decode(buffer_span(&wait->body), &wait->entry))
        return fail(SYMPHONY_E_USAGE, "the entry is malformed");
    if (!id_equal(wait->entry.fields.cluster, present_start(ledger)->cluster))
        return fail(SYMPHONY_E_UNAVAILABLE, "the cluster was founded anew: try again");

    /* It would be taken for failed, though it may apply once this host has begun that term. */
    if (wait->entry.fields.term > present_start(ledger)->term)
        return fail(SYMPHONY_E_UNAVAILABLE, "this host is a term behind: try again");

    /* One from before the members changed is closed, and may have been signed by another host. */
    if (wait->entry.fields.term >= present_start(ledger)->members_since &&
        !entry_is_signed(&wait->entry, present_members(ledger), &ledger->vetted))
        return fail(SYMPHONY_E_CHEATED, "one of %s has signed a change wrongly",
                    hosts_text(wait->entry.fields.trio).text);
    return SYMPHONY_OK;
}

symphony_status ledger_submit(struct ledger *ledger, struct span body,
                              const struct entry_signatures *signatures, uint64_t tag)
{
    struct wait *wait;

    TRY(wait_new(ledger, tag, &wait));
    wait->entry.signatures = *signatures;
    return wait_add(ledger, wait, take_entry(ledger, wait, body));
}

static symphony_status find_outcome(struct ledger *ledger, const uint8_t *request)
{
    struct outcome outcome;
    struct draft table;

    draft_init(&table, &ledger->disk, &ledger->head);

    bool sound = damage_check(ledger, &table, outcome_get(&table, request, &outcome));
    draft_free(&table);
    if (!sound)
        return fail(SYMPHONY_E_UNAVAILABLE, "%s: try again", failure_text());
    return outcome.found ? SYMPHONY_OK : fail(SYMPHONY_E_NO_KEY, "the request has no outcome");
}

symphony_status ledger_await(struct ledger *ledger, const uint8_t request[LEDGER_REQUEST_BYTES],
                             uint64_t tag)
{
    struct wait *wait;

    TRY(wait_new(ledger, tag, &wait));

    /* If the outcome goes and this has not moved, a new term has undone it. */
    struct ledger_entry *fields = &wait->entry.fields;
    fields->time = ledger->head.forgotten;
    fields->term = present_start(ledger)->term;
    memcpy(fields->cluster, present_start(ledger)->cluster, ID_BYTES);
    memcpy(fields->request, request, LEDGER_REQUEST_BYTES);
    return wait_add(ledger, wait, find_outcome(ledger, request));
}

void ledger_give_up(struct ledger *ledger, uint64_t tag, struct ledger_verdict *verdict)
{
    struct ledger_status status;

    ledger_status(ledger, &status);
    *verdict = (struct ledger_verdict){FATE_UNKNOWN, status.obstacle, .missing = status.missing};
    memcpy(verdict->text, status.text, sizeof verdict->text);
    if (status.obstacle == REASON_NONE) {
        verdict->reason = REASON_SLOW;
        snprintf(verdict->text, sizeof verdict->text,
                 "the change was not confirmed in time, and %s may be at fault: if that goes on, "
                 "have the operators run %s",
                 sequencer_name(&status.standing).text, sequencer_remedy(&status.standing));
    }
    for (size_t i = ledger->waits.count; i-- > 0;)
        if (ledger->waits.all[i]->tag == tag)
            remove_wait(&ledger->waits, i);
}

void waits_look_again(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->waits.count; i++)
        ledger->waits.all[i]->state = WAIT_UNSEEN;
    ledger->waits.offer_at = 0;
}

static symphony_status look(const struct ledger *ledger, struct draft *table, struct wait *wait)
{
    bool open = false;

    if (wait->state != WAIT_UNSEEN)
        return SYMPHONY_OK;
    if (wait->body.length > 0)
        TRY(entry_is_open(table, present_start(ledger), &wait->entry, &open));
    wait->state = open ? WAIT_OPEN : WAIT_CLOSED;
    return SYMPHONY_OK;
}

/* Of a wait that is closed, and whose request has no outcome. */
static enum ledger_reason reason_of(const struct ledger *ledger, const struct wait *wait,
                                    const struct refusal *refusal)
{
    const struct ledger_entry *fields = &wait->entry.fields;
    bool same_term = fields->term == present_start(ledger)->term;

    if (!id_equal(fields->cluster, present_start(ledger)->cluster))
        return REASON_FORGOTTEN;
    if (wait->body.length == 0)
        return same_term || fields->time != ledger->head.forgotten ? REASON_FORGOTTEN
                                                                   : REASON_OLD_TERM;
    if (refusal->found)
        return refusal->reason == REASON_NONE ? REASON_FORGOTTEN : refusal->reason;
    if (fields->time <= ledger->head.forgotten)
        return REASON_FORGOTTEN;
    return same_term ? REASON_EXPIRED : REASON_OLD_TERM;
}

static const char *reason_text(enum ledger_reason reason)
{
    switch (reason) {
    case REASON_READ_MOVED:
        return "another change came first: try again";
    case REASON_OLD_GENERATION:
        return "a refresh came first: try again";
    case REASON_OLD_TERM:
        return "the sequencer changed meanwhile: try again";
    case REASON_EXPIRED:
        return "the change is over five minutes older than the table: check the hosts' clocks";
    case REASON_GENERATIONS_FULL:
        return "too many refreshes were cut short: the keys must be masked anew before another";
    default:
        return "this host was away for too long to know whether the change was made: look it up";
    }
}

static symphony_status read_verdict(const struct ledger *ledger, struct draft *table,
                                    const struct wait *wait, struct ledger_verdict *verdict)
{
    struct refusal refusal;
    struct outcome outcome;

    TRY(refusal_get(table, &wait->entry, &refusal));
    TRY(outcome_get(table, wait->entry.fields.request, &outcome));
    if (outcome.found) {
        *verdict =
            (struct ledger_verdict){FATE_APPLIED, .outcome = outcome.reply,
                                    .repeated = !digest_equal(outcome.entry, wait->entry.digest)};
        return SYMPHONY_OK;
    }

    enum ledger_reason reason = reason_of(ledger, wait, &refusal);
    *verdict = (struct ledger_verdict){reason == REASON_FORGOTTEN ? FATE_UNKNOWN : FATE_FAILED,
                                       reason, .read = refusal.read};
    snprintf(verdict->text, sizeof verdict->text, "%s", reason_text(reason));
    return SYMPHONY_OK;
}

static symphony_status decide_all(struct ledger *ledger, struct draft *table)
{
    struct waits *waits = &ledger->waits;
    struct ledger_verdict verdict;

    for (size_t i = 0; i < waits->count;) {
        struct wait *wait = waits->all[i];

        TRY(look(ledger, table, wait));
        if (wait->state == WAIT_OPEN) {
            i++;
            continue;
        }
        TRY(read_verdict(ledger, table, wait, &verdict));
        ledger->owner.decided(ledger->owner.context, wait->tag, &verdict);
        remove_wait(waits, i);
    }
    return SYMPHONY_OK;
}

void waits_decide(struct ledger *ledger)
{
    struct draft table;

    if (ledger->waits.count == 0 || !table_is_acknowledged(ledger))
        return;
    draft_init(&table, &ledger->disk, &ledger->head);
    damage_check(ledger, &table, decide_all(ledger, &table));
    draft_free(&table);
}

static symphony_status collect_open(struct ledger *ledger, struct draft *table,
                                    struct block_builder *block)
{
    for (size_t i = 0; i < ledger->waits.count; i++) {
        struct wait *wait = ledger->waits.all[i];

        TRY(look(ledger, table, wait));
        if (wait->state == WAIT_OPEN)
            block_add(block, &wait->entry);
    }
    notes_collect(ledger, block);
    return block->bytes.failed ? out_of_memory() : SYMPHONY_OK;
}

void waits_offer(struct ledger *ledger)
{
    if ((ledger->waits.count == 0 && !notes_are_offered(ledger)) ||
        !(is_in_term(ledger) || is_recovering(ledger)) || !is_due(ledger, ledger->waits.offer_at))
        return;

    struct block_builder block = {.bytes.public = true};
    struct draft table;
    draft_init(&table, &ledger->disk, &ledger->head);
    if (damage_check(ledger, &table, collect_open(ledger, &table, &block)) && block.count > 0)
        present_sequencer(ledger)->offer(ledger, buffer_span(&block.bytes));
    draft_free(&table);
    buffer_free(&block.bytes);
    ledger->waits.offer_at = wake_in(ledger, 2 * TICK_MS);
}
