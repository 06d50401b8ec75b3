/* The prime fields' set for processors with BMI2 and ADX. */
#include "mpcd/kernel/mulx/limbs.h"

#include "mpcd/kernel/prime_loops.h"

const struct prime_kernel PRIME_KERNEL_MULX = PRIME_KERNEL_SET("mulx");
