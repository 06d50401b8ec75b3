#include "proto/hosts.h"

#include <stdio.h>
#include <string.h>

struct hosts_text hosts_text(unsigned hosts)
{
    struct hosts_text words;
    unsigned left = hosts_count(hosts & ALL_HOSTS);

    snprintf(words.text, sizeof words.text, "%s",
             left == 0   ? "no party"
             : left == 1 ? "party "
                         : "parties ");
    FOR_EACH_HOST (host, hosts) {
        size_t at = strlen(words.text);

        left--;
        snprintf(words.text + at, sizeof words.text - at, "%u%s", host,
                 left > 1    ? ", "
                 : left == 1 ? " and "
                             : "");
    }
    return words;
}
