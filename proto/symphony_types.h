/*
 * The vocabulary that libsymphony, the wire and the share store have in common. Applications
 * include <symphony.h>, which includes this file.
 *
 * These numbers are stored on disk and compiled into applications: they never change.
 */
#ifndef SYMPHONY_TYPES_H
#define SYMPHONY_TYPES_H

#define SYMPHONY_PARTIES 3
#define SYMPHONY_BLOCK_BYTES 16
#define SYMPHONY_ID_BYTES 16
#define SYMPHONY_MAX_NAME 128
#define SYMPHONY_MAX_KEY_BYTES 1024

/** How a call ended. Later releases may add errors: treat an unknown one as a failure. */
typedef enum symphony_status {
    SYMPHONY_OK = 0,
    SYMPHONY_E_VERDICT = 1,     /**< The cluster found the padding wrong. */
    SYMPHONY_E_USAGE = 2,       /**< A bad argument or input. */
    SYMPHONY_E_DENIED = 3,      /**< A daemon's policy or the key's own limits forbid this. */
    SYMPHONY_E_UNAVAILABLE = 4, /**< A daemon is unreachable, too slow or overloaded. */
    SYMPHONY_E_CHEATED = 5,     /**< A check failed: a daemon misbehaved. */
    SYMPHONY_E_NO_KEY = 6,      /**< There is no such key. */
    SYMPHONY_E_EXISTS = 7,      /**< The name is taken. */
    SYMPHONY_E_CONFIG = 8,      /**< A configuration or key file is missing or wrong. */
    SYMPHONY_E_MISMATCH = 9,    /**< The daemons got different requests or hold different keys. */
    SYMPHONY_E_SYSTEM = 10,     /**< This host ran out of memory, descriptors or disk. */
} symphony_status;

typedef enum symphony_key_type {
    SYMPHONY_KEY_AES_128 = 1,
    SYMPHONY_KEY_AES_192 = 2,
    SYMPHONY_KEY_AES_256 = 3,
    SYMPHONY_KEY_SECRET = 4, /**< 1 to SYMPHONY_MAX_KEY_BYTES bytes. */
} symphony_key_type;

typedef enum symphony_mechanism {
    SYMPHONY_AES_ECB = 1,
    SYMPHONY_AES_CTR = 2, /**< The IV is the first counter block, a 128-bit big-endian number. */
} symphony_mechanism;

/** The member of a set of mechanisms that stands for one of them. */
#define SYMPHONY_MECHANISM_BIT(mechanism) (1ULL << (mechanism))

/** What a key is used for. The values can be ORed into a set. */
typedef enum symphony_usage {
    SYMPHONY_ENCRYPT = 1,
    SYMPHONY_DECRYPT = 2,
    SYMPHONY_MAC = 4,
    SYMPHONY_VERIFY = 8,
    SYMPHONY_SEAL = 16,
} symphony_usage;

/** How the daemons evaluate the AES S-box. The result and its security are the same for all. */
typedef enum symphony_sbox {
    SYMPHONY_SBOX_AUTO = 0,    /**< The daemons choose for each batch. */
    SYMPHONY_SBOX_CIRCUIT = 1, /**< Least traffic and work: for bulk. */
    SYMPHONY_SBOX_LUT16 = 2,   /**< Half the rounds: for bursts. */
    SYMPHONY_SBOX_LUT256 = 3,  /**< A quarter of the rounds: for lone blocks. */
} symphony_sbox;

#endif
