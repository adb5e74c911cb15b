/*
 * Steps the machine through a stretch of a program.
 *
 * usage: stepper count|interrupt IMAGE START END LINKED DEBUG
 * START and END are addresses in the program's file; the last two are the loader's symbols.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "formats/purecap/debug.h"
#include "tools/lib/machine/machine.h"

#define PATIENCE 20000000
#define IMAGE_BYTES (16 << 20)

static struct machine *machine;
static uint64_t program_base, trampolines_start, trampolines_end;

static void run_to(uint64_t address)
{
    machine_clear_breakpoints(machine);
    machine_break_at(machine, address);
    if (machine_run(machine, PATIENCE) != MACHINE_BREAKPOINT)
        errx(1, "the run did not reach 0x%lx", address);
    machine_clear_breakpoints(machine);
}

static void read_regions(uint64_t debug_address)
{
    struct purecap_debug debug;
    struct region region;
    machine_read(machine, debug_address, &debug, sizeof debug);
    for (uint64_t at = debug.regions; at; at = region.next) {
        machine_read(machine, at, &region, sizeof region);
        if (region.file == 0)
            program_base = region.file_base;
        if (region.kind == REGION_TRAMPOLINES) {
            trampolines_start = region.start;
            trampolines_end = region.end;
        }
    }
}

static void try_interrupt(void)
{
    struct machine *copy = machine_clone(machine);
    machine_interrupt(copy);
    if (machine_run(copy, PATIENCE) != MACHINE_EXITED || machine_exit_status(copy) != 0)
        errx(1, "an interrupt at 0x%lx ends the program badly", machine_pc(machine));
    machine_free(copy);
}

static void boot(const char *path)
{
    static char image[IMAGE_BYTES];
    FILE *file = fopen(path, "r");
    size_t size = file ? fread(image, 1, sizeof image, file) : 0;
    enum machine_isa isa;
    if (!machine_isa_of(image, size, &isa) || !(machine = machine_new(isa, stderr)) ||
        machine_load(machine, image, size))
        errx(1, "cannot load %s", path);
    fclose(file);
}

int main(int count, char **arguments)
{
    if (count != 7)
        errx(2, "wrong arguments");
    bool interrupts = strcmp(arguments[1], "interrupt") == 0;
    uint64_t start = strtoul(arguments[3], NULL, 16) & ~1UL, end = strtoul(arguments[4], NULL, 16);
    boot(arguments[2]);
    run_to(strtoul(arguments[5], NULL, 16));
    read_regions(strtoul(arguments[6], NULL, 16));
    run_to(program_base + start);

    unsigned long in_trampolines = 0, in_loader = 0;
    for (uint64_t pc; (pc = machine_pc(machine)) != program_base + end;) {
        bool is_loader = pc < trampolines_start;
        in_loader += is_loader;
        in_trampolines += !is_loader && pc < trampolines_end;
        if (interrupts && !is_loader) {
            printf("%lx\n", pc);
            try_interrupt();
        }
        if (machine_run(machine, 1) != MACHINE_LIMIT)
            errx(1, "the program ended early");
    }
    if (!interrupts)
        printf("%lu %lu\n", in_trampolines, in_loader);
    return 0;
}
