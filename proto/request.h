/*
 * Requests and replies, and how secret bytes travel in them.
 *
 * A request is an id, a header that is the same for all three parties, and two shares of the
 * input. Shares 0 and 1 travel as seeds; share 2 is the input XOR their expansions. A reply has a
 * public part, one share of the output, and the digest of the party's other share.
 */
#ifndef PROTO_REQUEST_H
#define PROTO_REQUEST_H

#include "proto/channel.h"
#include "proto/object.h"

#define SEED_BYTES 32

/* Long inputs are cut into steps, so that every request takes bounded time and memory. */
#define MAX_STEP_BLOCKS 4096
#define MAX_STEP_BYTES ((size_t)MAX_STEP_BLOCKS * BLOCK_BYTES)
#define MAX_REQUEST_BYTES ((size_t)256 << 10)
#define MAX_REPLY_BYTES ((size_t)256 << 10)

/* A daemon reads no further on a connection while it owes this many replies. */
#define MAX_IN_FLIGHT 32

/* The most objects that one OPERATION_LIST looks at. */
#define LIST_PAGE 128

/* What follows the operation in the header, and after "->" what the reply's public part holds. */
enum operation {
    OPERATION_STATUS = 1, /* -> health. Each daemon answers alone and at once. */
    OPERATION_CREATE = 2, /* object -> object. The input is the value if it is imported. */
    OPERATION_FIND = 3,   /* token, name -> object */
    OPERATION_LIST = 4,   /* token, id to start after -> objects, id to go on after or zeros */
    OPERATION_DELETE = 5, /* id */
    OPERATION_CIPHER = 6, /* cipher_header, pieces -> the length of the padding of each piece that
                             is to be unpadded, or 0 if its padding is wrong */
};

struct request_id {
    uint64_t session, serial;
};

struct request_view {
    struct request_id id;
    struct span header; /* starts with the operation */
    size_t input_bytes;
    struct span shares[SIDES]; /* as they travel */
};

/* Writes the request for each of the three parties, with fresh shares of `input`. */
symphony_status request_split(struct buffer out[PARTIES], struct request_id id, struct span header,
                              struct span input);
bool request_read(struct span body, unsigned party, struct request_view *request);

/* Writes out the input_bytes of the share that `party` holds on `side`. */
void request_expand(const struct request_view *request, unsigned party, unsigned side,
                    uint8_t *share);

struct reply_view {
    struct request_id id;
    symphony_status status; /* a failure's cause is in failure_text() */
    struct span public_part, share, digest;
};

/* Each replaces the contents of `out`. A refusal carries failure_text(). */
void reply_refusal(struct buffer *out, struct request_id id, symphony_status status);
void reply_result(struct buffer *out, struct request_id id, struct span public_part,
                  const struct span shares[SIDES]);
bool reply_read(struct span body, struct reply_view *reply);

/* Checks each output share against the digest from its other holder, and appends their XOR. */
symphony_status reply_join(const struct reply_view replies[PARTIES], struct buffer *output);

struct cipher_header {
    uint8_t key[ID_BYTES];
    const struct mechanism *mechanism;
    symphony_usage usage;
    symphony_sbox sbox;
};

/* A message, or a stretch of one. Inputs and outputs are those of all the pieces in a row. */
struct piece {
    size_t length;
    bool unpad; /* it ends with PKCS#7 padding, for the cluster to judge */
    uint8_t iv[BLOCK_BYTES];
};

/* The work that it takes, in AES blocks. A request's pieces cost MAX_STEP_BLOCKS at most. */
size_t piece_cost(const struct piece *piece);

void put_cipher_header(struct buffer *buffer, const struct cipher_header *header);
void put_piece(struct buffer *buffer, const struct cipher_header *header,
               const struct piece *piece);

/* These also fail the reader on a combination that the mechanism does not have. */
void get_cipher_header(struct reader *reader, struct cipher_header *header);
void get_piece(struct reader *reader, const struct cipher_header *header, struct piece *piece);

struct health {
    uint8_t lanes, lanes_up;
    uint32_t alarms;
    bool halted;
    uint64_t batches, rounds, bytes_sent;
    char version[32], kernel[32], io[32];
};

/* Asks for a daemon's health. The request has the id of all zeros. */
symphony_status status_request_send(struct channel *channel);

void put_health(struct buffer *buffer, const struct health *health);
void get_health(struct reader *reader, struct health *health);

/* out ^= in. */
void xor_bytes(uint8_t *restrict out, const uint8_t *restrict in, size_t length);

#endif
