/*
 * Wipes where a command's clear keys and secrets passed: the command, the stack, the vector
 * registers and the response. libtpms, libsymphony and OpenSSL wipe their own buffers.
 */
#include <sodium.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "vtpm/libtpms.h"

HOOK(_plat__RunCommand);

/* Several times what any command uses. */
#define STACK_BYTES (256 * 1024)

/* swtpm's buffer, while it has a response that is not sent yet. */
static uint8_t *unsent;

/* memcpy() leaves what it copied in them, and a core dump has them. No caller keeps one. */
__attribute__((noinline)) static void wipe_vector_registers(void)
{
#define FOR_REGISTERS(numbers, instruction) ".irp n, " numbers "\n" instruction "\n.endr"
    if (__builtin_cpu_supports("avx512f"))
        __asm__ volatile(FOR_REGISTERS("16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
                                       "vpxord %zmm\\n, %zmm\\n, %zmm\\n"));
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("vzeroall");
    else
        __asm__ volatile(
            FOR_REGISTERS("0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15", "pxor %xmm\\n, %xmm\\n"));
}

__attribute__((noinline)) static void wipe_stack(void)
{
    uint8_t below[STACK_BYTES];

    sodium_memzero(below, sizeof below);
}

void __wrap__plat__RunCommand(uint32_t command_bytes, uint8_t *command, uint32_t *response_bytes,
                              uint8_t **response)
{
    unsent = *response;
    sodium_memzero(unsent, *response_bytes);
    __real__plat__RunCommand(command_bytes, command, response_bytes, response);
    sodium_memzero(command, command_bytes);
    wipe_stack();
    wipe_vector_registers();
}

/*
 * swtpm sends a response after libtpms has returned, and would keep an unsealed secret until the
 * next command. It looks for write() in this library before it looks in libc.
 */
ssize_t write(int fd, const void *bytes, size_t length) // NOLINT(*-inconsistent-declaration-*)
{
    ssize_t written = syscall(SYS_write, fd, bytes, length);

    if (unsent && bytes == unsent && written == (ssize_t)length) {
        sodium_memzero(unsent, length);
        unsent = NULL;
    }
    return written;
}
