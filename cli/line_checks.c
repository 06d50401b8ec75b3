#include "cli/line_checks.h"

#include <inttypes.h>
#include <string.h>

#include "proto/text.h"

static bool holds(struct span text, const char *bytes, size_t length)
{
    return memmem(text.bytes, text.length, bytes, length) != NULL;
}

static bool begins_with(struct span text, const char *bytes, size_t length)
{
    return text.length >= length && memcmp(text.bytes, bytes, length) == 0;
}

/* A NUL may be data, such as what parts the fields of a message. It tells of UTF-16 where a line
 * ending would put it: after a CR or LF, or before the first LF. An input that has no ending is
 * judged by any NUL. */
static bool is_utf16(const struct line_part *part)
{
    struct span text = part->text;

    if (part->begins && (begins_with(text, "\xff\xfe", 2) || begins_with(text, "\xfe\xff", 2) ||
                         text.bytes[0] == 0))
        return true;
    if (part->number == 1 && (part->ends ? text.bytes[text.length - 1] == 0 : holds(text, "\0", 1)))
        return true;
    return holds(text, "\r\0", 2);
}

static const char *fault_of(const struct line_part *part)
{
    if (is_utf16(part))
        return "is UTF-16, whose tags would match nobody else's: convert it with `iconv -f utf-16 "
               "-t utf-8` (utf-16be if it is big-endian and has no mark)";
    if (holds(part->text, "\r", 1))
        return "has a carriage return (CR) with no line feed: if that ends a line, convert it with "
               "`sed 's/\\r*$//; s/\\r/\\n/g'`";
    if (holds(part->text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
        return "has a byte order mark inside it: if two files were joined there, end the first "
               "with a newline";
    return NULL;
}

symphony_status check_line(const struct line_part *part)
{
    const char *fault = part->text.length > 0 ? fault_of(part) : NULL;

    return fault
               ? fail(SYMPHONY_E_USAGE, "line %" PRIu64 " %s; if these bytes are meant, give --raw",
                      part->number, fault)
               : SYMPHONY_OK;
}
