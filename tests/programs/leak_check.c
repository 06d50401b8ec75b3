/* Linked into mpcd under ASan. The daemon ends with _exit(), which would skip the search for leaks.
 */
#include <sanitizer/lsan_interface.h>
#include <unistd.h>

#include "tests/support/wrap.h"

WRAPPED(_exit);
void __wrap__exit(int status)
{
    __lsan_do_leak_check();
    __real__exit(status);
}
