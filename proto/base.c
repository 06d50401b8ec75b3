#include "proto/base.h"

#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "proto/printable.h"

static _Thread_local char latest_failure[FAILURE_TEXT_BYTES];

const char *failure_text(void)
{
    return latest_failure;
}

void describe_failure(const char *format, ...)
{
    char text[FAILURE_TEXT_BYTES];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    make_printable(text);
    memcpy(latest_failure, text, strlen(text) + 1);
}

int64_t clock_us(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t clock_ms(void)
{
    return clock_us() / 1000;
}

int ms_until(int64_t deadline)
{
    int64_t left = deadline - clock_ms();

    if (left < 0)
        return 0;
    return left > INT_MAX ? INT_MAX : (int)left;
}

void sleep_ms(int duration)
{
    poll(NULL, 0, duration);
}
