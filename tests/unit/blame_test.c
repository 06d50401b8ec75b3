#include "proto/blame.h"
#include "tests/support/test.h"

#define EVERY_TRIO UINT64_MAX

static uint64_t trios_with(unsigned hosts, unsigned members)
{
    uint64_t trios = 0;

    FOR_EACH_TRIO (trio, hosts)
        trios |= (trio & members) == members ? trio_bit(trio) : 0;
    return trios;
}

static bool blames_rightly(const struct blame *blame, unsigned cheater)
{
    return blame->alarmed == 0 ? blame_suspects(blame) == 0
                               : hosts_have(blame_suspects(blame), cheater);
}

/*
 * Every cluster, gaps included, every cheater in it, and every set of trios in which it has raised
 * or provoked an alarm. It also claims alarms in all the trios that it is not in. A word is taken
 * bit by bit, so that stands for each part of the claim.
 */
START_TEST(the_cheater_is_always_a_suspect_so_no_honest_host_is_named)
{
    unsigned hosts = (unsigned)_i;
    bool right = true;

    FOR_EACH_HOST (cheater, hosts_count(hosts) >= PARTIES ? hosts : 0) {
        uint64_t own = trios_with(hosts, host_bit(cheater)), some = 0;

        do {
            struct blame lied = {hosts}, caught = {hosts};

            blame_hear(&lied, cheater, some | ~own);
            FOR_EACH_HOST (honest, hosts & ~host_bit(cheater))
                blame_hear(&caught, honest, some);
            right &=
                lied.alarmed == some && caught.alarmed == some && blames_rightly(&lied, cheater);
            some = (some - own) & own;
        } while (some != 0);
    }
    ck_assert(right);
}
END_TEST

START_TEST(a_word_counts_only_for_the_trios_of_its_teller)
{
    unsigned hosts = host_bit((unsigned)_i) - 1;

    FOR_EACH_TRIO (trio, ALL_HOSTS) {
        FOR_EACH_HOST (teller, ALL_HOSTS) {
            struct blame blame = {hosts};
            bool counts = hosts_have(trio, teller) && !(trio & ~hosts);

            blame_hear(&blame, teller, trio_bit(trio));
            ck_assert_uint_eq(blame_suspects(&blame), counts ? trio : 0);
        }
    }
}
END_TEST

START_TEST(a_host_that_accuses_everybody_names_itself)
{
    struct blame blame = {host_bit((unsigned)_i) - 1};

    blame_hear(&blame, 2, EVERY_TRIO);
    ck_assert_uint_eq(blame_suspects(&blame), host_bit(2));
    ck_assert_ptr_nonnull(strstr(blame_text(&blame).text, "party 2 is faulty"));
}
END_TEST

START_TEST(each_alarmed_trio_narrows_the_suspects_until_none_is_common)
{
    static const struct {
        unsigned teller, trio;
        const char *says;
    } steps[] = {
        {0, 0x7, "one of parties 0, 1 and 2 is"},
        {0, 0xb, "one of parties 0 and 1 is"},
        {3, 0xe, "party 1 is faulty"},
        {3, 0xd, "at least two are faulty"},
    };
    struct blame blame = {0xf};

    ck_assert_str_eq(blame_text(&blame).text, "none");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        blame_hear(&blame, steps[i].teller, trio_bit(steps[i].trio));
        ck_assert_ptr_nonnull(strstr(blame_text(&blame).text, steps[i].says));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_cheater_is_always_a_suspect_so_no_honest_host_is_named, 0,
                        ALL_HOSTS + 1);
    tcase_add_loop_test(tests, a_word_counts_only_for_the_trios_of_its_teller, PARTIES,
                        MAX_HOSTS + 1);
    tcase_add_loop_test(tests, a_host_that_accuses_everybody_names_itself, PARTIES + 1,
                        MAX_HOSTS + 1);
    tcase_add_test(tests, each_alarmed_trio_narrows_the_suspects_until_none_is_common);
}
