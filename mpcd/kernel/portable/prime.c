/* The prime fields' set for any processor, on the carry chains of proto/limbs.h. */
#include "mpcd/kernel/prime_loops.h"

const struct prime_kernel PRIME_KERNEL_PORTABLE = PRIME_KERNEL_SET("portable");
