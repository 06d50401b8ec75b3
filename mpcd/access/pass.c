#include "mpcd/access/pass.h"

#include <string.h>

#include "mpcd/store/sealing.h"
#include "proto/digest.h"

struct contents {
    uint8_t id[ID_BYTES];
    uint32_t value_revision;
};

const char *pin_name(symphony_role role)
{
    return role == SYMPHONY_USER ? "#user" : role == SYMPHONY_OFFICER ? "#officer" : NULL;
}

static struct span binding_of(struct lease_id lease, uint8_t digest[DIGEST_BYTES])
{
    digest_of(digest, "symphony pass", (struct span){(const uint8_t *)&lease, sizeof lease});
    return (struct span){digest, DIGEST_BYTES};
}

void pass_issue(struct buffer *sealed, const struct host *host, struct lease_id lease,
                const struct object *pin)
{
    uint8_t binding[DIGEST_BYTES];
    struct contents contents;

    memcpy(contents.id, pin->id, ID_BYTES);
    contents.value_revision = pin->value_revision;
    seal(sealed, host->pass_key, binding_of(lease, binding),
         (struct span){(const uint8_t *)&contents, sizeof contents});
}

symphony_status pass_open(struct host *host, struct lease_id lease, struct span sealed,
                          const char *token, struct pass *pass)
{
    uint8_t binding[DIGEST_BYTES];
    struct buffer plain = {0};
    struct record pin;

    bool good = unseal(&plain, host->pass_key, binding_of(lease, binding), sealed) &&
                plain.length == sizeof(struct contents);
    const struct contents *contents = (const struct contents *)plain.bytes;

    good = good && store_get(&host->store, contents->id, &pin) == SYMPHONY_OK &&
           pin.object.value_revision == contents->value_revision &&
           (!token || strcmp(pin.object.token, token) == 0);
    if (good) {
        pass->role = strcmp(pin.object.name, pin_name(SYMPHONY_USER)) == 0 ? SYMPHONY_USER
                                                                           : SYMPHONY_OFFICER;
        memcpy(pass->token, pin.object.token, sizeof pass->token);
    }
    sodium_memzero(&pin, sizeof pin);
    buffer_free(&plain);
    return good ? SYMPHONY_OK
                : fail(SYMPHONY_E_LOGIN, "this needs a login to the token, with its present PIN");
}
