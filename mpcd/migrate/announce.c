#include "mpcd/migrate/announce.h"

#include <string.h>

void announce(struct run *run, enum step step, struct buffer *ours, size_t length,
              struct span said[PARTIES])
{
    uint8_t *of[PARTIES];

    for (unsigned party = 0; party < PARTIES; party++) {
        of[party] = scratch_zeros(run, length);
        said[party] = (struct span){of[party], length};
    }
    require(ours->failed || ours->length == length);
    if (ours->failed)
        run_fail(run, out_of_memory());
    else
        memcpy(of[run->party], ours->bytes, length);
    buffer_free(ours);

    swap(run, step, (const uint8_t *[]){of[run->party], of[run->party]},
         (uint8_t *[]){of[neighbour(run->party, PREVIOUS)], of[neighbour(run->party, NEXT)]},
         length);
    for (unsigned party = 0; party < PARTIES; party++)
        view_add(run, of[party], length);
}
