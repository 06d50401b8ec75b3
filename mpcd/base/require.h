/* Invariants. */
#ifndef MPCD_BASE_REQUIRE_H
#define MPCD_BASE_REQUIRE_H

/* Stops the process if an invariant is broken. It is never compiled out. */
#define require(condition) ((condition) ? (void)0 : broken(#condition, __FILE__, __LINE__))
_Noreturn void broken(const char *condition, const char *file, int line);

#endif
