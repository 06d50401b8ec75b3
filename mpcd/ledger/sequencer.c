#include <stdio.h>

#include "mpcd/ledger/state.h"

const struct sequencer *present_sequencer(const struct ledger *ledger)
{
    static const struct sequencer *const kinds[SEQUENCER_KINDS] = {
        [SEQUENCER_EMBEDDED] = &KEEPER_SEQUENCER,
        [SEQUENCER_ETCD] = &ETCD_SEQUENCER,
    };

    return kinds[present_start(ledger)->charter.sequencing.kind];
}

struct sequencer_name sequencer_name(const struct ledger_standing *standing)
{
    struct sequencer_name name = {"etcd"};

    if (standing->keeper < MAX_HOSTS)
        snprintf(name.text, sizeof name.text, "the keeper, party %u,", standing->keeper);
    return name;
}

const char *sequencer_remedy(const struct ledger_standing *standing)
{
    return standing->keeper < MAX_HOSTS ? "`mpcctl sequencer --keeper N`"
                                        : "`mpcctl sequencer --etcd` again";
}
