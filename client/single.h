/* A call of the library that is one request. */
#ifndef CLIENT_SINGLE_H
#define CLIENT_SINGLE_H

#include "client/call.h"

/* As call_until_answered(). It also renews tickets, and frees the header. */
symphony_status call_single(symphony_client *client, struct question *question,
                            struct result *result);

/* Likewise, for a result of `length` secret bytes. */
symphony_status call_for_bytes(symphony_client *client, struct question *question, void *out,
                               size_t length);

#endif
