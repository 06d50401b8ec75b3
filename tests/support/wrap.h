/* For a program that tests/CMakeLists.txt links with --wrap=function. */
#ifndef TESTS_SUPPORT_WRAP_H
#define TESTS_SUPPORT_WRAP_H

/* Declares the wrapper, which calls from other files then reach, and the original. */
#define WRAPPED(function) __typeof__(function) __wrap_##function, __real_##function

#endif
