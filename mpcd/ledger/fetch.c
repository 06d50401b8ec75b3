#include "mpcd/ledger/founding.h"
#include "mpcd/ledger/install.h"
#include "mpcd/ledger/state.h"

#define STEP_PARTS 4096
#define PAUSE_MS 1000

static void push(struct fetch *fetch, const struct part *part)
{
    put_bytes(&fetch->stack, part, sizeof *part);
}

static struct part pop(struct fetch *fetch)
{
    struct part part;

    fetch->stack.length -= sizeof part;
    memcpy(&part, fetch->stack.bytes + fetch->stack.length, sizeof part);
    return part;
}

static void stop(struct fetch *fetch)
{
    fetch->active = fetch->asked = false;
    fetch->wanted_count = 0;
    buffer_free(&fetch->stack);
}

/* What is staged stays, and the next fetch makes use of it. */
static void abandon(struct ledger *ledger)
{
    stop(&ledger->fetch);
    ledger->fetch.paused_until = wake_in(ledger, PAUSE_MS);
    catch_up_restart(ledger);
}

bool fetch_may_begin(struct ledger *ledger)
{
    return !ledger->fetch.active && is_due(ledger, ledger->fetch.paused_until);
}

void fetch_begin(struct ledger *ledger, const struct signed_table *target, unsigned source)
{
    struct fetch *fetch = &ledger->fetch;
    struct part head = head_part(target->at.root);

    fetch->active = true;
    fetch->target = *target;
    fetch->source = source;
    fetch->failed = 0;
    push(fetch, &head);
    wake_in(ledger, 0);
}

static bool descend_head(struct ledger *ledger, struct span bytes)
{
    struct head head;

    if (!head_decode(bytes, &head) || !refounding_allows(ledger, &ledger->fetch.target, &head))
        return false;
    for (enum realm realm = 0; realm < REALMS; realm++) {
        struct part top = part_of(nodes_shelf(realm), NULL, 0, head.tops[realm]);

        if (!digest_is_zero(top.digest))
            push(&ledger->fetch, &top);
    }
    return true;
}

/* Puts the parts below this one on the stack. False if the table cannot be taken. */
static bool descend(struct ledger *ledger, const struct part *part, struct span bytes)
{
    struct node node;

    if (part->shelf == SHELF_STATE)
        return descend_head(ledger, bytes);
    if (!shelf_has_nodes(part->shelf))
        return true;
    if (part->place.depth >= KEY_DIGITS || !node_decode(bytes, &node))
        return false;
    for (unsigned digit = FANOUT; digit-- > 0;) {
        const struct slot *slot = &node.slots[digit];
        struct part below = slot_part(shelf_realm(part->shelf), &part->place, digit, slot);

        if (slot->kind != SLOT_EMPTY)
            push(&ledger->fetch, &below);
    }
    return true;
}

static bool walk(struct ledger *ledger)
{
    struct fetch *fetch = &ledger->fetch;
    struct buffer bytes = {.public = true};
    bool sound = true;

    disk_group_reads(&ledger->disk, true);
    for (unsigned i = 0; i < STEP_PARTS && sound && fetch->stack.length > 0 &&
                         fetch->wanted_count < MAX_WANTED_PARTS;
         i++) {
        struct part part = pop(fetch);
        enum presence presence = install_locate(ledger, &part, &bytes);

        if (presence == PART_MISSING)
            fetch->wanted[fetch->wanted_count++] = part;
        else if (presence != PART_DONE)
            sound = descend(ledger, &part, buffer_span(&bytes));
    }
    disk_group_reads(&ledger->disk, false);
    buffer_free(&bytes);
    return sound && !fetch->stack.failed;
}

static void ask(struct ledger *ledger)
{
    struct fetch *fetch = &ledger->fetch;
    unsigned sources = linked_peers(ledger) & ~fetch->failed;

    if (!sources) {
        abandon(ledger);
        return;
    }
    if (!hosts_have(sources, fetch->source))
        fetch->source = next_in_turn(sources, fetch->source);

    struct buffer *message = message_begin(ledger, LEDGER_WANT_PARTS);
    put_u64(message, ++fetch->serial);
    put_u16(message, (uint16_t)fetch->wanted_count);
    for (size_t i = 0; i < fetch->wanted_count; i++)
        put_part(message, &fetch->wanted[i]);
    message_post(ledger, host_bit(fetch->source));
    fetch->asked = true;
    fetch->asked_at = ledger->now.ms;
    wake_in(ledger, PATIENCE_MS);
}

static void finish(struct ledger *ledger)
{
    if (install(ledger, &ledger->fetch.target) != SYMPHONY_OK) {
        abandon(ledger);
        return;
    }
    stop(&ledger->fetch);
    wake_in(ledger, 0);
}

void fetch_advance(struct ledger *ledger)
{
    struct fetch *fetch = &ledger->fetch;

    if (!fetch->active)
        return;
    if (fetch->asked) {
        if (ledger->peers[fetch->source].linked && !is_due(ledger, fetch->asked_at + PATIENCE_MS))
            return;
        fetch->failed |= host_bit(fetch->source);
        fetch->asked = false;
    }
    if (!walk(ledger))
        abandon(ledger);
    else if (fetch->wanted_count > 0)
        ask(ledger);
    else if (fetch->stack.length > 0)
        wake_in(ledger, 0);
    else
        finish(ledger);
}

/* How many of the wanted parts an answer begins with. */
static size_t count_right(const struct fetch *fetch, struct reader answer)
{
    size_t count = 0;

    while (count < fetch->wanted_count && part_matches(&fetch->wanted[count], get_blob(&answer)))
        count++;
    return count;
}

static bool stage(struct ledger *ledger, struct reader answer, size_t count)
{
    struct fetch *fetch = &ledger->fetch;
    bool sound = true;

    writing_begin(ledger);
    for (size_t i = 0; i < count; i++) {
        struct span bytes = get_blob(&answer);

        part_stage(&ledger->disk, &fetch->wanted[i], bytes);
        sound &= descend(ledger, &fetch->wanted[i], bytes);
    }
    fetch->wanted_count -= count;
    memmove(fetch->wanted, fetch->wanted + count, fetch->wanted_count * sizeof *fetch->wanted);
    fetch->failed = 0;
    return writing_end(ledger, SYMPHONY_OK) == SYMPHONY_OK && sound;
}

void fetch_receive(struct ledger *ledger, unsigned host, struct reader *message)
{
    struct fetch *fetch = &ledger->fetch;
    uint64_t serial = get_u64(message);
    struct reader answer = reader_of(get_span(message, message->rest.length));

    if (message->failed || !fetch->asked || host != fetch->source || serial != fetch->serial)
        return;

    size_t count = count_right(fetch, answer);
    bool in_full =
        count == fetch->wanted_count || (count > 0 && answer.rest.length >= FULL_ANSWER_BYTES);
    fetch->asked = false;
    if (count > 0 && !stage(ledger, answer, count)) {
        abandon(ledger);
        return;
    }

    /* So that a cheater cannot hold this host back by answering a little, or late. */
    if (!in_full)
        fetch->failed |= host_bit(host);
    else if (ledger->now.ms - fetch->asked_at > TICK_MS)
        fetch->source = next_in_turn(ledger->others, host);
}
