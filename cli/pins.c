#include "cli/pins.h"

#include <string.h>
#include <unistd.h>

#include "cli/prompt.h"

#define MAX_TEXT_BYTES 4096

struct wanted_pin {
    const char *name, *file;
    struct buffer *value;
};

static symphony_status check_length(const struct wanted_pin *pin)
{
    size_t length = pin->value->length;

    if (length < SYMPHONY_MIN_PIN_BYTES || length > SYMPHONY_MAX_PIN_BYTES)
        return fail(SYMPHONY_E_USAGE, "the %s has %zu bytes, and a PIN has %d to %d", pin->name,
                    length, SYMPHONY_MIN_PIN_BYTES, SYMPHONY_MAX_PIN_BYTES);
    return SYMPHONY_OK;
}

static symphony_status ask(const struct wanted_pin *pin)
{
    char question[64];
    struct buffer again = {0};

    snprintf(question, sizeof question, "New %s", pin->name);
    TRY(prompt_hidden(STDIN_FILENO, question, pin->value));
    TRY(check_length(pin));

    symphony_status status = prompt_hidden(STDIN_FILENO, "The same again", &again);
    if (status == SYMPHONY_OK && !span_equal(buffer_span(pin->value), buffer_span(&again)))
        status = fail(SYMPHONY_E_USAGE, "the two entries of the %s differ", pin->name);
    buffer_free(&again);
    return status;
}

/* Spaces are part of a PIN. A line's ending and a byte order mark are not. */
static symphony_status take_lines(const struct buffer *file, const char *source,
                                  const struct wanted_pin *pins, size_t count)
{
    char *text = (char *)file->bytes;

    if (strlen(text) != file->length)
        return fail(SYMPHONY_E_USAGE, "%s is not UTF-8 text: save it as UTF-8", source);
    for (const struct wanted_pin *pin = pins; pin < pins + count; pin++) {
        text = skip_byte_order_mark(text);

        size_t length = strcspn(text, "\r\n");
        if (length == 0)
            return fail(SYMPHONY_E_USAGE, "%s has no line with the %s", source, pin->name);
        TRY(buffer_set(pin->value, (struct span){(const uint8_t *)text, length}));
        TRY(check_length(pin));
        text += length + strspn(text + length, "\r\n");
    }
    if (*text)
        return fail(SYMPHONY_E_USAGE, "%s has more lines than it should: one for each PIN", source);
    return SYMPHONY_OK;
}

static symphony_status read_lines(const struct wanted_pin *pins, size_t count)
{
    struct buffer text = {0};
    symphony_status status = pins->file ? read_file(pins->file, MAX_TEXT_BYTES, &text)
                                        : read_standard_input(MAX_TEXT_BYTES, &text);

    if (status == SYMPHONY_OK)
        status = take_lines(&text, pins->file ? pins->file : "standard input", pins, count);
    buffer_free(&text);
    return status;
}

symphony_status read_pins(const struct invocation *call, struct pins *pins)
{
    const struct wanted_pin wanted[] = {
        {"officer's PIN", call->options[OPTION_SO_PIN_FILE], &pins->officer},
        {"user's PIN", call->options[OPTION_PIN_FILE], &pins->user},
    };
    bool asks = isatty(STDIN_FILENO);

    if (!asks && !wanted[0].file && !wanted[1].file)
        return read_lines(wanted, COUNT_OF(wanted));
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        TRY(asks && !wanted[i].file ? ask(&wanted[i]) : read_lines(&wanted[i], 1));
    return SYMPHONY_OK;
}

void pins_free(struct pins *pins)
{
    buffer_free(&pins->officer);
    buffer_free(&pins->user);
}
