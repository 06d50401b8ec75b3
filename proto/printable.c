#include "proto/printable.h"

#include <stdint.h>

/* RFC 3629, section 4. libc's decoder goes by the locale, which is the application's. */
size_t utf8_length(const char *text)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;

    if (bytes[0] < 0x80)
        return bytes[0] != 0;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;

    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t point = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (bytes[i] & 0x3fU);
    }

    bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return point < least[length] || point > 0x10ffff || surrogate ? 0 : length;
}

/* How many bytes at the start are printable. */
static size_t printable_length(const char *text)
{
    for (size_t at = 0;;) {
        const uint8_t *next = (const uint8_t *)text + at;
        size_t length = utf8_length(text + at);

        if (length == 0 || next[0] < ' ' || next[0] == 0x7f || (next[0] == 0xc2 && next[1] < 0xa0))
            return at;
        at += length;
    }
}

bool is_printable(const char *text)
{
    return text[printable_length(text)] == '\0';
}

void make_printable(char *text)
{
    while (*(text += printable_length(text)))
        *text = *text == '\t' ? ' ' : '?';
}
