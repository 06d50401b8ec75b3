/* Rule 27: hosts that have forgotten what they signed. */
#include "mpcd/ledger/own_rows.h"
#include "tests/ledger/backups.h"
#include "tests/ledger/machines.h"
#include "tests/ledger/scene.h"

#define A_WHILE 20000 /* ms: longer than any retry */

static void bring_back(unsigned host)
{
    restore_backup(host);
    host_start(host);
    world_run(A_WHILE);
}

static bool serves(unsigned host)
{
    return host_status(host).standing.may_serve;
}

static const struct pledges *pledges_of(unsigned host)
{
    return &world.host[host].ledger->pledges;
}

static void assert_waits_for(unsigned host, unsigned hosts)
{
    assert_obstacle(host, REASON_RECOVERING, hosts_text(hosts).text);
    ck_assert(!serves(host) && host_status(host).missing == hosts);
}

START_TEST(a_host_that_has_forgotten_serves_once_all_have_applied_its_challenge)
{
    unsigned hosts = _i / 2 ? ALL_HOSTS : FOUR;

    scene_found(hosts);
    back_up(3);
    write_row(THREE, 1, "since the backup");
    host_stop(2);
    if (_i % 2)
        back_up_nothing(3);
    bring_back(3);
    ck_assert(has_row(3, 1, "since the backup"));
    assert_waits_for(3, host_bit(2));
    assert_obstacle(0, REASON_NO_QUORUM, "parties 2 and 3");
    ck_assert_uint_eq(host_status(0).recovering, host_bit(3));
    ck_fails(want_members(3, hosts & ~host_bit(2)), SYMPHONY_E_UNAVAILABLE, "cannot sign yet");
    restart(3);
    assert_waits_for(3, host_bit(2));

    restart(2);
    world_run(1000);
    assert_alike(hosts);
    host_stop(2);
    restart(3);
    write_row(0xb, 2, "with its vote");
}
END_TEST

/* The keeper cheats. With two votes of host 3 it would have a quorum for each of two blocks. */
START_TEST(a_restored_host_does_not_vote_again)
{
    scene_found(FOUR);
    back_up(3);
    scene.muted = host_bit(0);

    struct span block = forge_block_of(sign_write(THREE, 1, "one"));
    struct checkpoint vote = forge_vote(0, 3, block);
    scene.muted |= host_bit(3);
    forge_block(0, 3, &vote, block);
    world_run(A_MOMENT);
    ck_assert(hosts_have(pledges_of(3)->vote.signatures.hosts, 3));

    restore_backup(3);
    scene.muted = host_bit(0);
    restart(3);

    struct news news = forge_flattery(0, 3);
    forge_news(0, 3, &news);
    world_run(A_WHILE);
    block = forge_block_of(sign_write(THREE, 1, "another"));
    vote = forge_vote(0, 3, block);
    forge_block(0, 3, &vote, block);
    world_run(A_MOMENT);
    ck_assert(!pledges_of(3)->vote.signatures.hosts && !has_row(3, 1, "another"));
}
END_TEST

/* Host 2 votes for the challenge, but does not learn that it has a quorum. */
static void leave_one_host_behind(void)
{
    scene_found(FOUR);
    back_up(3);
    scene.barred[LEDGER_NEWS] = host_bit(2);
    bring_back(3);
    ck_assert_uint_eq(host_status(3).standing.height, host_status(2).standing.height + 1);
}

/* Host 2 could still sign a start from the table before the challenge, and so complete one that
 * host 3 has forgotten. That would undo whatever host 3 went on to acknowledge. */
START_TEST(a_quorums_word_is_not_enough)
{
    leave_one_host_behind();
    assert_waits_for(3, host_bit(2));
    scene.barred[LEDGER_NEWS] = 0;
    world_run(A_WHILE);
    assert_alike(FOUR);
}
END_TEST

START_TEST(nor_is_the_word_of_a_host_that_has_promised_or_forgotten)
{
    leave_one_host_behind();
    scene.muted = host_bit(2);

    struct news news = forge_flattery(2, 3);
    news.pledges.restored = _i == 0;
    news.pledges.promised += _i == 1;
    forge_news(2, 3, &news);
    world_run(A_MOMENT);
    ck_assert_int_eq(serves(3), _i == 2);
}
END_TEST

START_TEST(an_earlier_challenge_does_not_count)
{
    scene_found(FOUR);
    back_up(3);
    bring_back(3);
    ck_assert(serves(3));
    back_up(3);
    scene.barred[LEDGER_OFFER] = FOUR;
    bring_back(3);
    assert_waits_for(3, THREE);
    scene.barred[LEDGER_OFFER] = 0;
    world_run(1000);
    assert_alike(FOUR);
}
END_TEST

START_TEST(a_restored_keeper_hands_its_job_on)
{
    scene_found(FOUR);
    back_up(0);
    write_row(THREE, 1, "since the backup");
    bring_back(0);
    assert_alike(FOUR);
    ck_assert_uint_eq(present_start(world.host[0].ledger)->charter.sequencing.keeper, 1);
    write_row(THREE, 2, "goes on");
}
END_TEST

static void refound(unsigned hosts)
{
    FOR_EACH_HOST (host, hosts)
        ck_ok(want_refounding(host, hosts));
    world_run(1000);
}

START_TEST(two_that_have_forgotten_need_a_refounding)
{
    scene_found(FOUR);
    FOR_EACH_HOST (host, FOUR)
        back_up(host);
    write_row(THREE, 1, "since the backups");
    restore_backup((unsigned)_i);
    bring_back(3);
    bring_back((unsigned)_i);
    consent(FOUR, 2);
    world_run(A_WHILE);
    assert_waits_for(3, host_bit((unsigned)_i));
    assert_obstacle((unsigned)_i, REASON_RECOVERING, "no quorum is left");
    refound(FOUR);
    assert_alike(FOUR);
    ck_assert(has_row(3, 1, "since the backups"));
    write_row(0xb, 2, "goes on");
}
END_TEST

START_TEST(so_does_one_that_waits_for_a_host_that_is_lost)
{
    scene_found(FOUR);
    back_up(3);
    host_stop(2);
    bring_back(3);
    assert_obstacle(3, REASON_RECOVERING, "--refound");
    refound(0xb);
    assert_alike(0xb);
    write_row(0xb, 1, "goes on");
}
END_TEST

/* Or a cheater could show them what they signed after the first refounding. */
START_TEST(the_same_backups_never_refound_one_cluster_id_twice)
{
    uint8_t ids[2][ID_BYTES];

    scene_found(FOUR);
    FOR_EACH_HOST (host, FOUR)
        back_up(host);
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        FOR_EACH_HOST (host, FOUR)
            restore_backup(host);
        hosts_start(FOUR);
        world_run(A_WHILE);
        refound(FOUR);
        assert_alike(FOUR);
        memcpy(ids[i], host_status(0).standing.cluster, ID_BYTES);
    }
    ck_assert(!id_equal(ids[0], ids[1]));
}
END_TEST

START_TEST(the_newcomers_of_a_refounding_have_forgotten_nothing_even_after_a_restart)
{
    scene_found(FOUR);
    machine_add(2);
    machine_add(3);
    configure(0xc, FOUR);
    scene.barred[LEDGER_PARTS] = 0xc;
    hosts_start(0xc);
    FOR_EACH_HOST (host, 0x3)
        ck_ok(want_refounding(host, FOUR));
    world_run(1000);
    ck_assert(host_status(0).standing.term == 2 && !host_status(2).standing.founded);
    host_stop(2);
    host_stop(3);
    scene.barred[LEDGER_PARTS] = 0;
    hosts_start(0xc);
    world_run(A_WHILE);
    assert_alike(FOUR);
}
END_TEST

START_TEST(of_three_hosts_a_restored_one_needs_no_challenge)
{
    scene_found(THREE);
    back_up((unsigned)_i);
    write_row(THREE, 1, "since the backup");

    uint64_t height = host_status(0).standing.height;
    bring_back((unsigned)_i);
    assert_alike(THREE);
    ck_assert(host_status(0).standing.height == height && !pledges_of((unsigned)_i)->restored);
}
END_TEST

/* ---- Notes ---- */

static struct change *sign_note(unsigned author, unsigned signer, uint64_t serial, const char *text)
{
    struct change *change = begin(THREE);

    change->entry.kind = ENTRY_NOTE;
    change->entry.trio = host_bit(author);
    change->entry.time += 3600;
    change->entry.note = (struct note){NOTE_CHALLENGE, serial, span_of_text(text)};
    change_encode(change);
    ledger_entry_sign(&world.host[signer].settings.signer, buffer_span(&change->body),
                      change->signatures.of[0]);
    return change;
}

/* The keeper puts it in a block, whatever it is. */
static void force(const struct change *change)
{
    struct span block = forge_block_of(change);
    struct checkpoint vote = forge_vote(0, 1, block);

    FOR_EACH_HOST (host, FOUR & ~host_bit(0))
        forge_block(0, host, &vote, block);
    world_run(1000);
    ck_assert_uint_eq(host_status(1).standing.height, vote.height);
}

static bool has_note(unsigned author, const char *text)
{
    const struct ledger *ledger = world.host[1].ledger;
    struct draft table;
    struct note note;

    draft_init(&table, &ledger->disk, &ledger->head);
    ck_ok(note_get(&table, author, NOTE_CHALLENGE, &note));

    bool has = span_equal(note.text, span_of_text(text));
    draft_free(&table);
    return has;
}

START_TEST(a_note_is_its_authors_alone_and_applies_once)
{
    scene_found(FOUR);

    uint64_t time = host_status(1).standing.time;
    force(sign_note(3, 0, 1, "forged"));
    ck_assert(has_note(3, ""));
    force(sign_note(3, 3, 1, "first"));
    force(sign_note(3, 3, 2, "second"));
    force(sign_note(3, 3, 1, "first"));
    ck_assert(has_note(3, "second") && has_note(0, ""));
    ck_assert(host_status(1).standing.time == time && host_status(1).rows == 0);

    /* One host's signature makes nothing but a note. */
    struct change *change = sign_write(THREE, 1, "alone");
    change->entry.trio = host_bit(0);
    ck_fails(ledger_entry_encode(&change->entry, &change->body), SYMPHONY_E_USAGE, "trio");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_host_that_has_forgotten_serves_once_all_have_applied_its_challenge,
                        0, 4);
    tcase_add_test(tests, a_restored_host_does_not_vote_again);
    tcase_add_test(tests, a_quorums_word_is_not_enough);
    tcase_add_loop_test(tests, nor_is_the_word_of_a_host_that_has_promised_or_forgotten, 0, 3);
    tcase_add_test(tests, an_earlier_challenge_does_not_count);
    tcase_add_test(tests, a_restored_keeper_hands_its_job_on);
    tcase_add_loop_test(tests, two_that_have_forgotten_need_a_refounding, 0, 2);
    tcase_add_test(tests, so_does_one_that_waits_for_a_host_that_is_lost);
    tcase_add_test(tests, the_same_backups_never_refound_one_cluster_id_twice);
    tcase_add_test(tests,
                   the_newcomers_of_a_refounding_have_forgotten_nothing_even_after_a_restart);
    tcase_add_loop_test(tests, of_three_hosts_a_restored_one_needs_no_challenge, 0, 3);
    tcase_add_test(tests, a_note_is_its_authors_alone_and_applies_once);
}
