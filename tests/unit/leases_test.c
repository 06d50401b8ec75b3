/* What a daemon holds for a process that speaks protocol 1. */
#include "mpcd/access/leases.h"
#include "tests/support/test.h"

static const uint8_t NAME[ID_BYTES] = {1};

START_TEST(a_lease_outlasts_a_reconnection_and_ends_after_its_grace)
{
    struct leases *leases = leases_new(cache_new());
    struct lease_id ours = {{1}}, theirs = {{2}};
    int value = 5;

    ck_ok(lease_connect(leases, ours));
    ck_ok(lease_put(leases, ours, NAME, &value, sizeof value));
    ck_assert(!lease_get(leases, theirs, NAME, LEASE_READ, &value, sizeof value));
    lease_disconnect(leases, ours, 0);
    leases_expire(leases, LEASE_GRACE_MS - 1);
    ck_ok(lease_connect(leases, ours));
    leases_expire(leases, 2 * LEASE_GRACE_MS);
    ck_assert(lease_get(leases, ours, NAME, LEASE_READ, &value, sizeof value));
    lease_disconnect(leases, ours, 2 * LEASE_GRACE_MS);
    leases_expire(leases, 3 * LEASE_GRACE_MS);
    ck_assert(!lease_get(leases, ours, NAME, LEASE_READ, &value, sizeof value));
    leases_free(leases);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_lease_outlasts_a_reconnection_and_ends_after_its_grace);
}
