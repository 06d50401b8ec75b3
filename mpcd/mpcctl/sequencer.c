/* mpcctl sequencer. It reads the operator's files, so the daemon needs no access to them. */
#include <sodium.h>
#include <string.h>

#include "mpcd/etcd/client.h"
#include "mpcd/mpcctl/mpcctl.h"
#include "proto/printable.h"

#define MAX_PASSWORD_FILE_BYTES 4096

static symphony_status copy_text(const char *text, char *into, size_t capacity)
{
    if (!text[0] || strlen(text) >= capacity || !is_printable(text))
        return fail(SYMPHONY_E_USAGE, "expected one line of UTF-8 text, of 1 to %zu bytes",
                    capacity - 1);
    memcpy(into, text, strlen(text) + 1);
    return SYMPHONY_OK;
}

/* Spaces are part of a password. Line endings and a byte order mark are not. */
static symphony_status take_password(const struct buffer *file, struct etcd_access *access)
{
    char *text = (char *)file->bytes;

    if (strlen(text) != file->length)
        return fail(SYMPHONY_E_USAGE, "it is not UTF-8 text: save it as UTF-8");
    text = skip_byte_order_mark(text);

    char *end = text + strcspn(text, "\r\n");
    if (!end[strspn(end, "\r\n")])
        *end = '\0';
    return copy_text(text, access->password, sizeof access->password);
}

static symphony_status read_password(const char *path, struct etcd_access *access)
{
    struct buffer file = {0};
    symphony_status status = read_file(path, MAX_PASSWORD_FILE_BYTES, &file);

    if (status == SYMPHONY_OK)
        status = take_password(&file, access);
    buffer_free(&file);
    return status;
}

static symphony_status read_authorities(const char *path, struct buffer *file)
{
    TRY(read_file(path, MAX_AUTHORITIES_BYTES, file));
    if (!strstr((const char *)file->bytes, "-----BEGIN CERTIFICATE-----"))
        return fail(SYMPHONY_E_USAGE,
                    "%s holds no certificate in PEM: give that of the authority "
                    "that has signed etcd's",
                    path);
    return SYMPHONY_OK;
}

static symphony_status read_access(const struct invocation *call, struct etcd_access *access,
                                   struct buffer *authorities)
{
    const char *user = call->options[OPTION_USER], *password = call->options[OPTION_PASSWORD_FILE];

    TRY(about(OPTION_ETCD,
              copy_text(call->options[OPTION_ETCD], access->urls, sizeof access->urls)));
    if (!user != !password)
        return fail(SYMPHONY_E_USAGE, "give both --user and --password-file, or neither");
    if (user) {
        TRY(about(OPTION_USER, copy_text(user, access->user, sizeof access->user)));
        TRY(about(OPTION_PASSWORD_FILE, read_password(password, access)));
    }
    if (call->options[OPTION_CA])
        TRY(about(OPTION_CA, read_authorities(call->options[OPTION_CA], authorities)));
    access->authorities = buffer_span(authorities);
    return SYMPHONY_OK;
}

static symphony_status ask_for_etcd(const struct invocation *call, const struct config *config)
{
    struct buffer authorities = {.public = true}, operand = {0};
    struct etcd_access access = {0};
    symphony_status status = read_access(call, &access, &authorities);

    put_etcd_access(&operand, &access);
    if (status == SYMPHONY_OK)
        status = operand.failed ? out_of_memory()
                                : ask_patiently(config, "etcd", buffer_span(&operand),
                                                ETCD_SURVEY_MS, call->report);
    sodium_memzero(&access, sizeof access);
    buffer_free(&authorities);
    buffer_free(&operand);
    return status;
}

static symphony_status ask_for_keeper(const struct invocation *call, const struct config *config)
{
    size_t keeper = 0;

    if (call->options[OPTION_CA] || call->options[OPTION_USER] ||
        call->options[OPTION_PASSWORD_FILE])
        return fail(SYMPHONY_E_USAGE, "--ca, --user and --password-file go only with --etcd");
    TRY(option_number(call, OPTION_KEEPER, 0, MAX_HOSTS - 1, &keeper));
    return ask_with_operand(config, "sequencer", span_of_text(decimal(keeper).digits),
                            call->report);
}

symphony_status run_sequencer(const struct invocation *call)
{
    struct config config;

    if (!call->options[OPTION_KEEPER] == !call->options[OPTION_ETCD])
        return fail(SYMPHONY_E_USAGE, "give either --keeper N or --etcd URL");
    TRY(config_parse(config_path(call), &config));
    return call->options[OPTION_ETCD] ? ask_for_etcd(call, &config) : ask_for_keeper(call, &config);
}
