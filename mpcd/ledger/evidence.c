#include "mpcd/ledger/evidence.h"

#include "mpcd/ledger/state.h"

static void name_cheater(struct ledger *ledger, unsigned host, const struct checkpoint *one,
                         const struct checkpoint *other)
{
    const uint8_t key[] = {'p', 'r', 'o', 'o', 'f', (uint8_t)('0' + host)};
    struct pledges pledges = ledger->pledges;
    struct buffer proof = {.public = true};

    pledges.cheaters |= host_bit(host);
    put_checkpoint(&proof, one);
    put_checkpoint(&proof, other);
    writing_begin(ledger);
    ledger->disk.put(ledger->disk.context, SHELF_STATE, (struct span){key, sizeof key},
                     buffer_span(&proof));
    if (writing_end_with(ledger, proof.failed ? out_of_memory() : SYMPHONY_OK, &pledges) ==
        SYMPHONY_OK)
        notify(ledger, EVENT_CHEATER, host);
    buffer_free(&proof);
}

static void compare(struct ledger *ledger, const struct checkpoint *own,
                    const struct checkpoint *shown)
{
    const struct signatures *signatures = &shown->signatures;

    if (!id_equal(own->cluster, shown->cluster) || own->term != shown->term ||
        own->height != shown->height || digest_equal(own->signatures.digest, signatures->digest))
        return;
    FOR_EACH_HOST (host, own->signatures.hosts & signatures->hosts & ~ledger->pledges.cheaters)
        if (member_signed(present_members(ledger), host, signatures->digest, signatures->of[host]))
            name_cheater(ledger, host, own, shown);
}

void evidence_examine(struct ledger *ledger, const struct checkpoint *shown)
{
    if (hosts_count(present_members(ledger)->hosts) <= PARTIES)
        return;
    compare(ledger, &ledger->pledges.vote, shown);
    compare(ledger, present_table(ledger), shown);
}
