/*
 * valgrind reports a branch or an address that depends on memory which it holds to be undefined. So
 * these tests call secrets undefined, through the linker's --wrap, and call only those results
 * defined that the protocol makes public.
 */
#ifndef TESTS_CTIME_TAINT_H
#define TESTS_CTIME_TAINT_H

#include <valgrind/memcheck.h>

#include "tests/support/test.h"

#define SECRET(bytes, length) (void)VALGRIND_MAKE_MEM_UNDEFINED(bytes, length)
#define PUBLIC(bytes, length) (void)VALGRIND_MAKE_MEM_DEFINED(bytes, length)

/* Shows that the marks have come through, so that the test has not passed for lack of them. */
bool is_secret(const void *byte);

#endif
