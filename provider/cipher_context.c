#include "provider/cipher_context.h"

static enum worker worker_of(const struct cipher *cipher)
{
    return cipher->operation.ours ? THE_CLUSTER : THE_STOCK;
}

symphony_status cipher_check_iv_user(const struct cipher *cipher)
{
    if (cipher->iv_user == NOBODY || cipher->iv_user == worker_of(cipher))
        return SYMPHONY_OK;
    return fail(SYMPHONY_E_USAGE,
                "%s needs a new IV, given with an init: the last one was used or made for %s",
                cipher->operation.algorithm->name,
                cipher->operation.ours ? "an ordinary key" : "a key in the cluster");
}

symphony_status cipher_claim_iv(struct cipher *cipher)
{
    TRY(cipher_check_iv_user(cipher));
    if (cipher_is(cipher, SYMPHONY_AES_GCM) || cipher_is(cipher, SYMPHONY_AES_CTR))
        cipher->iv_user = worker_of(cipher);
    return SYMPHONY_OK;
}
