/* A request to all three daemons: sharing its input, and checking and joining their replies. */
#ifndef CLIENT_CALL_H
#define CLIENT_CALL_H

#include "client/session.h"

/* Empty when zeroed. It can take one result after another. */
struct result {
    struct buffer public_parts[PARTIES], vouchers[PARTIES];
    struct buffer output;
};

void result_free(struct result *result);

/* The public part, which is an error unless all three daemons gave the same. */
symphony_status result_public(const struct result *result, struct reader *reader);

/* The error for a result that all three gave, and that no daemon should. */
symphony_status malformed_result(void);

/* Local. Queues a request. Fewer than WINDOW may be waiting to be collected. `vouchers`
 * has one for each party, or is NULL. */
symphony_status call_send(struct session *session, const struct buffer *header, struct span input,
                          const struct buffer *vouchers);

/* Waits for the result of the oldest request. If a daemon is lost or silent, the error names it. */
symphony_status call_collect(struct session *session, struct result *result);

/* One request, from taking a session to giving it back. Frees `header`. */
symphony_status call_single(symphony_client *client, struct buffer *header, struct span input,
                            struct result *result);

/* Likewise, for a request with no input whose result is `length` secret bytes. */
symphony_status call_for_bytes(symphony_client *client, struct buffer *header, void *out,
                               size_t length);

#endif
