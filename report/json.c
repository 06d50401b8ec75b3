#include "report/json.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "proto/printable.h"
#include "proto/wire.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"
#define DEL 0x7f

json_t *json_text(const char *text)
{
    struct buffer valid = {.public = true};

    for (size_t length = 0; *text; text += max_size(length, 1)) {
        length = utf8_length(text);
        if (length > 0)
            put_bytes(&valid, text, length);
        else
            put_bytes(&valid, REPLACEMENT_CHARACTER, sizeof REPLACEMENT_CHARACTER - 1);
    }
    put_u8(&valid, 0);

    json_t *string = valid.failed ? NULL : json_string((const char *)valid.bytes);
    buffer_free(&valid);
    return string;
}

json_t *json_text_or_null(const char *text)
{
    return text[0] ? json_text(text) : json_null();
}

json_t *json_count(uint64_t count)
{
    return json_integer((json_int_t)min_size(count, INT64_MAX));
}

json_t *json_host_or_null(unsigned host)
{
    return host < MAX_HOSTS ? json_integer(host) : json_null();
}

json_t *json_hosts(unsigned hosts)
{
    json_t *array = json_array();

    FOR_EACH_HOST (host, hosts)
        json_array_append_new(array, json_integer(host));
    return array;
}

json_t *json_rounded(double number, int decimals)
{
    char digits[64];

    if (!isfinite(number))
        return json_null();
    snprintf(digits, sizeof digits, "%.*f", decimals, number);
    return decimals > 0 ? json_real(strtod(digits, NULL)) : json_integer(strtoll(digits, NULL, 10));
}

json_t *json_joined(json_t *object, json_t *more)
{
    if (json_object_update_new(object, more) == 0)
        return object;
    json_decref(object);
    return NULL;
}

/* DEL is the one control character that jansson does not escape. */
static int print_piece(const char *piece, size_t length, void *out)
{
    for (size_t i = 0; i < length; i++) {
        if (piece[i] == DEL)
            fputs("\\u007F", out);
        else
            fputc(piece[i], out);
    }
    return 0;
}

static bool print_value(FILE *out, json_t *value)
{
    bool printed = json_dump_callback(value, print_piece, out,
                                      JSON_ENSURE_ASCII | JSON_REAL_PRECISION(DBL_DIG)) == 0;

    json_decref(value);
    return printed;
}

symphony_status write_json(FILE *out, json_t *value)
{
    if (!print_value(out, value))
        return out_of_memory();
    fputc('\n', out);
    return SYMPHONY_OK;
}

symphony_status print_json(json_t *value)
{
    return write_json(stdout, value);
}

void print_json_item(struct json_list *list, json_t *item)
{
    fputs(list->count++ == 0 ? "[" : ",\n ", stdout);
    list->failed |= !print_value(stdout, item);
}

symphony_status print_json_end(const struct json_list *list)
{
    puts(list->count == 0 ? "[]" : "]");
    return list->failed ? out_of_memory() : SYMPHONY_OK;
}
