/* Asking for a secret on a terminal. */
#ifndef CLI_PROMPT_H
#define CLI_PROMPT_H

#include "proto/wire.h"

/* Writes the question to standard error, and appends to `answer` the line that is then typed at
 * `terminal`, without its ending. The terminal does not show it. */
symphony_status prompt_hidden(int terminal, const char *question, struct buffer *answer);

#endif
