#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "tools/lib/machine/stretch.h"

#define LONGEST_INSTRUCTION 4

struct machine *machine_new(enum machine_isa isa, FILE *console)
{
    static const struct processor *const processors[] = {
        [MACHINE_RISCV] = &riscv_processor,
        [MACHINE_MORELLO] = &morello_processor,
        [MACHINE_RISCV_COLORED] = &colored_processor,
    };
    struct machine *machine = calloc(1, sizeof *machine);
    if (!machine)
        return NULL;
    machine->processor = processors[isa];
    machine->format = machine->processor->format;
    machine->memory.start = machine->processor->ram;
    machine->console = console;
    machine->last_faulting_instruction = UINT64_MAX;
    machine->registers[REGISTER_PCC] = root_capability(machine->format);
    machine->processor->reset(machine);
    return machine;
}

struct machine *machine_clone(const struct machine *machine)
{
    struct machine *copy = malloc(sizeof *copy);
    if (!copy)
        return NULL;
    *copy = *machine;
    memory_share(&copy->memory);
    return copy;
}

void machine_free(struct machine *machine)
{
    if (machine)
        memory_release(&machine->memory);
    free(machine);
}

void machine_abandon(struct machine *machine, struct machine_fault fault)
{
    if (machine->trace)
        fprintf(machine->trace,
                "  %s at %#" PRIx64 ", address %#" PRIx64 ", syndrome %#" PRIx64 "\n",
                fault.cause ? fault.cause : "system call", fault.pc, fault.address, fault.syndrome);
    /* When a handler cannot even start, the fault that led to it is the one to report. */
    bool follows_fault = machine->last_faulting_instruction == machine->instructions - 1;
    if (fault.cause) {
        machine->last_faulting_instruction = machine->instructions;
        if (!follows_fault)
            machine->fault = fault;
    }
    if (follows_fault && machine_pc(machine) == fault.pc) {
        machine->has_stopped = true;
        machine->stop = MACHINE_HALTED;
    }
    end_stretch(machine);
    _longjmp(machine->next_instruction, 1);
}

static bool reaches_breakpoint(const struct machine *machine)
{
    for (unsigned i = 0; i < machine->breakpoint_count; i++)
        if (machine->breakpoints[i] == machine_pc(machine))
            return !machine->is_at_breakpoint;
    return false;
}

void step_alone(struct machine *machine, uint32_t word)
{
    (void)word;
    end_stretch(machine);
    machine->processor->step(machine);
}

/* Finds the addresses around PCC's that need no check of their own. False if its own does. */
static bool open_stretch(struct machine *machine)
{
    struct capability pcc = machine->registers[REGISTER_PCC];
    machine->stretch_page = memory_page_at(&machine->memory, pcc.address);
    if (machine->trace || !machine->stretch_page ||
        !known_to_allow(&machine->bounds, pcc, pcc.address, LONGEST_INSTRUCTION,
                        machine->processor->permissions.execute))
        return false;
    const struct known_bounds *code = known_bounds(&machine->bounds, pcc);
    uint64_t page = align_down(pcc.address, MEMORY_PAGE_BYTES);
    uint64_t start = code->base > page ? code->base : page;
    uint64_t end =
        least(code->base + code->length, page + MEMORY_PAGE_BYTES) - (LONGEST_INSTRUCTION - 1);
    for (unsigned i = 0; i < machine->breakpoint_count; i++) {
        uint64_t breakpoint = machine->breakpoints[i];
        if (breakpoint >= pcc.address)
            end = least(end, breakpoint);
        else if (breakpoint >= start)
            start = breakpoint + 1;
    }
    machine->stretch_start = start;
    machine->stretch_length = end - start;
    return pcc.address < end;
}

/* A timer that has expired and did not interrupt cannot do so until something ends the stretch. */
static uint64_t end_of_quiet(const struct machine *machine, uint64_t end)
{
    return timer_has_expired(machine) ? end : least(end, machine->deadline - machine->time_asleep);
}

static enum machine_stop run_until(struct machine *machine, uint64_t end)
{
    while (!machine->has_stopped) {
        if (machine->instructions == end)
            return MACHINE_LIMIT;
        if (timer_has_expired(machine) && machine->processor->interrupt(machine)) {
            machine->is_at_breakpoint = false;
            if (machine->trace)
                fputs("  timer interrupt\n", machine->trace);
        }
        machine->is_at_breakpoint = reaches_breakpoint(machine);
        if (machine->is_at_breakpoint)
            return MACHINE_BREAKPOINT;
        bool has_run = open_stretch(machine) &&
                       machine->processor->run_stretch(machine, end_of_quiet(machine, end));
        end_stretch(machine);
        if (!has_run) {
            machine->instructions++;
            machine->processor->step(machine);
        }
    }
    return machine->stop;
}

enum machine_stop machine_run(struct machine *machine, uint64_t limit)
{
    const volatile uint64_t end = saturated((uint128)machine->instructions + limit);
    _setjmp(machine->next_instruction);
    return run_until(machine, end);
}

int machine_exit_status(const struct machine *machine)
{
    return machine->exit_status;
}

const struct machine_fault *machine_fault(const struct machine *machine)
{
    return &machine->fault;
}

uint64_t machine_instructions(const struct machine *machine)
{
    return machine->instructions;
}

void machine_interrupt(struct machine *machine)
{
    machine->is_timer_forced = true;
}

bool machine_break_at(struct machine *machine, uint64_t address)
{
    if (machine->breakpoint_count == MAX_BREAKPOINTS)
        return false;
    machine->breakpoints[machine->breakpoint_count++] = address;
    return true;
}

void machine_clear_breakpoints(struct machine *machine)
{
    machine->breakpoint_count = 0;
}

void machine_trace(struct machine *machine, FILE *trace)
{
    machine->trace = trace;
}

uint64_t machine_pc(const struct machine *machine)
{
    return machine->registers[REGISTER_PCC].address;
}

const char *machine_register_name(const struct machine *machine, unsigned number)
{
    return machine->processor->register_names[number];
}

struct capability machine_register(const struct machine *machine, unsigned number)
{
    return machine->registers[number];
}

struct capability machine_register_named(const struct machine *machine, const char *name)
{
    for (unsigned number = 0; machine_register_name(machine, number); number++)
        if (strcmp(machine_register_name(machine, number), name) == 0)
            return machine->registers[number];
    abort();
}

bool machine_read(const struct machine *machine, uint64_t address, void *bytes, size_t size)
{
    return memory_read(&machine->memory, address, bytes, size);
}

bool machine_read_capability(const struct machine *machine, uint64_t address,
                             struct capability *capability)
{
    return address % CAPABILITY_BYTES == 0 &&
           memory_read_capability(&machine->memory, address, capability);
}

struct capability_view machine_view(const struct machine *machine, struct capability capability)
{
    struct bounds bounds = bounds_of(machine->format, capability);
    uint64_t held = permissions_of(machine->format, capability);
    const struct common_permissions *bits = &machine->processor->permissions;
    struct capability_view view = {.base = bounds.base,
                                   .top = saturated(bounds.top),
                                   .loads = held & bits->load,
                                   .stores = held & bits->store,
                                   .executes = held & bits->execute,
                                   .loads_capabilities = held & bits->load_capability,
                                   .is_sentry =
                                       type_of(machine->format, capability) == TYPE_SENTRY};
    machine->processor->describe(machine, capability, &view);
    return view;
}
