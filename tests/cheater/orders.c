#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/cheater/cheater.h"

static const char *orders_file(void)
{
    const char *path = getenv("SYMPHONY_CHEAT");

    require(path != NULL);
    return path;
}

struct orders read_orders(void)
{
    struct orders orders = {0};
    struct buffer text = {0};
    char words[3][LIST_ITEM_BYTES];

    if (access(orders_file(), F_OK) == 0 && read_file(orders_file(), 256, &text) == SYMPHONY_OK) {
        const char *rest = (const char *)text.bytes;

        for (size_t i = 0; i < COUNT_OF(words); i++)
            next_item(&rest, words[i]);
        snprintf(orders.conduct, sizeof orders.conduct, "%.31s", words[0]);
        orders.step = (unsigned)strtoul(words[1], NULL, 10);
        orders.number = (unsigned)strtoul(words[2], NULL, 10);
    }
    buffer_free(&text);
    return orders;
}

bool ordered(const struct orders *orders, const char *conduct)
{
    return strcmp(orders->conduct, conduct) == 0;
}

void note_done(void)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s.done", orders_file());
    close(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
}

/* The cheater's own defences must not be what stops it. */
WRAPPED(run_caught);
void __wrap_run_caught(struct run *run, const char *what)
{
    (void)run, (void)what;
}

WRAPPED(alarms_raise);
void __wrap_alarms_raise(struct alarms *alarms, struct trio trio)
{
    (void)alarms, (void)trio;
}
