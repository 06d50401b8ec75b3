#include "mpcd/primitive/keyed.h"

struct keyed *with_key(struct run *run, const struct mechanism *mechanism, symphony_usage usage,
                       struct secret value)
{
    struct keyed *keyed = scratch_zeros(run, sizeof *keyed);

    keyed->header.mechanism = mechanism;
    keyed->header.usage = usage;
    keyed->header.tag_bytes = (uint32_t)mechanism->tag_bytes;
    keyed->key = key_use_of(run, mechanism->family, &keyed->header, value, 0);
    prepare_keys(run, (struct key_use *[]){&keyed->key}, 1);
    return keyed;
}

struct job *keyed_job(struct run *run, const struct keyed *keyed, struct piece piece,
                      struct secret input)
{
    struct job *job = scratch(run, sizeof *job);
    struct layout layout;
    bool valid = layout_of(&keyed->header, &piece, &layout);

    require(valid && layout_input(&layout) == input.length);
    *job = (struct job){&keyed->header, &keyed->key, .piece = piece};
    job_init(run, job, &layout, input, secret_zeros(run, layout.output),
             secret_zeros(run, layout.verdict));
    return job;
}
