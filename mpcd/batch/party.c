#include "mpcd/batch/party.h"

void party_init(struct party *party, struct host *host, struct trio trio)
{
    *party = (struct party){host, trio, trio_party(trio, host->number),
                            PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP};
}

void versions_lock(struct party *party, enum versions_access access)
{
    if (party->number == LEADER)
        (access == VERSIONS_READ ? pthread_rwlock_rdlock : pthread_rwlock_wrlock)(&party->versions);
}

void versions_unlock(struct party *party)
{
    if (party->number == LEADER)
        pthread_rwlock_unlock(&party->versions);
}
