#include "mpcd/prime/tape.h"

/* The arena holds one array, and this makes it so long. */
static void *reserve(struct arena *arena, size_t bytes)
{
    if (bytes > arena->used)
        arena_take(arena, bytes - arena->used);
    return arena->base;
}

static void for_each_arena(struct prime_tape *tape, void visit(struct arena *arena))
{
    for (unsigned side = 0; side < SIDES; side++) {
        visit(&tape->x.shares[side]);
        visit(&tape->y.shares[side]);
        visit(&tape->z.shares[side]);
        visit(&tape->first.shares[side]);
    }
    visit(&tape->stretches);
}

struct prime_tape *tape_for(const struct run *run, const struct prime_field *field)
{
    struct prime_tape *tape = &tapes_of(run)->of[field - FIELDS];

    tape->field = field;
    return tape;
}

struct prime_vector tape_extend(const struct prime_tape *tape, struct track *track, size_t count)
{
    track->count += count;
    for (unsigned side = 0; side < SIDES; side++)
        reserve(&track->shares[side], (track->count + 1) * tape->field->bytes);
    return prime_part(tape_track(tape, track), track->count - count, count);
}

struct prime_vector tape_track(const struct prime_tape *tape, const struct track *track)
{
    return (struct prime_vector){
        tape->field, {(limb *)track->shares[0].base, (limb *)track->shares[1].base}, track->count};
}

void tape_add_stretch(struct prime_tape *tape, struct stretch stretch)
{
    struct stretch *all = reserve(&tape->stretches, (tape->stretch_count + 1) * sizeof *all);

    all[tape->stretch_count++] = stretch;
}

size_t tape_bytes(const struct prime_tape *tape)
{
    size_t elements = tape->x.count + tape->y.count + tape->z.count + tape->first.count;

    return tape->field ? SIDES * elements * tape->field->bytes : 0;
}

void tape_wipe(struct prime_tape *tape)
{
    if (tape->field)
        for_each_arena(tape, arena_wipe);
    tape->field = NULL;
    tape->x.count = tape->y.count = tape->z.count = tape->first.count = tape->stretch_count = 0;
}

void tape_free(struct prime_tape *tape)
{
    tape_wipe(tape);
    for_each_arena(tape, arena_free);
}
