#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/dev.h"
#include "proto/identity.h"
#include "proto/object.h"

/* Below the ports that Linux gives to outgoing connections, one of which could otherwise take the
 * port of a daemon while that is stopped. */
#define FIRST_PORT 20000
#define PORT_COUNT 12000
#define PORT_ATTEMPTS 1000

#define PIN_DIGITS 8

struct path cluster_file(const char *folder, const char *name)
{
    struct path path;

    snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

struct path party_file(const char *folder, unsigned party, const char *name)
{
    struct path path;

    snprintf(path.text, sizeof path.text, "%s/party%u/%s", folder, party, name);
    return path;
}

static bool port_is_free(unsigned port)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool bound = fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0;

    if (fd >= 0)
        close(fd);
    return bound;
}

static symphony_status find_ports(unsigned *first)
{
    for (unsigned attempt = 0; attempt < PORT_ATTEMPTS; attempt++) {
        *first = FIRST_PORT + randombytes_uniform(PORT_COUNT);
        if (port_is_free(*first) && port_is_free(*first + 1) && port_is_free(*first + 2))
            return SYMPHONY_OK;
    }
    return fail(SYMPHONY_E_SYSTEM, "cannot find free ports on 127.0.0.1: %s", strerror(errno));
}

static symphony_status write_text(struct path path, const char *format, ...) PRINTF_LIKE(2);
static symphony_status write_text(struct path path, const char *format, ...)
{
    int fd = open(path.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    va_list arguments;

    va_start(arguments, format);
    bool written = file && vfprintf(file, format, arguments) >= 0 && fflush(file) == 0 &&
                   fsync(fileno(file)) == 0;
    va_end(arguments);
    if (!written)
        describe_failure("cannot write %s: %s", path.text, strerror(errno));
    if (file)
        fclose(file);
    return written ? SYMPHONY_OK : SYMPHONY_E_SYSTEM;
}

/* Writes a new secret, and gives the public key that goes with it. */
static symphony_status write_secret(struct path path, struct key_text *public_key)
{
    struct identity identity;

    identity_generate(&identity);
    *public_key = public_key_text(identity.public_key);

    symphony_status status = secret_write(path.text, identity.secret);
    sodium_memzero(&identity, sizeof identity);
    return status;
}

static symphony_status write_party(const char *folder, unsigned party, const char *members,
                                   const char *client_key)
{
    struct key_text unused;

    TRY(write_secret(party_file(folder, party, "store.key"), &unused));
    TRY(write_text(party_file(folder, party, "policy.conf"),
                   "[client dev]\npublic_key = %s\nallow = all, export on */*\n", client_key));
    return write_text(party_file(folder, party, "mpcd.conf"),
                      "[daemon]\nparty = %u\nidentity = identity.key\nstore = shares.db\n"
                      "store_key = store.key\npolicy = policy.conf\npid_file = mpcd.pid\n%s",
                      party, members);
}

symphony_status dev_create(const char *folder)
{
    char members[512] = "";
    struct key_text key;
    unsigned port = 0;

    for (unsigned party = 0; party < PARTIES; party++)
        if (access(party_file(folder, party, "").text, F_OK) == 0)
            return fail(SYMPHONY_E_CONFIG,
                        "%s has a party%u but no client.conf: put that back, or use another folder",
                        folder, party);

    TRY(find_ports(&port));
    for (unsigned party = 0; party < PARTIES; party++) {
        size_t used = strlen(members);

        if (mkdir(party_file(folder, party, "").text, 0700) != 0)
            return fail(SYMPHONY_E_SYSTEM, "cannot write in %s: %s", folder, strerror(errno));
        TRY(write_secret(party_file(folder, party, "identity.key"), &key));
        snprintf(members + used, sizeof members - used,
                 "\n[party %u]\naddress = 127.0.0.1:%u\npublic_key = %s\n", party, port + party,
                 key.hex);
    }
    TRY(write_secret(cluster_file(folder, "client.key"), &key));
    for (unsigned party = 0; party < PARTIES; party++)
        TRY(write_party(folder, party, members, key.hex));
    return write_text(cluster_file(folder, "client.conf"), "[client]\nidentity = client.key\n%s",
                      members);
}

static void make_pin(char pin[PIN_DIGITS + 1])
{
    for (size_t i = 0; i < PIN_DIGITS; i++)
        pin[i] = (char)('0' + randombytes_uniform(10));
    pin[PIN_DIGITS] = '\0';
}

/* Each PIN is on the disk before the cluster has it. */
symphony_status dev_create_token(const char *folder, symphony_client *client)
{
    char officer[PIN_DIGITS + 1], user[PIN_DIGITS + 1];

    make_pin(officer);
    make_pin(user);
    TRY(write_text(cluster_file(folder, "so-pin"), "%s", officer));
    TRY(write_text(cluster_file(folder, "pin"), "%s", user));
    TRY(symphony_token_init(client, 1, DEFAULT_TOKEN, strlen(DEFAULT_TOKEN), officer, PIN_DIGITS));
    TRY(symphony_login(client, SYMPHONY_OFFICER, officer, PIN_DIGITS));
    return symphony_set_pin(client, SYMPHONY_USER, user, PIN_DIGITS);
}
