/* Getting new PINs from the user. None is ever an argument, which other users could see. */
#ifndef CLI_PINS_H
#define CLI_PINS_H

#include "cli/cli.h"

struct pins {
    struct buffer officer, user;
};

/* Each comes from the file that its option names, or else from standard input: typed twice at a
 * terminal, or as one line, the officer's first. Both have a length that a PIN may have. */
symphony_status read_pins(const struct invocation *call, struct pins *pins);

void pins_free(struct pins *pins);

#endif
