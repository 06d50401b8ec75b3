/*
 * With --daemon, swtpm moves to / and goes on using relative paths as they were given. It would
 * then lose its state, and remove the wrong socket and pid file as it ends.
 *
 * Making those paths absolute would not do: swtpm's options cannot hold a comma, nor a socket's
 * address more than 107 bytes. So swtpm stays where it is. It looks for chdir() in this library
 * before it looks in libc, and calls it for nothing else.
 */
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "vtpm/handover.h"

int chdir(const char *path) // NOLINT(*-inconsistent-declaration-*)
{
    return getenv(RELATIVE_PATHS_VARIABLE) ? 0 : (int)syscall(SYS_chdir, path);
}
