#include "tests/support/oracle.h"

#include <openssl/evp.h>

#include "tests/support/test.h"

size_t oracle_cipher(const char *name, bool encrypt, const uint8_t *key, const uint8_t *iv,
                     struct span in, uint8_t *out)
{
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, name, NULL);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int length = 0, last = 0;

    ck_assert(EVP_CipherInit_ex2(context, cipher, key, iv, encrypt, NULL) &&
              EVP_CIPHER_CTX_set_padding(context, 0) &&
              EVP_CipherUpdate(context, out, &length, in.bytes, (int)in.length) &&
              EVP_CipherFinal_ex(context, out + length, &last));
    if (EVP_CIPHER_get_mode(cipher) == EVP_CIPH_GCM_MODE)
        ck_assert(
            EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, last = BLOCK_BYTES, out + length));
    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_free(cipher);
    return (size_t)length + (size_t)last;
}

void oracle_tag(const struct mechanism *mechanism, struct span key, struct span message,
                uint8_t *out)
{
    const char *mac = mechanism->name, *inner = NULL;

    if (mechanism->family == FAMILY_HASH) {
        ck_assert(
            EVP_Q_digest(NULL, mechanism->name, NULL, message.bytes, message.length, out, NULL));
        return;
    }
    if (mechanism->family == FAMILY_HMAC) {
        mac = "hmac";
        inner = mechanism->name + strlen("hmac-");
    } else if (mechanism->family == FAMILY_CMAC) {
        inner = "aes-128-cbc";
    }
    ck_assert(EVP_Q_mac(NULL, mac, NULL, inner, NULL, key.bytes, key.length, message.bytes,
                        message.length, out, mechanism->tag_bytes, NULL));
}
