/*
 * All that the shim assumes of the inside of libtpms 0.9 on x86-64. Debian ships no header for it.
 * Members that the shim does not touch are left as bytes. self_test.c tries these assumptions at
 * every start.
 *
 * The numbers are those of the TPM 2.0 Library Specification, part 2.
 */
#ifndef VTPM_LIBTPMS_H
#define VTPM_LIBTPMS_H

#include "proto/wire.h"

#define LIBTPMS_RELEASE 0x000900

/*
 * Has the linker send calls of `function` to our __wrap_function, and call the original
 * __real_function. That reaches only calls from another object file of the archive.
 */
#define HOOK(function) __typeof__(function) __real_##function, __wrap_##function

typedef uint32_t tpm_rc;
enum {
    TPM_RC_SUCCESS = 0,
    TPM_RC_SCHEME = 0x092,
    TPM_RC_SYMMETRIC = 0x096,
    TPM_RC_SIGNATURE = 0x09b,
    TPM_RC_INTEGRITY = 0x09f,
    TPM_RC_FAILURE = 0x101,
    TPM_RC_DISABLED = 0x120,
    TPM_RC_SECOND_PARAMETER = 0x240, /* added to a code below 0x100, to say what is wrong */
    TPM_RC_NV_UNAVAILABLE = 0x923,
};

typedef uint16_t tpm_alg;
enum {
    TPM_ALG_SHA1 = 0x04,
    TPM_ALG_HMAC = 0x05,
    TPM_ALG_AES = 0x06,
    TPM_ALG_KEYEDHASH = 0x08,
    TPM_ALG_SHA256 = 0x0b,
    TPM_ALG_SHA384 = 0x0c,
    TPM_ALG_SHA512 = 0x0d,
    TPM_ALG_NULL = 0x10,
    TPM_ALG_SYMCIPHER = 0x25,
    TPM_ALG_CMAC = 0x3f,
    TPM_ALG_CTR = 0x40,
    TPM_ALG_OFB = 0x41,
    TPM_ALG_CBC = 0x42,
    TPM_ALG_CFB = 0x43,
    TPM_ALG_ECB = 0x44,
};

enum {
    TPMA_FIXED_TPM = 1 << 1,
    TPMA_FIXED_PARENT = 1 << 4,
    TPMA_RESTRICTED = 1 << 16,
    TPMA_DECRYPT = 1 << 17,
    TPMA_SIGN = 1 << 18,
};

#define TPM_DIGEST_BYTES 64
#define TPM_SECRET_BYTES 128
#define TPM_DATA_BYTES 1024

#define TPM2B(capacity)                                                                            \
    {                                                                                              \
        uint16_t size;                                                                             \
        uint8_t bytes[capacity];                                                                   \
    }
#define SPAN_OF(tpm2b) ((struct span){(tpm2b).bytes, (tpm2b).size})

struct tpm_digest TPM2B(TPM_DIGEST_BYTES);
struct tpm_name TPM2B(68);
struct tpm_secret TPM2B(TPM_SECRET_BYTES);
struct tpm_data TPM2B(TPM_DATA_BYTES);
struct tpm_iv TPM2B(BLOCK_BYTES);

/* ---- Objects ---- */

/* As these two are for a symmetric key or a keyed hash. */
struct tpm_public {
    tpm_alg type, name_hash;
    uint32_t attributes;
    struct tpm_digest policy;
    _Alignas(4) struct {
        tpm_alg algorithm;
        uint16_t bits;
        tpm_alg mode;
    } cipher;
    uint8_t other_parameters[14];
    struct tpm_digest unique;
    uint8_t longer_unique[322];
};

struct tpm_sensitive {
    tpm_alg type;
    struct tpm_digest auth, seed;
    struct tpm_secret secret;
    uint8_t longer_secret[832];
};

enum { PUBLIC_ONLY = 1 << 0, HMAC_SEQUENCE = 1 << 8, HASH_SEQUENCE = 1 << 9 };

struct tpm_object {
    uint32_t flags;
    struct tpm_public public;
    struct tpm_sensitive sensitive;
    uint8_t between[940];
    struct tpm_name name;
};

struct tpm_creation {
    struct tpm_digest auth;
    struct tpm_secret data;
};

/* NULL for a hierarchy. */
struct tpm_object *HandleToObject(uint32_t handle);
void FlushObject(uint32_t handle);

void CryptComputeSymmetricUnique(struct tpm_public *public, struct tpm_sensitive *sensitive,
                                 struct tpm_digest *unique);
struct tpm_name *PublicMarshalAndComputeName(struct tpm_public *public, struct tpm_name *name);

tpm_rc CryptCreateObject(struct tpm_object *object, struct tpm_creation *creation, void *random);

/* With no `object` it only checks, for an import. */
tpm_rc ObjectLoad(struct tpm_object *object, struct tpm_object *parent, struct tpm_public *public,
                  struct tpm_sensitive *sensitive, tpm_rc blame_public, tpm_rc blame_sensitive,
                  struct tpm_name *name);

/* A command's input and output each begin with its handles. */
tpm_rc TPM2_Create(uint32_t *in, void *out);
tpm_rc TPM2_CreatePrimary(uint32_t *in, void *out);
tpm_rc TPM2_CreateLoaded(uint32_t *in, uint32_t *out);
tpm_rc TPM2_Duplicate(uint32_t *in, void *out);
tpm_rc TPM2_ObjectChangeAuth(uint32_t *in, void *out);
tpm_rc TPM2_Unseal(uint32_t *in, struct tpm_secret *out);

/* ---- Ciphers and MACs ---- */

struct tpm_cipher_output {
    struct tpm_data data;
    struct tpm_iv iv;
};

/* TPM2_EncryptDecrypt and TPM2_EncryptDecrypt2. */
tpm_rc EncryptDecryptShared(uint32_t handle, uint8_t decrypt, tpm_alg mode, struct tpm_iv *iv,
                            struct tpm_data *data, struct tpm_cipher_output *out);

struct tpm_mac_input {
    uint32_t handle;
    struct tpm_data data;
    tpm_alg algorithm; /* a hash or CMAC. The command fills in the key's own. */
};

/* TPM2_HMAC too. */
tpm_rc TPM2_MAC(struct tpm_mac_input *in, struct tpm_digest *out);

struct tpm_scheme {
    tpm_alg algorithm, hash;
    uint16_t count;
};

struct tpm_signature {
    tpm_alg algorithm, hash;
    uint8_t bytes[386];
};

/* For TPM2_Sign and the attestations, and for TPM2_VerifySignature and TPM2_PolicySigned. */
tpm_rc CryptSign(struct tpm_object *key, struct tpm_scheme *scheme, struct tpm_digest *digest,
                 struct tpm_signature *signature);
tpm_rc CryptValidateSignature(uint32_t handle, struct tpm_digest *digest,
                              struct tpm_signature *signature);

/* ---- Sequences ---- */

#define TPM_HASH_STATES 4
#define SHA512_CONTEXT_BYTES 216

struct tpm_hash_state {
    uint8_t type;
    tpm_alg hash;
    const void *methods;
    uint8_t context[SHA512_CONTEXT_BYTES];
};

/* It lies in the slot of an object. */
struct tpm_sequence {
    uint32_t flags;
    uint8_t between[76];
    struct tpm_hash_state states[TPM_HASH_STATES];
};

struct tpm_sequence_input {
    uint32_t handle;
    struct tpm_data data;
};

uint16_t CryptHashGetDigestSize(tpm_alg hash);
uint16_t CryptHashStart(struct tpm_hash_state *state, tpm_alg hash);
uint16_t CryptHmacStart(struct tpm_hash_state *states, tpm_alg hash, uint16_t key_bytes,
                        const uint8_t *key);

tpm_rc ObjectCreateHMACSequence(tpm_alg algorithm, struct tpm_object *key, struct tpm_digest *auth,
                                uint32_t *handle);
tpm_rc TPM2_SequenceUpdate(struct tpm_sequence_input *in);
tpm_rc TPM2_SequenceComplete(struct tpm_sequence_input *in, struct tpm_digest *out);

/* ---- The TPM as a whole ---- */

/* Each of these moves `at` on, and lowers `left` by as much. */
uint16_t Array_Marshal(const uint8_t *bytes, uint16_t length, uint8_t **at, int32_t *left);
uint32_t PERSISTENT_ALL_Marshal(uint8_t **at, int32_t *left);
tpm_rc PERSISTENT_ALL_Unmarshal(uint8_t **at, int32_t *left);
uint16_t VolatileState_Marshal(uint8_t **at, int32_t *left);
tpm_rc VolatileState_Unmarshal(uint8_t **at, int32_t *left);

/* What swtpm has registered. libtpms asks each time that it loads or stores a state. */
struct libtpms_callbacks *TPMLIB_GetCallbacks(void);

/* Whether a migration has brought a state that the next start of the TPM will take. */
bool HasCachedState(unsigned kind);

void _plat__RunCommand(uint32_t command_bytes, uint8_t *command, uint32_t *response_bytes,
                       uint8_t **response);

/* Writes a line to swtpm's log, whatever its level. */
#define LOG(format, ...) TPMLIB_LogPrintfA(~0U, "symphony-vtpm: " format "\n", __VA_ARGS__)
void TPMLIB_LogPrintfA(unsigned indent, const char *format, ...) PRINTF_LIKE(2);

#endif
