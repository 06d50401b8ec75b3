#include <sodium.h>
#include <stdlib.h>

#include "tests/support/test.h"

#define TIMEOUT_SECONDS 600

#undef _tcase_add_test
void add_if_wanted(TCase *tests, const TTest *test, int signal, int exit_value, int start, int end)
{
    const char *wanted = getenv("SYMPHONY_TEST");

    if (!wanted || strcmp(wanted, test->name) == 0)
        _tcase_add_test(tests, test, signal, exit_value, start, end);
}

int main(int argc, char **argv)
{
    if (argc < 1 || sodium_init() < 0 || !test_folder_make())
        return EXIT_FAILURE;

    Suite *suite = suite_create(basename(argv[0]));
    TCase *tests = tcase_create("all");
    SRunner *runner = srunner_create(suite);

    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    srunner_run_all(runner, CK_ENV);

    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    test_folder_remove();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
