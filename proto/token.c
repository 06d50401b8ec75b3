#include "proto/token.h"

void put_token_state(struct buffer *buffer, const struct token_state *state)
{
    put_text(buffer, state->name);
    put_blob(buffer, state->label);
    put_bytes(buffer, state->serial, sizeof state->serial);
    put_u32(buffer, state->slot);
    put_u8(buffer, state->has_user_pin);
    put_u8(buffer, state->user_tries);
    put_u8(buffer, state->officer_tries);
}

void get_token_state(struct reader *reader, struct token_state *state)
{
    get_text(reader, state->name, sizeof state->name);
    state->label = get_blob(reader);
    get_bytes(reader, state->serial, sizeof state->serial);
    state->slot = get_u32(reader);
    state->has_user_pin = get_u8(reader) != 0;
    state->user_tries = get_u8(reader);
    state->officer_tries = get_u8(reader);
    reader->failed |= state->label.length > SYMPHONY_MAX_LABEL_BYTES;
}
