#include "mpcd/store/cache.h"
#include "tests/support/test.h"

START_TEST(names_in_the_cache_are_compared_whole)
{
    struct cache *cache = cache_new();
    struct cache_key key = {0};
    uint8_t found = 0;

    ck_assert_uint_ge(sizeof key.name, DIGEST_BYTES);
    cache_put(cache, cache_epoch(cache), &key, "x", 1);
    ck_assert(cache_get(cache, &key, &found, 1));
    key.name[sizeof key.name - 1] ^= 1;
    ck_assert(!cache_get(cache, &key, &found, 1));
    cache_free(cache);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, names_in_the_cache_are_compared_whole);
}
