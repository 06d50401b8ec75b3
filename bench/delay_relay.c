/* The relay of `symphony bench` as a program, for the scripts here and for the tests. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/bench/relay.h"
#include "proto/text.h"

int main(int argc, char **argv)
{
    uint64_t numbers[1 + 2 * PARTIES] = {0};
    bool usable = argc == 1 + COUNT_OF(numbers);

    for (size_t i = 0; usable && i < COUNT_OF(numbers); i++)
        usable = parse_number(argv[1 + i], 0, UINT16_MAX, &numbers[i]) == SYMPHONY_OK;

    struct relay relay = {(int64_t)numbers[0]};
    for (size_t party = 0; party < PARTIES; party++) {
        relay.ports[party] = (uint16_t)numbers[1 + 2 * party];
        relay.targets[party] = (uint16_t)numbers[2 + 2 * party];
    }
    if (usable && relay_listen(&relay) == SYMPHONY_OK)
        relay_run(&relay);
    fprintf(stderr,
            "%s\nUsage: delay_relay MICROSECONDS_EACH_WAY PORT TARGET PORT TARGET PORT TARGET\n",
            failure_text());
    return EXIT_FAILURE;
}
