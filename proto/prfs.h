/*
 * One row for each type of PRF key, and how the messages of a PRF lie in a request.
 *
 * A piece holds any number of messages of one shape. Their inputs lie in a row, and so do their
 * outputs. An element of a field is little-endian, at full width, and below p.
 */
#ifndef PROTO_PRFS_H
#define PROTO_PRFS_H

#include "proto/key_types.h"

/* The types of one function are computed by the same code. */
enum prf_function {
    FUNCTION_LEGENDRE_BIT = 1,
    FUNCTION_LEGENDRE,
    FUNCTION_LEGENDRE2,
    FUNCTION_MIMC,
    FUNCTION_NAOR_REINGOLD,
    FUNCTION_LOWMC,
    FUNCTION_OPRF,
    FUNCTION_LIMIT
};

/* What the daemons get of a message. */
enum prf_input {
    INPUT_PACKED = 1,     /* shares of the elements that prf_pack() gives */
    INPUT_DIGEST_ELEMENT, /* shares of one element: its SHA-256, modulo p */
    INPUT_DIGEST_BITS,    /* binary shares of the start of its SHA-256 (rule F4) */
    INPUT_BLINDED_POINT,  /* a public point */
};

/* Of one block, or of one element. See struct layout. */
struct cost {
    size_t work, rounds;
};

/* One way to compute a function. */
struct prf_protocol {
    symphony_prf_protocol id;
    size_t share_bytes; /* of each daemon's output, for one message */
    struct cost cost;   /* for each element of a packed message, and else for a message */
};

struct prf {
    symphony_key_type type; /* its row has the name, the field and the key's length */
    enum prf_function function;
    size_t size; /* Legendre's symbols, the rounds of MiMC and LowMC, or Naor-Reingold's bits */
    enum prf_input input;
    size_t input_bytes; /* of a message, or of one element of a packed one */
    size_t output_bytes;

    /* `auto` takes the second for a batch of so many messages. Then the two must give the client
     * the same kind of share. */
    struct prf_protocol protocols[2];
    size_t second_from, second_to;
};

/* Ends with a type of 0. */
extern const struct prf PRFS[];
extern const struct name PRF_PROTOCOL_NAMES[];

/* NULL if the type is no PRF's. */
const struct prf *prf_find(uint32_t type);

/* NULL unless its key is made of elements. */
const struct prime_field *prf_field(const struct prf *prf);

/* The field in which its input is shared, or NULL. */
const struct prime_field *prf_input_field(const struct prf *prf);

/* NULL if it has no such protocol. For SYMPHONY_PROTOCOL_AUTO it is the first. */
const struct prf_protocol *prf_protocol(const struct prf *prf, symphony_prf_protocol id);
symphony_status prf_check_protocol(const struct prf *prf, symphony_prf_protocol id);

/* What `auto` stands for in a batch of so many messages. */
symphony_prf_protocol prf_choose(const struct prf *prf, size_t messages);

/* A longer message is hashed before it is packed. */
#define MAX_PACKED_BYTES 255

/* How many elements a message of this length has. It is 1 unless the input is packed. */
size_t prf_elements(const struct prf *prf, size_t length);

/* The byte that ends what is packed. */
enum { END_OF_MESSAGE = 1, END_OF_DIGEST = 2 };

/* Appends the byte `end` to the bytes, and cuts them into elements that each hold one byte less
 * than their width. Zeros fill the last. */
void pack_elements(size_t element_bytes, struct span bytes, uint8_t end, uint8_t *elements);

/* The reverse for END_OF_MESSAGE, in place and in constant time. False if no bytes pack so. */
bool unpack_elements(size_t element_bytes, uint8_t *elements, size_t count, size_t *length);

/* Each writes the prf_elements() elements of a message. The first takes the SHA-256 of a long one.
 */
void prf_pack_digest(const struct prf *prf, const uint8_t digest[DIGEST_BYTES], uint8_t *elements);
void prf_pack(const struct prf *prf, struct span message, uint8_t *elements);

#endif
