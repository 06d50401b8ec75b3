/* What a link of the mesh sends under which keys, and how much it keeps for a peer. */
#include <sys/socket.h>

#include "mpcd/daemon/mesh_link.h"
#include "proto/dial.h"
#include "tests/support/test.h"

static struct config config;
static struct roster roster;
static struct identity theirs;
static struct mesh_link mesh_link;

static void make_link(bool dials)
{
    unsigned peer = dials ? 2 : 0;

    identity_generate(&theirs);
    config.host = 1;
    config.cluster.hosts = host_bit(peer);
    memcpy(config.cluster.members[peer].public_key, theirs.public_key, PUBLIC_KEY_BYTES);
    roster_open(&roster, &config);
    ck_ok(mesh_link_init(&mesh_link, &roster, NULL, peer));
}

/* Gives the link a new connection, and returns the peer's end of it. */
static struct channel *connect_link(void)
{
    enum noise_suite suite = NOISE_CHACHAPOLY;
    struct identity ours;
    int ends[2];

    identity_generate(&ours);
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);

    struct channel *near = channel_new(ends[0]), *far = channel_new(ends[1]);
    ck_ok(channel_initiate(near, suite, &ours, theirs.public_key));
    ck_ok(channel_write(near));
    ck_ok(channel_read(far));
    ck_ok(channel_respond(far, &theirs));
    ck_ok(channel_write(far));
    ck_ok(channel_read(near));
    ck_ok(channel_confirm(near, &suite));
    link_open(&mesh_link, near);
    return far;
}

/* All that has come: the ledger's messages as they are, and the signals as capitals. */
static const char *heard(struct channel *far)
{
    static const char letters[] = {[SIGNAL_PULSE] = 'P',
                                   [SIGNAL_BEGIN] = 'B',
                                   [SIGNAL_CONTINUE] = 'C',
                                   [SIGNAL_RENEW] = 'R',
                                   [SIGNAL_GOODBYE] = 'G'};
    static char text[32];
    struct message message;
    bool received = false;
    size_t length = 0;

    ck_ok(channel_read(far));
    while (channel_receive(far, &message, &received) == SYMPHONY_OK && received) {
        uint8_t byte = message.body.bytes[0];

        text[length++] = (char)(message.type == MESSAGE_LEDGER ? byte : letters[byte]);
    }
    text[length] = '\0';
    return text;
}

#define ck_heard(far, expected)                                                                    \
    do {                                                                                           \
        const char *letters = heard(far);                                                          \
        ck_assert_str_eq(letters, expected);                                                       \
    } while (0)

static void say(const char *text)
{
    link_send(&mesh_link, span_of_text(text));
}

static struct channel *reconnect_after_goodbye(void)
{
    link_hear(&mesh_link, SIGNAL_GOODBYE);
    link_close(&mesh_link);
    return connect_link();
}

START_TEST(what_follows_a_renewal_waits_for_new_keys_and_is_not_lost)
{
    make_link(_i);

    struct channel *far = connect_link();
    say("a");
    link_renew(&mesh_link);
    say("b");
    link_renew(&mesh_link);
    link_renew(&mesh_link);
    say("c");
    link_pulse(&mesh_link);
    ck_heard(far, _i ? "BaGP" : "BaRP");
    ck_heard(reconnect_after_goodbye(), _i ? "CbG" : "CbR");
    ck_heard(reconnect_after_goodbye(), "Cc");
}
END_TEST

START_TEST(a_renewal_that_the_peer_begins_is_answered)
{
    make_link(_i);

    struct channel *far = connect_link();
    link_hear(&mesh_link, _i ? SIGNAL_RENEW : SIGNAL_GOODBYE);
    say("a");
    ck_heard(far, "BG");
    ck_heard(reconnect_after_goodbye(), "Ca");
}
END_TEST

START_TEST(a_connection_whose_handshake_may_be_older_than_a_renewal_does_not_count)
{
    make_link(false);
    if (_i)
        connect_link();
    link_renew(&mesh_link);
    if (_i)
        link_give_up(&mesh_link, CAUSE_SILENCE);
    say("lost");

    struct channel *far = connect_link();
    say("a");
    ck_heard(far, "BR");
    ck_heard(reconnect_after_goodbye(), "Ca");
}
END_TEST

START_TEST(a_peer_that_does_not_read_or_never_says_goodbye_is_dropped)
{
    static const uint8_t large[LEDGER_MAX_MESSAGE_BYTES];
    bool more = false;

    make_link(true);
    connect_link();
    if (_i)
        link_renew(&mesh_link);
    link_send(&mesh_link, (struct span){large, sizeof large});
    ck_ok(link_flush(&mesh_link, &more));
    for (size_t i = 0; i < 50; i++)
        link_send(&mesh_link, (struct span){large, sizeof large});
    ck_assert_uint_lt(mesh_link.held.length + mesh_link.channel->outgoing.length,
                      10 * sizeof large);
    ck_fails(link_flush(&mesh_link, &more), SYMPHONY_E_UNAVAILABLE, "does not read");
}
END_TEST

START_TEST(a_host_that_is_replaced_is_sent_nothing_more)
{
    bool more = false;

    make_link(true);

    struct channel *far = connect_link();
    link_send(&mesh_link, span_of_text("a"));
    config.cluster.members[2].public_key[0] ^= 1;
    roster_change(&roster, config.cluster.hosts, &config.cluster);
    link_send(&mesh_link, span_of_text("b"));
    ck_assert_str_eq(heard(far), "Ba");
    ck_fails(link_flush(&mesh_link, &more), SYMPHONY_E_UNAVAILABLE, "removed or replaced");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_host_that_is_replaced_is_sent_nothing_more);
    tcase_add_loop_test(tests, what_follows_a_renewal_waits_for_new_keys_and_is_not_lost, 0, 2);
    tcase_add_loop_test(tests, a_renewal_that_the_peer_begins_is_answered, 0, 2);
    tcase_add_loop_test(
        tests, a_connection_whose_handshake_may_be_older_than_a_renewal_does_not_count, 0, 2);
    tcase_add_loop_test(tests, a_peer_that_does_not_read_or_never_says_goodbye_is_dropped, 0, 2);
}
