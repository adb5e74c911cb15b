/* Drives the image of control.S through the C interface. */
#include <stdlib.h>

#include "tools/lib/machine/machine.h"

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))
#define DATA (RISCV_RAM + 0x200000)
#define ROUNDS 10
#define INSTRUCTIONS_A_ROUND 4

static uint64_t counter(const struct machine *machine)
{
    uint64_t value;
    CHECK(machine_read(machine, DATA, &value, sizeof value));
    return value;
}

int main(int count, char **words)
{
    static char image[1 << 16];
    size_t size = fread(image, 1, sizeof image, stdin);
    enum machine_isa isa;
    CHECK(count == 2 && machine_isa_of(image, size, &isa) && isa == MACHINE_RISCV);
    struct machine *machine = machine_new(isa, NULL);
    CHECK(machine_load(machine, image, size) == NULL);

    uint64_t loop = strtoull(words[1], NULL, 16);
    CHECK(machine_break_at(machine, loop));
    CHECK(machine_run(machine, MACHINE_NO_LIMIT) == MACHINE_BREAKPOINT && counter(machine) == 0);
    uint64_t before = machine_instructions(machine);
    CHECK(machine_run(machine, MACHINE_NO_LIMIT) == MACHINE_BREAKPOINT && counter(machine) == 1);
    CHECK(machine_instructions(machine) - before == INSTRUCTIONS_A_ROUND);
    machine_clear_breakpoints(machine);

    struct capability saved;
    CHECK(machine_read_capability(machine, DATA + 16, &saved) && saved.tag);
    CHECK(capability_equal(saved, machine_register_named(machine, "ca0")));
    struct capability_view view = machine_view(machine, saved);
    CHECK(view.base == DATA && view.top == DATA + 32 && view.stores && !view.executes);
    CHECK(!machine_read_capability(machine, RISCV_RAM + BOARD_RAM_BYTES, &saved));

    /* An interrupt lands before exactly the next instruction, and a copy's writes stay its own. */
    for (int step = 0; step < 2 * INSTRUCTIONS_A_ROUND; step++) {
        uint64_t so_far = counter(machine);
        struct machine *copy = machine_clone(machine);
        machine_interrupt(copy);
        CHECK(machine_run(copy, 1000) == MACHINE_EXITED && machine_exit_status(copy) == 1);
        CHECK(machine_register_named(copy, "cs7").address == machine_pc(machine));
        CHECK(counter(copy) == ROUNDS && counter(machine) == so_far);
        machine_free(copy);
        CHECK(machine_run(machine, 1) == MACHINE_LIMIT);
    }
    CHECK(machine_run(machine, 1000) == MACHINE_EXITED && machine_exit_status(machine) == 0);
    machine_free(machine);
}
