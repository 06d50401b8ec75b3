#include "mpcd/ledger/evidence.h"
#include "mpcd/ledger/execute.h"
#include "mpcd/ledger/install.h"
#include "mpcd/ledger/state.h"
#include "mpcd/ledger/table.h"

bool chain_is_next(const struct ledger *ledger, const struct checkpoint *checkpoint)
{
    const struct checkpoint *table = present_table(ledger);

    return id_equal(checkpoint->cluster, table->cluster) && checkpoint->term == table->term &&
           checkpoint->height == table->height + 1;
}

/* The disk must stand still while parts are fetched, since only what differs from it is. */
static bool may_apply(const struct ledger *ledger)
{
    return ledger->has_head && !ledger->fetch.active;
}

bool chain_may_vote(const struct ledger *ledger)
{
    return may_apply(ledger) && is_in_term(ledger) && !ledger->pledges.warrant.signatures.hosts &&
           !ledger->pledges.vote.signatures.hosts;
}

void chain_forget_draft(struct ledger *ledger)
{
    if (ledger->chain.has_draft)
        draft_free(&ledger->chain.draft);
    ledger->chain.has_draft = false;
    buffer_free(&ledger->chain.block);
}

static bool work_out(struct ledger *ledger, struct span block)
{
    struct chain *chain = &ledger->chain;

    if (chain->has_draft && span_equal(buffer_span(&chain->block), block))
        return true;
    chain_forget_draft(ledger);
    draft_init(&chain->draft, &ledger->disk, &ledger->head);
    chain->has_draft = true;
    block_digest(block, chain->digest);

    symphony_status status = buffer_set(&chain->block, block);
    if (status == SYMPHONY_OK)
        status = execute_block(&chain->draft, present_start(ledger), block, &ledger->vetted);
    if (!damage_check(ledger, &chain->draft, status))
        chain_forget_draft(ledger);
    return chain->has_draft;
}

/* ---- Blocks on the disk, and in messages: a checkpoint and then its block ---- */

static void put_block(struct buffer *buffer, const struct checkpoint *checkpoint, struct span block)
{
    put_checkpoint(buffer, checkpoint);
    put_blob(buffer, block);
}

static struct span get_block(struct reader *reader, struct checkpoint *checkpoint)
{
    uint8_t digest[DIGEST_BYTES];

    get_checkpoint(reader, checkpoint);

    struct span block = get_blob(reader);
    block_digest(block, digest);
    reader->failed |= block.length > MAX_BLOCK_BYTES || !digest_equal(digest, checkpoint->block);
    return block;
}

/* The shelf is a ring, so each block takes the place of an old one. */
static symphony_status store_block(struct ledger *ledger, const struct checkpoint *checkpoint)
{
    const uint8_t key = checkpoint->height % KEPT_BLOCKS;
    struct buffer record = {.public = true};

    put_block(&record, checkpoint, buffer_span(&ledger->chain.block));

    bool failed = record.failed;
    ledger->disk.put(ledger->disk.context, SHELF_BLOCKS, (struct span){&key, 1},
                     buffer_span(&record));
    buffer_free(&record);
    return failed ? out_of_memory() : SYMPHONY_OK;
}

/* The block points into `record`. */
static bool load_block(const struct ledger *ledger, uint64_t term, uint64_t height,
                       struct buffer *record, struct checkpoint *checkpoint, struct span *block)
{
    const uint8_t key = height % KEPT_BLOCKS;

    if (ledger->disk.get(ledger->disk.context, SHELF_BLOCKS, (struct span){&key, 1}, record) !=
        SYMPHONY_OK)
        return false;

    struct reader reader = reader_of(buffer_span(record));
    *block = get_block(&reader, checkpoint);
    return reader_done(&reader) && checkpoint->term == term && checkpoint->height == height;
}

/* ---- Voting and applying ---- */

bool chain_vote(struct ledger *ledger, struct span block, const struct checkpoint *shown)
{
    struct pledges pledges = ledger->pledges;
    struct checkpoint *vote = &pledges.vote;

    if (!work_out(ledger, block))
        return false;
    *vote = *present_table(ledger);
    vote->height++;
    memcpy(vote->block, ledger->chain.digest, DIGEST_BYTES);
    memcpy(vote->root, ledger->chain.draft.root, DIGEST_BYTES);
    if (checkpoint_seal(vote) != SYMPHONY_OK)
        return false;
    if (shown) {
        if (!digest_equal(shown->signatures.digest, vote->signatures.digest))
            return false;
        vote->signatures = shown->signatures;
    }
    signatures_add(&vote->signatures, ledger->self, &ledger->settings.signer);
    writing_begin(ledger);
    return writing_end_with(ledger, store_block(ledger, vote), &pledges) == SYMPHONY_OK;
}

static bool has_quorum(const struct ledger *ledger, const struct checkpoint *checkpoint)
{
    return hosts_count(checkpoint->signatures.hosts) >= present_quorum(ledger);
}

/* Of the draft. */
static bool apply(struct ledger *ledger, const struct checkpoint *checkpoint)
{
    struct signed_table table = {*present_start(ledger), *checkpoint};
    struct draft *draft = &ledger->chain.draft;

    if (!digest_equal(draft->root, checkpoint->root))
        return false;
    writing_begin(ledger);

    symphony_status status = store_block(ledger, checkpoint);
    if (status == SYMPHONY_OK)
        status = draft_write(draft, table_write_part, ledger);
    install_clear_staged(ledger); /* what a fetch that was given up has left */
    return table_commit(ledger, status, &table, &draft->head) == SYMPHONY_OK;
}

/* After a restart the draft is gone. */
static bool work_out_vote(struct ledger *ledger)
{
    const struct checkpoint *vote = &ledger->pledges.vote;
    struct buffer record = {.public = true};
    struct checkpoint stored;
    struct span block;

    if (ledger->chain.has_draft && digest_equal(ledger->chain.digest, vote->block))
        return true;

    bool done = load_block(ledger, vote->term, vote->height, &record, &stored, &block) &&
                work_out(ledger, block);
    buffer_free(&record);
    return done;
}

bool chain_advance(struct ledger *ledger)
{
    struct checkpoint *vote = &ledger->pledges.vote;

    if (!vote->signatures.hosts || !may_apply(ledger))
        return false;
    FOR_EACH_HOST (host, chain_peers(ledger)) {
        struct pledges *theirs = &ledger->peers[host].news.pledges;

        signatures_gather(&vote->signatures, &theirs->vote.signatures, present_members(ledger),
                          present_quorum(ledger));
        signatures_gather(&vote->signatures, &theirs->table.at.signatures, present_members(ledger),
                          present_quorum(ledger));
    }
    return has_quorum(ledger, vote) && work_out_vote(ledger) && apply(ledger, vote);
}

/* ---- Messages ---- */

void chain_send_block(struct ledger *ledger, unsigned hosts, const struct checkpoint *checkpoint,
                      struct span block)
{
    put_block(message_begin(ledger, LEDGER_BLOCK), checkpoint, block);
    message_post(ledger, hosts);
}

void chain_ask_next(struct ledger *ledger, unsigned host)
{
    struct buffer *message = message_begin(ledger, LEDGER_WANT_BLOCK);

    put_u64(message, present_table(ledger)->term);
    put_u64(message, present_table(ledger)->height + 1);
    message_post(ledger, host_bit(host));
}

void chain_serve(struct ledger *ledger, unsigned host, struct reader *message)
{
    uint64_t term = get_u64(message), height = get_u64(message);
    struct buffer record = {.public = true};
    struct checkpoint checkpoint;
    struct span block;

    if (reader_done(message) && is_member(ledger, host) &&
        load_block(ledger, term, height, &record, &checkpoint, &block))
        chain_send_block(ledger, host_bit(host), &checkpoint, block);
    buffer_free(&record);
}

void chain_receive(struct ledger *ledger, unsigned host, struct reader *message)
{
    struct checkpoint shown;
    struct span block = get_block(message, &shown);

    if (!reader_done(message) || !is_member(ledger, host))
        return;
    evidence_examine(ledger, &shown);
    if (!may_apply(ledger) || !chain_is_next(ledger, &shown))
        return;
    signatures_check(&shown.signatures, present_members(ledger));
    if (has_quorum(ledger, &shown)) {
        if (work_out(ledger, block))
            apply(ledger, &shown);
    } else if (chain_may_vote(ledger) && present_sequencer(ledger)->has_chosen(ledger, &shown)) {
        chain_vote(ledger, block, &shown);
    }
}
