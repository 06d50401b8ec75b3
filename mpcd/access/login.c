#include "mpcd/access/login.h"

#include <string.h>

#include "mpcd/access/tickets.h"
#include "mpcd/store/sealing.h"
#include "proto/digest.h"

/* Which value of which PIN. A pass holds this struct as it is in memory. */
struct facts {
    uint8_t id[ID_BYTES];
    uint32_t value_revision;
};

const char *pin_name(symphony_role role)
{
    return role == SYMPHONY_USER ? USER_PIN : role == SYMPHONY_OFFICER ? OFFICER_PIN : NULL;
}

static struct span pass_binding(struct lease_id lease, uint8_t digest[DIGEST_BYTES])
{
    digest_of(digest, "symphony pass", (struct span){(const uint8_t *)&lease, sizeof lease});
    return (struct span){digest, DIGEST_BYTES};
}

static void issue_pass(struct buffer *pass, const struct host *host, struct lease_id lease,
                       const struct facts *facts)
{
    uint8_t binding[DIGEST_BYTES];

    seal(pass, host->pass_key, pass_binding(lease, binding),
         (struct span){(const uint8_t *)facts, sizeof *facts});
}

static bool open_pass(const struct host *host, const struct proof *proof, struct facts *facts)
{
    uint8_t binding[DIGEST_BYTES];
    struct buffer plain = {0};
    bool good = unseal(&plain, host->pass_key, pass_binding(proof->lease, binding), proof->shown) &&
                plain.length == sizeof *facts;

    if (good)
        memcpy(facts, plain.bytes, sizeof *facts);
    buffer_free(&plain);
    return good;
}

static void issue_ticket(struct buffer *view, const struct seeds *seeds, struct lease_id lease,
                         const struct facts *facts)
{
    uint8_t binding[DIGEST_BYTES];
    struct buffer encoded = {0};

    put_bytes(&encoded, facts->id, ID_BYTES);
    put_u32(&encoded, facts->value_revision);
    lease_binding(lease, binding);
    ticket_issue(view, seeds, binding,
                 (struct ticket_body){TICKET_LOGIN, .facts = buffer_span(&encoded)});
    view->failed |= encoded.failed;
    buffer_free(&encoded);
}

static bool open_ticket(struct host *host, const struct proof *proof, struct facts *facts)
{
    uint8_t binding[DIGEST_BYTES];
    struct ticket ticket;
    struct seeds seeds;

    lease_binding(proof->lease, binding);

    bool good = ticket_open(host, proof->shown, TICKET_LOGIN, binding, &ticket, &seeds);
    sodium_memzero(&seeds, sizeof seeds);
    if (!good)
        return false;

    struct reader reader = reader_of(ticket.body.facts);
    get_bytes(&reader, facts->id, ID_BYTES);
    facts->value_revision = get_u32(&reader);
    return reader_done(&reader);
}

void login_issue(struct buffer *shown, const struct host *host, const struct proof *proof,
                 const struct seeds *seeds, const struct object *pin)
{
    struct facts facts = {.value_revision = pin->value_revision};

    memcpy(facts.id, pin->id, ID_BYTES);
    if (proof->version == FIRST_PROTOCOL_VERSION)
        issue_pass(shown, host, proof->lease, &facts);
    else
        issue_ticket(shown, seeds, proof->lease, &facts);
}

symphony_status login_open(struct host *host, const struct proof *proof, const char *token,
                           struct login *login)
{
    const struct object *pin = &login->pin.object;
    struct facts facts;
    bool genuine = proof->version == FIRST_PROTOCOL_VERSION ? open_pass(host, proof, &facts)
                                                            : open_ticket(host, proof, &facts);

    if (!genuine || store_get(&host->store, facts.id, &login->pin) != SYMPHONY_OK ||
        pin->value_revision != facts.value_revision || (token && strcmp(pin->token, token) != 0))
        return fail(SYMPHONY_E_LOGIN, "this needs a login to the token, with its present PIN");
    login->role =
        strcmp(pin->name, pin_name(SYMPHONY_USER)) == 0 ? SYMPHONY_USER : SYMPHONY_OFFICER;
    return SYMPHONY_OK;
}
