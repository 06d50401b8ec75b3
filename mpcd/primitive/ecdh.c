#include "mpcd/primitive/ecdh.h"

symphony_status ecdh_admit(const struct curve_group *group, struct span points)
{
    struct reader reader = reader_of(points);

    require(points.length % group->points.point_bytes == 0);
    while (reader.rest.length > 0)
        if (!group->is_generator(get_span(&reader, group->points.point_bytes).bytes))
            return fail(SYMPHONY_E_USAGE, "a point is not one of %s, or is the neutral element",
                        group->name);
    return SYMPHONY_OK;
}

void ecdh_answer(const struct curve_group *group, struct prime_vector x, const uint8_t *point,
                 struct secret answer)
{
    size_t bytes = group->points.point_bytes;

    require(x.field == group->order && answer.length == x.count * bytes);
    for (unsigned side = 0; side < SIDES; side++)
        for (size_t i = 0; i < x.count; i++)
            group->points.multiply(answer.share[side] + i * bytes, share_at(x, side, i), point);
}
