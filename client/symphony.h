/*
 * libsymphony: cryptography with keys that three daemons hold as shares.
 *
 * Errors. A call returns SYMPHONY_OK or an error, and symphony_last_error() then gives the cause
 * and the remedy in a sentence. A result that is returned is right even if one daemon cheats.
 *
 * Threads. A client and its keys may be used by any number of threads at once. A stream belongs to
 * one thread at a time.
 *
 * Processes. Clients, keys and streams go on working in the child of a fork(), on connections of
 * its own, and the parent is not disturbed. The library starts no thread, installs no signal
 * handler, raises no signal and prints nothing.
 *
 * Compatibility. A struct that the caller allocates begins with `size`. Set that to the struct's
 * sizeof and all else that you do not use to zero, as `{.size = sizeof params}` does. Later
 * releases add members at the end, and zero keeps the old behaviour.
 */
#ifndef SYMPHONY_H
#define SYMPHONY_H

#include <stddef.h>
#include <stdint.h>

#include "symphony_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The release of the library, such as "0.1.0". */
const char *symphony_version(void);

/** The cause of this thread's latest error. It is valid until the thread's next call. */
const char *symphony_last_error(void);

/* ---- The cluster ---- */

typedef struct symphony_client symphony_client;

/**
 * Reads a client configuration. If `path` is NULL, that is $SYMPHONY_CONFIG, else
 * ~/.config/symphony/client.conf, else /etc/symphony/client.conf.
 *
 * Nothing is connected yet. Each call that needs the daemons connects if it must, so a client
 * outlasts their restarts.
 */
symphony_status symphony_open(const char *path, symphony_client **client);

/** No call may be running, and the client's keys and streams may then only be freed. Takes NULL. */
void symphony_close(symphony_client *client);

/** What one daemon says of itself. Unlike a result, it is not confirmed by the others. */
typedef struct symphony_party_status {
    size_t size;
    const char *address;                  /**< Set even on failure. The client owns it. */
    uint32_t lanes, lanes_up;             /**< It serves all requests when these are equal. */
    uint32_t alarms;                      /**< Failed checks that its operator has not cleared. */
    uint32_t halted;                      /**< Not zero if it refuses work because of them. */
    uint64_t batches, rounds, bytes_sent; /**< Since it started. Bytes are those to its peers. */
    char version[32], kernel[32], io[32];
} symphony_party_status;

/** Asks one daemon, 0 to 2, and waits 3 seconds at most. */
symphony_status symphony_get_party_status(symphony_client *client, unsigned party,
                                          symphony_party_status *status);

/* ---- Keys ---- */

/** A handle. It holds no secret, and names one key for good, even if the name is used again. */
typedef struct symphony_key symphony_key;

typedef struct symphony_key_spec {
    size_t size;
    symphony_key_type type;
    uint32_t usages;     /**< symphony_usage values. 0: encrypt, decrypt, MAC, verify and seal. */
    uint64_t mechanisms; /**< SYMPHONY_MECHANISM_BIT() values. 0: all that take the type. */
    size_t bytes;        /**< For a generated SYMPHONY_KEY_SECRET. 0: 32. */
} symphony_key_spec;

/** The library owns these, and may add members at the end. */
typedef struct symphony_key_info {
    uint8_t id[SYMPHONY_ID_BYTES];
    const char *name, *token;
    symphony_key_type type;
    uint32_t usages;
    uint64_t mechanisms;
    size_t bytes;
    uint32_t imported; /**< Not zero if the value was once whole outside the cluster. */
} symphony_key_info;

/**
 * Has the daemons generate a key as shares. A name has 1 to SYMPHONY_MAX_NAME ASCII letters, digits
 * or . _ - : @ + and does not start with -. On success all three have the key on disk.
 * `key` may be NULL if no handle is wanted.
 */
symphony_status symphony_key_create(symphony_client *client, const char *name,
                                    const symphony_key_spec *spec, symphony_key **key);

/** Likewise for a known key, which is split in this process: no daemon sees it. */
symphony_status symphony_key_import(symphony_client *client, const char *name,
                                    const symphony_key_spec *spec, const void *value, size_t bytes,
                                    symphony_key **key);

symphony_status symphony_key_open(symphony_client *client, const char *name, symphony_key **key);

/** Local. Valid until the handle is freed. */
const symphony_key_info *symphony_key_get_info(const symphony_key *key);

/** Destroys the key in the cluster, beyond recall. The handle must still be freed. */
symphony_status symphony_key_delete(symphony_client *client, const symphony_key *key);

/** Frees the handle, and leaves the key. Takes NULL. */
void symphony_key_free(symphony_key *key);

/** `info` is valid during the call. Returning other than 0 ends the listing, with no error. */
typedef int symphony_key_visitor(void *context, const symphony_key_info *info);

/** Visits the keys of the client's token that its policies let it list, in no useful order. */
symphony_status symphony_key_list(symphony_client *client, symphony_key_visitor *visit,
                                  void *context);

/* ---- Computing ---- */

enum symphony_flag {
    SYMPHONY_NO_PADDING = 1, /**< ECB: whole blocks only, and no PKCS#7 padding. */
};

typedef struct symphony_params {
    size_t size;
    symphony_mechanism mechanism;
    symphony_usage usage;
    uint32_t flags; /**< symphony_flag values. */
    symphony_sbox sbox;
    const void *iv; /**< For a stream. In symphony_many() each message has its own. */
    size_t iv_bytes;
} symphony_params;

/** A message of any length, given in pieces. Memory does not grow with the length. */
typedef struct symphony_stream symphony_stream;

/** Local. Copies what it needs of `key` and `params`. */
symphony_status symphony_start(symphony_client *client, const symphony_key *key,
                               const symphony_params *params, symphony_stream **stream);

/**
 * Takes the next `in_bytes`, and writes all the output that can be had so far. `out` has room for
 * `capacity` bytes, and must not overlap `in`. in_bytes + SYMPHONY_BLOCK_BYTES is always enough.
 * A call keeps the cluster busy while it lasts, so a megabyte or more at a time is fastest.
 *
 * A call that fails leaves the stream as it was, and may be made again.
 */
symphony_status symphony_update(symphony_stream *stream, const void *in, size_t in_bytes, void *out,
                                size_t capacity, size_t *out_bytes);

/**
 * Writes the rest of the output, SYMPHONY_BLOCK_BYTES at most, and ends the stream. Wrong padding
 * is SYMPHONY_E_VERDICT, and the last block is then not released.
 */
symphony_status symphony_finish(symphony_stream *stream, void *out, size_t capacity,
                                size_t *out_bytes);

/** Takes NULL. */
void symphony_stream_free(symphony_stream *stream);

/** One whole message for symphony_many(). */
typedef struct symphony_message {
    size_t size;
    const void *in;
    size_t in_bytes;
    const void *iv;
    size_t iv_bytes;
    void *out;              /**< May be `in`, but may not overlap it otherwise. */
    size_t capacity;        /**< in_bytes + SYMPHONY_BLOCK_BYTES is always enough. */
    size_t out_bytes;       /**< Set by the call. */
    symphony_status status; /**< Set by the call. */
} symphony_message;

/**
 * Processes whole messages under one key, sharing rounds among them: far faster than one by one.
 * If some have wrong padding it returns SYMPHONY_E_VERDICT, and the `status` of each says whether
 * its output is there. After any other error no message has an output.
 */
symphony_status symphony_many(symphony_client *client, const symphony_key *key,
                              const symphony_params *params, symphony_message *messages,
                              size_t count);

#ifdef __cplusplus
}
#endif

#endif
