#include "proto/blame.h"

#include <stdio.h>

void blame_hear(struct blame *blame, unsigned teller, uint64_t alarmed)
{
    FOR_EACH_TRIO (trio, blame->hosts)
        if (hosts_have(trio, teller))
            blame->alarmed |= alarmed & trio_bit(trio);
}

unsigned blame_suspects(const struct blame *blame)
{
    unsigned suspects = blame->alarmed != 0 ? blame->hosts : 0;

    FOR_EACH_TRIO (trio, blame->hosts)
        if (blame->alarmed & trio_bit(trio))
            suspects &= trio;
    return suspects;
}

struct blame_text blame_text(const struct blame *blame)
{
    unsigned suspects = blame_suspects(blame);
    struct blame_text said;

    if (blame->alarmed == 0)
        return (struct blame_text){"none"};
    if (suspects == 0)
        return (struct blame_text){
            "no host is in every trio that has alarms, so at least two are faulty"};
    snprintf(said.text, sizeof said.text,
             hosts_count(suspects) == 1
                 ? "%s is faulty: it alone is in every trio that has alarms"
                 : "one of %s is faulty: they are in every trio that has alarms",
             hosts_text(suspects).text);
    return said;
}
