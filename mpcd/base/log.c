#include "mpcd/base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "proto/printable.h"

#define LINES_PER_SECOND 5

void log_line(const char *format, ...)
{
    char text[2 * FAILURE_TEXT_BYTES], stamp[32];
    time_t now = time(NULL);
    struct tm utc;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    make_printable(text);
    strftime(stamp, sizeof stamp, "%FT%TZ", gmtime_r(&now, &utc));
    fprintf(stderr, "%s %s\n", stamp, text);
}

bool log_has_room(void)
{
    static int64_t second;
    static unsigned lines;
    int64_t now = clock_ms() / 1000;

    if (now != second)
        lines = 0;
    second = now;
    return lines++ < LINES_PER_SECOND;
}
