/*
 * A tag shows nothing of its message, so a line that was misread would go unnoticed until it failed
 * to match. These refuse a line that is not what its writer sees in an editor.
 */
#ifndef CLI_LINE_CHECKS_H
#define CLI_LINE_CHECKS_H

#include "proto/wire.h"

struct line_part {
    struct span text;  /* without the line's ending, or the byte order marks before it */
    uint64_t number;   /* of the line, from 1 */
    bool begins, ends; /* the line begins with this part; an LF or CRLF follows it */
};

symphony_status check_line(const struct line_part *part);

#endif
