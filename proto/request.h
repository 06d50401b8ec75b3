/*
 * Requests and replies, and how secret bytes travel in them.
 *
 * A request is an id, a header that is the same for all three parties, and two shares of the
 * input. Shares 0 and 1 travel as seeds; share 2 is the input XOR their expansions. A reply has a
 * public part, one share of the output, and the digest of the party's other share.
 *
 * A reply may also have a voucher: the daemon's shares of a secret chaining state, sealed so that
 * only it can read them. The client hands each daemon its own with the next request. A pass
 * is a voucher for a login, and goes with every request.
 */
#ifndef PROTO_REQUEST_H
#define PROTO_REQUEST_H

#include "proto/channel.h"
#include "proto/object.h"

#define SEED_BYTES 32

#define MAX_INPUT_BYTES ((size_t)384 << 10)
#define MAX_REQUEST_BYTES ((size_t)512 << 10)
#define MAX_REPLY_BYTES ((size_t)512 << 10)

/* A daemon reads no further on a connection while it owes this many replies. */
#define MAX_IN_FLIGHT 32

/* The most objects that one OPERATION_LIST looks at. */
#define LIST_PAGE 128

/* What follows the operation in the header, and after "->" what the reply's public part holds. */
enum operation {
    OPERATION_STATUS = 1,  /* -> health. Each daemon answers alone and at once. */
    OPERATION_CREATE = 2,  /* object, key_source -> verdict, and the object unless that is zero */
    OPERATION_FIND = 3,    /* token, name -> object */
    OPERATION_LIST = 4,    /* token, filter, id to start after -> objects, next such id or 0 */
    OPERATION_DELETE = 5,  /* id */
    OPERATION_COMPUTE = 6, /* compute_header, pieces -> each piece's fresh IV and verdict */
    OPERATION_WRAP = 7,    /* id, key_source whose parent is the wrapping key */
    OPERATION_EXPORT = 8,  /* id */
    OPERATION_FIND_ID = 9, /* ID_PREFIX_BYTES of an id -> object */
    OPERATION_COPY = 10,   /* id, name, rules, attributes -> object */
    OPERATION_UPDATE =
        11, /* id, rules, attributes, if the input is data, old attributes -> object */
    OPERATION_TOKENS = 12,   /* -> the next slot or 0, and each token's state */
    OPERATION_LOGIN = 13,    /* token, role -> verdict. The voucher is a pass. */
    OPERATION_SET_PIN = 14,  /* token, role, inits, slot, label. No input removes the PIN. */
    OPERATION_UNDELETE = 15, /* id -> object */
    OPERATION_PURGE = 16,    /* id */
    OPERATION_REFRESH =
        17, /* id to start after, whether only to look -> next id, or zeros at the end */
    OPERATION_LIMIT
};

struct request_id {
    uint64_t session, serial;
};

struct request_view {
    struct request_id id;
    struct span header; /* starts with the operation */
    size_t input_bytes;
    struct span shares[SIDES]; /* as they travel */
    struct span voucher, pass;
};

/* Writes the request for each of the three parties, with fresh shares of `input`. `vouchers` and
 * `passes` have one for each, or are NULL. */
symphony_status request_split(struct buffer out[PARTIES], struct request_id id, struct span header,
                              struct span input, const struct buffer *vouchers,
                              const struct span *passes);
bool request_read(struct span body, unsigned party, struct request_view *request);

/* Writes out the input_bytes of the share that `party` holds on `side`. */
void request_expand(const struct request_view *request, unsigned party, unsigned side,
                    uint8_t *share);

struct reply_view {
    struct request_id id;
    symphony_status status; /* a failure's cause is in failure_text() */
    struct span public_part, share, digest, voucher;
};

/* Each replaces the contents of `out`. A refusal carries failure_text(). */
void reply_refusal(struct buffer *out, struct request_id id, symphony_status status);
void reply_result(struct buffer *out, struct request_id id, struct span public_part,
                  const struct span shares[SIDES], struct span voucher);
bool reply_read(struct span body, struct reply_view *reply);

/* Checks each output share against the digest from its other holder, and appends their XOR. */
symphony_status reply_join(const struct reply_view replies[PARTIES], struct buffer *output);

struct health {
    uint8_t lanes, lanes_up;
    uint32_t alarms;
    bool halted;
    uint64_t batches, rounds, bytes_sent;
    char version[32], kernel[32], io[32];
    bool comparing;                     /* its store with the peers' */
    uint64_t unmatched;                 /* objects on which the stores differ beyond repair */
    uint32_t round_trip_us;             /* to the next party */
    char complaint[FAILURE_TEXT_BYTES]; /* why it cannot reach that one, or "" */
    struct span grants;                 /* texts: each right that its policy gives the caller */
};

#define MAX_GRANT_BYTES (2 * NAME_BYTES + 32)
#define MAX_GRANTS_BYTES ((size_t)256 << 10)

/* Asks for a daemon's health. The request has the id of all zeros. */
symphony_status status_request_send(struct channel *channel);

void put_health(struct buffer *buffer, const struct health *health);
void get_health(struct reader *reader, struct health *health);

#endif
