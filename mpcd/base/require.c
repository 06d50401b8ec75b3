#include "mpcd/base/require.h"

#include <stdio.h>
#include <stdlib.h>

void broken(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: stopping, because this does not hold: %s\n", file, line, condition);
    abort();
}
