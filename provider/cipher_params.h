/* The parameters of a cipher's context. */
#ifndef PROVIDER_CIPHER_PARAMS_H
#define PROVIDER_CIPHER_PARAMS_H

#include "provider/cipher_context.h"

OSSL_FUNC_cipher_set_ctx_params_fn cipher_set_params;
OSSL_FUNC_cipher_get_ctx_params_fn cipher_get_params;

/* What cipher_set_params() does, but for telling the stock. */
symphony_status cipher_note_params(struct cipher *cipher, const OSSL_PARAM *params);

#endif
