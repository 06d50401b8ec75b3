#include "mpcd/primitive/groups.h"

#include <string.h>

void for_each_group(struct run *run, const void *items, size_t count, size_t size, kind_of *kind,
                    group_visitor *visit)
{
    struct scope outer = scope_enter(run);
    uint8_t *rest = scratch(run, count * size), *group = scratch(run, count * size);

    if (count > 0)
        memcpy(rest, items, count * size);
    while (count > 0) {
        uint32_t wanted = kind(rest);
        size_t taken = 0, left = 0;

        for (const uint8_t *item = rest; item < rest + count * size; item += size)
            memmove(kind(item) == wanted ? group + taken++ * size : rest + left++ * size, item,
                    size);
        count = left;

        struct scope inner = scope_enter(run);
        visit(run, group, taken);
        scope_leave(run, inner);
    }
    scope_leave(run, outer);
}
