/* A host's word on the members, and a client.conf that is to take new ones. */
#include "client/chain.h"
#include "tests/client/signed_start.h"
#include "tests/fuzz/fuzz.h"

enum kind { HISTORY, CONFIG, KINDS };

#define PINNED 1
static const unsigned ERAS[] = {0x07, 0x0f, 0x1f, 0x1e, 0x0e};

static struct cluster everyone = {ALL_HOSTS};
static struct buffer first_config;

static struct membership membership_of(size_t era)
{
    struct membership membership = {{ERAS[era]}, {1}, era + 1};

    FOR_EACH_HOST (host, ERAS[era])
        membership.cluster.members[host] = everyone.members[host];
    return membership;
}

static struct members members_in(size_t era)
{
    struct members all = members_of(&everyone);

    return members_among(&all, ERAS[era]);
}

void set_up(void)
{
    struct identity identities[MAX_HOSTS] = {0};
    struct buffer starts = {0}, body = {0};
    struct membership pinned;

    FOR_EACH_HOST (host, ALL_HOSTS) {
        identities[host].secret[1] = (uint8_t)(1 + host);
        identity_complete(&identities[host]);
        memcpy(everyone.members[host].public_key, identities[host].public_key, PUBLIC_KEY_BYTES);
        ck_ok(address_parse("a:1", &everyone.members[host].address));
    }
    for (size_t era = 1; era < COUNT_OF(ERAS); era++) {
        struct members before = members_in(era - 1), after = members_in(era);
        struct start start = start_between(&before, &after, era + 1, "a:1");

        sign_start(&start, after.hosts & before.hosts, identities);
        put_start(&starts, &start);
        buffer_clear(&body);
        put_outcome(&body, SYMPHONY_OK);
        put_members(&body, &after);
        put_bytes(&body, starts.bytes, starts.length);
        seed(HISTORY, buffer_span(&body));
    }
    pinned = membership_of(PINNED);
    ck_ok(membership_edit("f", span_of_text("[client] # c\r\nidentity = k"), &pinned, ALL_HOSTS,
                          &first_config));
    seed(CONFIG, buffer_span(&first_config));
    buffer_free(&starts);
    buffer_free(&body);
}

static void assert_alike(const struct membership *a, const struct membership *b)
{
    ck_assert(clusters_differ(&a->cluster, &b->cluster) == 0);
    FOR_EACH_HOST (host, a->cluster.hosts)
        ck_assert_str_eq(a->cluster.members[host].address.text,
                         b->cluster.members[host].address.text);
}

/* Whatever the bytes are, they lead only to members that really came later. */
static void walk(struct span body)
{
    struct membership pinned = membership_of(PINNED), reached;
    struct member_history history;

    members_read((struct message){MESSAGE_MEMBERS, body}, &history.present);
    if (member_history_read((struct message){MESSAGE_STARTS, body}, &history) != SYMPHONY_OK ||
        !chain_leads_on(&pinned, &history, &reached))
        return;
    ck_assert(reached.term > pinned.term && reached.term <= COUNT_OF(ERAS));

    struct membership genuine = membership_of(reached.term - 1);
    assert_alike(&reached, &genuine);
}

/* A file that can be read has the new members afterwards. */
static void edit(struct span text)
{
    struct membership next = membership_of(COUNT_OF(ERAS) - 1), stored;
    struct buffer edited = {0};
    bool was_sound = membership_parse("f", text, &stored) == SYMPHONY_OK;
    symphony_status status = membership_edit("f", text, &next, ALL_HOSTS, &edited);

    if (was_sound) {
        ck_ok(status);
        ck_ok(membership_parse("f", buffer_span(&edited), &stored));
        assert_alike(&stored, &next);
    }
    buffer_free(&edited);
}

void fuzz(struct reader input)
{
    enum kind kind = get_u8(&input) % KINDS;

    if (!input.failed)
        (kind == HISTORY ? walk : edit)(input.rest);
}
