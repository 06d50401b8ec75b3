#include "mpcd/kernel/prime.h"

#include <cpuid.h>

extern const struct kernel KERNEL_PORTABLE;

static bool has_mulx_and_adx(void)
{
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;

    return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (ebx & bit_BMI2) && (ebx & bit_ADX);
}

const struct prime_kernel *prime_kernel_beside(const struct kernel *kernel)
{
    return kernel != &KERNEL_PORTABLE && has_mulx_and_adx() ? &PRIME_KERNEL_MULX
                                                            : &PRIME_KERNEL_PORTABLE;
}
