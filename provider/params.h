/* Reading and answering lists of OSSL_PARAM. */
#ifndef PROVIDER_PARAMS_H
#define PROVIDER_PARAMS_H

#include "provider/provider.h"

#define MAX_NAME_BYTES 64

/* `names` ends with NULL. */
bool has_any_param(const OSSL_PARAM *params, const char *const *names);

/* Fails if a parameter of that name is not bytes, for param_bytes() would pass over it. */
symphony_status param_check_bytes(const OSSL_PARAM *params, const char *name);

/* Each leaves its output alone if there is no such parameter. Bytes may also come as text. */
bool param_bytes(const OSSL_PARAM *params, const char *name, struct span *bytes);
symphony_status param_buffer(const OSSL_PARAM *params, const char *name, struct buffer *buffer);
symphony_status param_name(const OSSL_PARAM *params, const char *name, char text[MAX_NAME_BYTES]);
symphony_status param_number(const OSSL_PARAM *params, const char *name, size_t *number);

/* Each answers a parameter if it is asked for. */
bool answer_number(OSSL_PARAM *params, const char *name, size_t number);
bool answer_bytes(OSSL_PARAM *params, const char *name, const void *bytes, size_t length);

#endif
