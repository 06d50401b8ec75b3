/* MAESTRO's speed on this host, as far as it follows from that of OpenSSL's plain AES. */
#include <stdlib.h>
#include <string.h>

#include "cli/bench/bench.h"

/* docs/performance.md has both figures from one machine. */
#define OPENSSL_BLOCKS_PER_MAESTRO_BLOCK 66000
#define RESULT_LINE "\n+F:"

symphony_status estimate_baseline(double *blocks_per_second)
{
    static const char *const command[] = {"openssl", "speed", "-mr",  "-seconds",    "1",
                                          "-bytes",  "16384", "-evp", "aes-128-ecb", NULL};
    struct buffer printed = {0};
    symphony_status status = run_program(command, &printed);
    const char *line =
        status == SYMPHONY_OK ? strstr((const char *)printed.bytes, RESULT_LINE) : NULL;
    const char *field = line ? memrchr(line, ':', 1 + strcspn(line + 1, "\n")) : NULL;

    *blocks_per_second =
        field ? strtod(field + 1, NULL) / BLOCK_BYTES / OPENSSL_BLOCKS_PER_MAESTRO_BLOCK : 0;
    buffer_free(&printed);
    if (*blocks_per_second <= 0)
        return fail(SYMPHONY_E_CONFIG,
                    "`openssl speed` gave no figure: install openssl, or give --baseline");
    return SYMPHONY_OK;
}
