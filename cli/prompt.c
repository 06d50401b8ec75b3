#include "cli/prompt.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

static symphony_status terminal_failure(void)
{
    return fail(SYMPHONY_E_SYSTEM, "cannot read the terminal: %s", strerror(errno));
}

static symphony_status read_line(int terminal, struct buffer *answer)
{
    for (;;) {
        uint8_t *next = buffer_reserve(answer, 1);
        if (!next)
            return out_of_memory();

        ssize_t got = read(terminal, next, 1);
        if (got < 0 && errno != EINTR)
            return terminal_failure();
        if (got == 0 || (got == 1 && *next == '\n'))
            return SYMPHONY_OK;
        answer->length += got == 1;
    }
}

symphony_status prompt_hidden(int terminal, const char *question, struct buffer *answer)
{
    struct termios shown;

    if (tcgetattr(terminal, &shown) != 0)
        return terminal_failure();

    struct termios hidden = shown;
    hidden.c_lflag = (hidden.c_lflag & ~(tcflag_t)ECHO) | ECHONL;
    if (tcsetattr(terminal, TCSAFLUSH, &hidden) != 0)
        return terminal_failure();
    fprintf(stderr, "%s (not shown): ", question);

    symphony_status status = read_line(terminal, answer);
    tcsetattr(terminal, TCSANOW, &shown);
    return status;
}
