/* Evaluating a compiled circuit. A slot is one plane, with a lane for each instance. */
#include <string.h>

#include "mpcd/abb/check.h"
#include "mpcd/abb/circuit.h"
#include "mpcd/abb/planes.h"

struct machine {
    struct abb *abb;
    uint8_t *slots; /* the two shares of a slot lie side by side */
    size_t width, stride;
    size_t lanes; /* that a gate takes on the wire: 1, 2, 4, or all of the width */
};

static struct shared slot(const struct machine *machine, size_t number)
{
    uint8_t *both = machine->slots + number * SIDES * machine->stride;

    return (struct shared){{both, both + machine->stride}, 1, machine->width};
}

/* Between a slot and place `gate` of a string that holds the lanes of many gates in a row. */
static void gather(const struct machine *machine, struct shared to, size_t gate, struct shared from)
{
    size_t at = gate * machine->lanes;

    for (unsigned side = 0; side < SIDES; side++) {
        if (machine->lanes < 8)
            to.share[side][at / 8] |=
                (uint8_t)((from.share[side][0] & ((1U << machine->lanes) - 1)) << at % 8);
        else
            memcpy(to.share[side] + at / 8, from.share[side], machine->width);
    }
}

static void scatter(const struct machine *machine, struct shared to, struct shared from,
                    size_t gate)
{
    size_t at = gate * machine->lanes;

    for (unsigned side = 0; side < SIDES; side++) {
        if (machine->lanes < 8)
            to.share[side][0] = (uint8_t)(from.share[side][at / 8] >> at % 8);
        else
            memcpy(to.share[side], from.share[side] + at / 8, machine->width);
    }
}

static void run_ands(const struct machine *machine, const struct instruction *gates, size_t count)
{
    struct abb *abb = machine->abb;
    struct scope scope = scope_enter(abb);
    size_t width = divide_up(count * machine->lanes, 8);
    struct shared x = shared_zeros(abb, 1, width), y = shared_zeros(abb, 1, width);

    for (size_t i = 0; i < count; i++) {
        gather(machine, x, i, slot(machine, gates[i].a));
        gather(machine, y, i, slot(machine, gates[i].b));
    }

    struct shared z = mul(abb, GF2, x, y);
    for (size_t i = 0; i < count; i++)
        scatter(machine, slot(machine, gates[i].out), z, i);
    scope_leave(abb, scope);
    verify_when_due(abb);
}

static void run_xors(const struct machine *machine, const struct instruction *gates, size_t count)
{
    size_t bytes = SIDES * machine->stride;

    for (const struct instruction *gate = gates; gate < gates + count; gate++)
        machine->abb->kernel->add(machine->slots + gate->out * bytes,
                                  machine->slots + gate->a * bytes,
                                  machine->slots + gate->b * bytes, bytes);
}

static void load_byte(const struct machine *machine, const struct secret *inputs, size_t count,
                      size_t byte)
{
    struct scope scope = scope_enter(machine->abb);
    struct secret column = secret_zeros(machine->abb, count);

    for (unsigned side = 0; side < SIDES; side++)
        for (size_t i = 0; i < count; i++)
            column.share[side][i] = inputs[i].share[side][byte];

    struct shared planes = slice(machine->abb, column);
    for (size_t bit = 0; bit < 8; bit++)
        shared_copy(slot(machine, input_wire(byte, bit)), part(planes, bit, 1));
    scope_leave(machine->abb, scope);
}

static void store_byte(const struct machine *machine, const struct secret *outputs, size_t count,
                       size_t byte, const uint32_t *slots)
{
    struct scope scope = scope_enter(machine->abb);
    struct secret column = secret_zeros(machine->abb, count);
    struct shared planes = shared_new(machine->abb, 8, machine->width);

    for (size_t bit = 0; bit < 8; bit++)
        shared_copy(part(planes, bit, 1), slot(machine, slots[8 * byte + bit]));
    unslice(machine->abb, column, planes);
    for (unsigned side = 0; side < SIDES; side++)
        for (size_t i = 0; i < count; i++)
            outputs[i].share[side][byte] = column.share[side][i];
    scope_leave(machine->abb, scope);
}

void circuit_run(struct abb *abb, struct circuit *circuit, const struct secret *inputs,
                 const struct secret *outputs, size_t count)
{
    if (count == 0)
        return;

    const struct program *program = circuit_compile(circuit);
    struct scope scope = scope_enter(abb);
    struct machine machine = {abb, .width = divide_up(count, 8)};

    machine.stride = stride_of(machine.width);
    machine.lanes = count <= 2 ? count : count <= 4 ? 4 : 8 * machine.width;
    machine.slots = scratch_zeros(abb, program->slots * SIDES * machine.stride);
    add_constant(abb, slot(&machine, WIRE_ONE), 1);
    for (size_t i = 0; i < count; i++)
        require(inputs[i].length == circuit->input_bytes &&
                outputs[i].length == circuit->output_bytes);
    for (size_t byte = 0; byte < circuit->input_bytes; byte++)
        load_byte(&machine, inputs, count, byte);

    for (size_t stretch = 0, start = 0; stretch <= 2 * program->rounds;
         start = program->ends[stretch++])
        (stretch % 2 == 1 ? run_ands : run_xors)(&machine, program->instructions + start,
                                                 program->ends[stretch] - start);

    for (size_t byte = 0; byte < circuit->output_bytes; byte++)
        store_byte(&machine, outputs, count, byte, program->outputs);
    scope_leave(abb, scope);
}
