/* Tokens and their PINs, as the client and the daemons both see them. */
#ifndef PROTO_TOKEN_H
#define PROTO_TOKEN_H

#include "proto/object.h"

#define MAX_TOKENS 1000

struct token_state {
    char name[NAME_BYTES];
    struct span label;
    uint8_t serial[8];
    uint32_t slot;
    bool has_user_pin;
    uint8_t user_tries, officer_tries; /* each daemon has its own count */
};

void put_token_state(struct buffer *buffer, const struct token_state *state);
void get_token_state(struct reader *reader, struct token_state *state);

#endif
