#include "cli/json.h"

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
static int print_piece(const char *piece, size_t length, void *context)
{
    (void)context;
    for (size_t i = 0; i < length; i++) {
        if (piece[i] == DEL)
            fputs("\\u007F", stdout);
        else
            putchar(piece[i]);
    }
    return 0;
}

static bool print_value(json_t *value)
{
    bool printed = json_dump_callback(value, print_piece, NULL,
                                      JSON_ENSURE_ASCII | JSON_REAL_PRECISION(DBL_DIG)) == 0;

    json_decref(value);
    return printed;
}

symphony_status print_json(json_t *value)
{
    if (!print_value(value))
        return out_of_memory();
    putchar('\n');
    return SYMPHONY_OK;
}

void print_json_item(struct json_list *list, json_t *item)
{
    fputs(list->count++ == 0 ? "[" : ",\n ", stdout);
    list->failed |= !print_value(item);
}

symphony_status print_json_end(const struct json_list *list)
{
    puts(list->count == 0 ? "[]" : "]");
    return list->failed ? out_of_memory() : SYMPHONY_OK;
}
