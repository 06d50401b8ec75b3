/* symphony exec: runs a program under an OpenSSL configuration that prefers the provider. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"

#define MODULES "../lib/ossl-modules/"

/* "symphony:" in hex. Any other provider takes this for a key,
 * and ours refuses it in these words. */
#define GUESSABLE_KEY "73796d70686f6e793a00000000000000"
#define REFUSAL "could be guessed"

static const char *const PROBES[][6] = {
    {"enc", "-aes-128-ecb", "-K", GUESSABLE_KEY},
    {"dgst", "-mac", "HMAC", "-macopt", ("hexkey:" GUESSABLE_KEY)},
};

/* OpenSSL goes on without a provider that fails to load, so only an answer from ours proves it. */
static symphony_status prove(const char *openssl, const char *module)
{
    for (size_t i = 0; i < COUNT_OF(PROBES); i++) {
        struct buffer answer = {0};
        const char *argv[1 + COUNT_OF(*PROBES)] = {openssl};

        memcpy((void *)(argv + 1), (const void *)PROBES[i], sizeof *PROBES);
        symphony_status status = run_program(argv, &answer);
        status = status == SYMPHONY_E_UNAVAILABLE ? SYMPHONY_OK : status; /* it is meant to fail */
        if (status == SYMPHONY_OK && !strstr((const char *)answer.bytes, REFUSAL))
            status =
                fail(SYMPHONY_E_CONFIG,
                     "%s does not use the provider, and would take a reference for a real key; "
                     "`%s list -providers -provider %s` may say why",
                     openssl, openssl, module);
        buffer_free(&answer);
        TRY(status);
    }
    return SYMPHONY_OK;
}

symphony_status run_exec(const struct invocation *call)
{
    char module[PATH_MAX], config[PATH_MAX];

    TRY(installed_file(MODULES "symphony.so", module));
    TRY(installed_file(MODULES "symphony.cnf", config));
    if (setenv("SYMPHONY_MODULE", module, 1) != 0 || setenv("OPENSSL_CONF", config, 1) != 0)
        return out_of_memory();
    TRY(prove(strcmp(basename(call->operand), "openssl") == 0 ? call->operand : "openssl", module));
    execvp(call->operand, call->rest);
    return fail(SYMPHONY_E_USAGE, "cannot run %s: %s", call->operand, strerror(errno));
}
