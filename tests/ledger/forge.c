#include "tests/ledger/forge.h"

#include "mpcd/ledger/execute.h"

static struct buffer message = {.public = true};

struct buffer *forge_begin(enum ledger_message type)
{
    buffer_clear(&message);
    put_format(&message);
    put_u8(&message, (uint8_t)type);
    return &message;
}

void forge_send(unsigned from, unsigned to)
{
    world_inject(from, to, buffer_span(&message));
}

void forge_signatures(struct signatures *signatures, unsigned host, unsigned hosts)
{
    FOR_EACH_HOST (other, hosts)
        signatures_add(signatures, other, &world.host[host].settings.signer);
}

void forge_members(struct start *start, unsigned kept)
{
    struct signer puppets[MAX_HOSTS];

    FOR_EACH_HOST (host, start->charter.members.hosts & ~kept) {
        struct identity identity;

        draw_identity(&identity);
        signer_derive(&puppets[host], &identity);
        memcpy(start->charter.members.identities[host], identity.public_key, PUBLIC_KEY_BYTES);
    }
    EXPECT_OK(start_seal(start));
    FOR_EACH_HOST (host, start->charter.members.hosts & ~kept)
        signatures_add(&start->signatures, host, &puppets[host]);
}

struct news forge_flattery(unsigned from, unsigned to)
{
    const struct ledger *victim = world.host[to].ledger;
    struct news news = {.ready = true, .roster = victim->roster, .pledges = victim->pledges};
    struct signatures *all[] = {&news.pledges.vote.signatures, &news.pledges.proposal.signatures,
                                &news.pledges.consent.signatures};

    memcpy(news.generation, head_newest(&victim->head), DIGEST_BYTES);
    memcpy(news.pledges.nonce, victim->peers[from].news.pledges.nonce, ID_BYTES);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i]->hosts)
            forge_signatures(all[i], from, host_bit(from));
    return news;
}

void forge_news(unsigned from, unsigned to, const struct news *news)
{
    put_news(forge_begin(LEDGER_NEWS), news);
    forge_send(from, to);
}

struct checkpoint forge_vote(unsigned from, unsigned to, struct span block)
{
    const struct ledger *victim = world.host[to].ledger;
    struct checkpoint vote = *present_table(victim);
    static struct vetted_entries vetted;
    struct draft draft;

    vetted.count = 0;
    draft_init(&draft, &victim->disk, &victim->head);
    execute_block(&draft, present_start(victim), block, &vetted);
    vote.height++;
    block_digest(block, vote.block);
    memcpy(vote.root, draft.root, DIGEST_BYTES);
    draft_free(&draft);
    EXPECT_OK(checkpoint_seal(&vote));
    forge_signatures(&vote.signatures, from, host_bit(from));
    return vote;
}

void forge_block(unsigned from, unsigned to, const struct checkpoint *checkpoint, struct span block)
{
    put_checkpoint(forge_begin(LEDGER_BLOCK), checkpoint);
    put_blob(&message, block);
    forge_send(from, to);
}

struct span forge_block_of(const struct change *change)
{
    static struct block_builder block;
    struct signed_entry entry = change_signed(change);

    buffer_clear(&block.bytes);
    block.count = 0;
    block_add(&block, &entry);
    return buffer_span(&block.bytes);
}

void forge_offer(unsigned from, unsigned to, struct span block)
{
    put_blob(forge_begin(LEDGER_OFFER), block);
    forge_send(from, to);
}

void forge_want_seeds(unsigned from, unsigned to, const uint8_t name[DIGEST_BYTES])
{
    put_u16(forge_begin(LEDGER_WANT_SEEDS), 1);
    put_bytes(&message, name, DIGEST_BYTES);
    for (enum seed_set set = 0; set < SEED_SETS; set++)
        put_u8(&message, (uint8_t)world.hosts);
    forge_send(from, to);
}
