/* What the files behind symphony_many() share. */
#ifndef CLIENT_MANY_H
#define CLIENT_MANY_H

#include "client/order.h"

/* A copy of a caller's message, and what became of it. */
struct item {
    symphony_message message;
    bool streamed;
    uint8_t verdict; /* 0 for a wrong tag or padding */
};

/* Encrypts or decrypts each as one record, and sets its out_bytes and its verdict. */
symphony_status compute_records(const struct order *order, struct item *items, size_t count);

#endif
