/* What every C test has: Check, seeded random bytes, and a folder of its own. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <signal.h>
#include <string.h>

#include "proto/wire.h"
#include "tests/support/wrap.h"

/* Check has an old macro of the same name as ours. */
#pragma push_macro("fail")
#undef fail
#include <check.h>
#pragma pop_macro("fail")

/* All of Check's ways to add a test end in this. With $SYMPHONY_TEST, it adds that one alone. */
void add_if_wanted(TCase *tests, const TTest *test, int signal, int exit_value, int start, int end);
#define _tcase_add_test add_if_wanted /* NOLINT(bugprone-reserved-identifier,cert-*) */

/* Each test program defines this. Its main() is in main.c. */
void add_tests(TCase *tests);

#define ck_ok(call) ck_assert_msg((call) == SYMPHONY_OK, "%s failed: %s", #call, failure_text())

/* Asserts the status, and that its cause has these words in it. */
#define ck_fails(call, status, words)                                                              \
    ck_assert_msg((call) == (status) && strstr(failure_text(), words), "%s gave: %s", #call,       \
                  failure_text())

/* The same bytes in every run of a test. */
void fill_random(void *bytes, size_t length);
size_t random_below(size_t bound);

/* A path in a folder that is removed after the tests. It is valid until the next call. */
const char *test_path(const char *name);
const char *write_test_file(const char *name, const char *text);

bool test_folder_make(void);
void test_folder_remove(void);

#endif
