/* An assertion for inner loops. Check's own write to a file each time that they hold. */
#ifndef TESTS_LEDGER_EXPECT_H
#define TESTS_LEDGER_EXPECT_H

#include "tests/support/test.h"

#define EXPECT(condition, ...) ((condition) ? (void)0 : unexpected(__FILE__, __LINE__, __VA_ARGS__))
#define EXPECT_OK(call) EXPECT((call) == SYMPHONY_OK, "%s failed: %s", #call, failure_text())

/* Fails the test, and names the world's seed. */
_Noreturn void unexpected(const char *file, int line, const char *format, ...) PRINTF_LIKE(3);

#endif
