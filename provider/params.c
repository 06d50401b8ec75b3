#include "provider/params.h"

#include <stdio.h>
#include <string.h>

bool has_any_param(const OSSL_PARAM *params, const char *const *names)
{
    while (*names && !OSSL_PARAM_locate_const(params, *names))
        names++;
    return *names != NULL;
}

static bool is_bytes(const OSSL_PARAM *param)
{
    return param->data_type == OSSL_PARAM_OCTET_STRING ||
           param->data_type == OSSL_PARAM_UTF8_STRING;
}

symphony_status param_check_bytes(const OSSL_PARAM *params, const char *name)
{
    for (; params && params->key; params++)
        if (strcmp(params->key, name) == 0 && !is_bytes(params))
            return fail(SYMPHONY_E_USAGE, "the parameter '%s' must be an octet string", name);
    return SYMPHONY_OK;
}

bool param_bytes(const OSSL_PARAM *params, const char *name, struct span *bytes)
{
    const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, name);
    bool found = param && is_bytes(param);

    if (found)
        *bytes = (struct span){param->data, param->data ? param->data_size : 0};
    return found;
}

symphony_status param_buffer(const OSSL_PARAM *params, const char *name, struct buffer *buffer)
{
    struct span bytes;

    TRY(param_check_bytes(params, name));
    return param_bytes(params, name, &bytes) ? buffer_set(buffer, bytes) : SYMPHONY_OK;
}

symphony_status param_name(const OSSL_PARAM *params, const char *name, char text[MAX_NAME_BYTES])
{
    const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, name);
    const char *value = NULL;

    if (param && !OSSL_PARAM_get_utf8_string_ptr(param, &value))
        return fail(SYMPHONY_E_USAGE, "the parameter '%s' must be text", name);
    if (value)
        snprintf(text, MAX_NAME_BYTES, "%s", value);
    return SYMPHONY_OK;
}

symphony_status param_number(const OSSL_PARAM *params, const char *name, size_t *number)
{
    const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, name);

    if (param && !OSSL_PARAM_get_size_t(param, number))
        return fail(SYMPHONY_E_USAGE, "the parameter '%s' must be a number, from 0 up", name);
    return SYMPHONY_OK;
}

bool answer_number(OSSL_PARAM *params, const char *name, size_t number)
{
    OSSL_PARAM *param = OSSL_PARAM_locate(params, name);

    return !param || OSSL_PARAM_set_size_t(param, number);
}

bool answer_bytes(OSSL_PARAM *params, const char *name, const void *bytes, size_t length)
{
    OSSL_PARAM *param = OSSL_PARAM_locate(params, name);

    if (param && param->data_type == OSSL_PARAM_OCTET_PTR)
        return OSSL_PARAM_set_octet_ptr(param, bytes, length);
    return !param || OSSL_PARAM_set_octet_string(param, bytes, length);
}
