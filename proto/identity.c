#include "proto/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

#include "proto/descriptors.h"
#include "proto/text.h"

#define MAGIC "symphony-secret-v1 "
#define MAGIC_BYTES (sizeof MAGIC - 1)
#define MAX_FILE_BYTES 1024

void identity_complete(struct identity *identity)
{
    crypto_scalarmult_base(identity->public_key, identity->secret);
}

void identity_generate(struct identity *identity)
{
    randombytes_buf(identity->secret, SECRET_BYTES);
    identity_complete(identity);
}

symphony_status identity_read(const char *path, struct identity *identity)
{
    TRY(secret_read(path, identity->secret));
    identity_complete(identity);
    return SYMPHONY_OK;
}

symphony_status secret_read(const char *path, uint8_t secret[SECRET_BYTES])
{
    struct buffer file = {0};

    symphony_status status = read_file(path, MAX_FILE_BYTES, &file);
    if (status == SYMPHONY_OK && memchr(file.bytes, '\0', file.length))
        status = fail(SYMPHONY_E_CONFIG, "%s is not a secret file, or not UTF-8: save it as UTF-8",
                      path);
    if (status == SYMPHONY_OK) {
        const char *line = trim(skip_byte_order_mark((char *)file.bytes));
        if (strncmp(line, MAGIC, MAGIC_BYTES) != 0 ||
            parse_hex_exactly(line + MAGIC_BYTES, secret, SECRET_BYTES) != SYMPHONY_OK)
            status = fail(SYMPHONY_E_CONFIG,
                          "%s is not a secret file: expected '" MAGIC "' and 64 hex digits", path);
    }
    buffer_free(&file);
    return status;
}

symphony_status secret_write(const char *path, const uint8_t secret[SECRET_BYTES])
{
    char line[MAGIC_BYTES + 2 * (size_t)SECRET_BYTES + 1] = MAGIC;
    symphony_status status = SYMPHONY_OK;

    sodium_bin2hex(line + MAGIC_BYTES, sizeof line - MAGIC_BYTES, secret, SECRET_BYTES);
    line[sizeof line - 1] = '\n';

    int fd = above_standard(open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (fd < 0 || write(fd, line, sizeof line) != (ssize_t)sizeof line || fsync(fd) != 0)
        status = fail(SYMPHONY_E_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    sodium_memzero(line, sizeof line);
    return status;
}

struct key_text public_key_text(const uint8_t public_key[PUBLIC_KEY_BYTES])
{
    struct key_text text;

    sodium_bin2hex(text.hex, sizeof text.hex, public_key, PUBLIC_KEY_BYTES);
    return text;
}
