#include "mpcd/batch/proposal.h"

#include "proto/message.h"

void put_proposal(struct buffer *buffer, const struct proposal *proposal)
{
    put_u8(buffer, (uint8_t)proposal->chore);
    put_bytes(buffer, proposal->tickets, proposal->count * ID_BYTES);
}

/* Only the store lane may touch the store, and a chore goes with no client's request. */
static bool fits_lane(const struct proposal *proposal, enum lane_kind kind)
{
    bool of_store = proposal->chore == CHORE_PURGE || proposal->chore == CHORE_UPKEEP;

    return proposal->chore == CHORE_NONE ||
           (proposal->chore < CHORES && of_store == (kind == LANE_STORE) &&
            proposal->count == (proposal->chore == CHORE_PURGE));
}

bool proposal_read(struct message message, enum lane_kind kind, struct proposal *proposal)
{
    struct reader reader = reader_of(message.body);

    proposal->chore = get_u8(&reader);
    proposal->count = min_size(reader.rest.length / ID_BYTES, MAX_BATCH_REQUESTS);
    get_bytes(&reader, proposal->tickets, proposal->count * ID_BYTES);
    return message.type == MESSAGE_PROPOSAL && reader_done(&reader) && fits_lane(proposal, kind);
}
