#include "tests/client/signed_start.h"

#include <stdio.h>

#include "tests/support/test.h"

struct start start_between(const struct members *before, const struct members *after, uint64_t term,
                           const char *address)
{
    struct start start = {START_MEMBERS, {1}, term, {.members = *after}, .members_since = term};

    start.charter.sequencing.keeper = (unsigned)__builtin_ctz(after->hosts);
    start.newcomers = after->hosts & ~members_shared(before, after);
    snprintf(start.whereabouts.text, sizeof start.whereabouts.text, "%s",
             start.newcomers ? address : "");
    return start;
}

void sign_start(struct start *start, unsigned hosts, const struct identity identities[MAX_HOSTS])
{
    ck_ok(start_seal(start));
    FOR_EACH_HOST (host, hosts) {
        struct signer signer;

        signer_derive(&signer, &identities[host]);
        signatures_add(&start->signatures, host, &signer);
    }
}
