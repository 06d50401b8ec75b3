/* Text that others wrote goes to terminals and logs, which would obey its control characters. */
#ifndef PROTO_PRINTABLE_H
#define PROTO_PRINTABLE_H

#include <stdbool.h>
#include <stddef.h>

/* The length of the well-formed UTF-8 character at the start of `text`, or 0 if there is none. */
size_t utf8_length(const char *text);

/* True for UTF-8 with no control character: none of C0, DEL and C1. */
bool is_printable(const char *text);

/* Makes it so, in place. A tab becomes a space, and any other offending byte a question mark. */
void make_printable(char *text);

#endif
