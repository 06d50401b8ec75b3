/* What one party sends the other two in a batch: the input is added to it. */
#include "tests/fuzz/errors.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/samples.h"
#include "tests/support/steps.h"

static struct samples samples;

void set_up(void)
{
    samples_make(&samples);
    for (unsigned step = STEP_BEGIN; step < count_steps(); step++)
        for (size_t sample = step % 10; sample < samples.count; sample += 10)
            if (class_of(step).stage != STAGE_MIGRATING)
                seed((uint8_t)step, (struct span){(const uint8_t[]){(uint8_t)sample, 0, 0, 1}, 4});
}

void fuzz(struct reader input)
{
    enum step step = get_u8(&input) % count_steps();
    const struct sample *sample = &samples.all[get_u8(&input) % samples.count];
    struct player *cheater = &samples.rig->ring.players[get_u8(&input) % PARTIES];

    rig_reconnect(samples.rig);
    add_errors_to(cheater, step, input);
    samples_ask(&samples, buffer_span(&sample->header), sample->input_bytes);
    if (sample->header.bytes[0] != OPERATION_COMPUTE)
        samples_reset(&samples);
}
