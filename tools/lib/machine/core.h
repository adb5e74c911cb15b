/* The inside of a machine, and what it asks of a processor. */
#ifndef MACHINE_CORE_H
#define MACHINE_CORE_H

#include <setjmp.h>

#include "tools/lib/machine/machine.h"
#include "tools/lib/machine/memory.h"

/* General registers come first, and a processor's own after this one. */
#define REGISTER_PCC 32
#define MAX_REGISTERS 64
#define MAX_BREAKPOINTS 64
#define DECODE_CACHE_BITS 13

struct instruction {
    const char *pattern; /* From the highest bit down. Spaces are skipped; '.' is either value. */
    const char *name;
    void (*execute)(struct machine *machine, uint32_t word);
};

struct decoder {
    /* The first match wins. Each table, and the list, ends with zeros. */
    const struct instruction *const *tables;
    struct decoded {
        uint32_t word;
        const struct instruction *instruction;
    } cache[1 << DECODE_CACHE_BITS];
};

/* One that has no `write` ignores writes, and one that has no `read` reads as zero. */
struct device {
    uint64_t start, size;
    uint64_t (*read)(struct machine *machine, uint64_t offset);
    void (*write)(struct machine *machine, uint64_t offset, unsigned size, uint64_t value);
};

/* Each processor's bits for the permissions that they have in common. */
struct common_permissions {
    uint64_t load, store, execute, load_capability;
};

#define COMMON_PERMISSIONS                                                                         \
    {                                                                                              \
        PERMIT_LOAD, PERMIT_STORE, PERMIT_EXECUTE, PERMIT_LOAD_CAPABILITY                          \
    }

struct processor {
    const struct capability_format *format;
    uint64_t ram, image;
    const struct device *devices;
    const char *const *register_names;
    struct common_permissions permissions;
    void (*reset)(struct machine *machine);
    /* Called only once the timer has expired. Returns whether the interrupt was taken. */
    bool (*interrupt)(struct machine *machine);
    void (*step)(struct machine *machine);
    /* Fills in what the bounds and the common permissions do not tell. */
    void (*describe)(const struct machine *machine, struct capability capability,
                     struct capability_view *view);
};

extern const struct processor riscv_processor, colored_processor, morello_processor;

struct machine {
    const struct processor *processor;
    const struct capability_format *format;
    struct capability registers[MAX_REGISTERS];
    uint64_t controls[MAX_REGISTERS]; /* The processor's registers that hold plain integers. */
    uint128 vectors[32];
    uint64_t next_pc;
    /* PCC's metadata and bounds when it was last checked in full. */
    uint64_t checked_metadata;
    struct bounds checked_bounds;
    uint64_t reservation;
    unsigned reserved_bytes; /* 0 if there is no reservation. */

    uint64_t instructions, time_asleep, deadline;
    bool is_timer_forced;

    bool has_stopped, is_at_breakpoint;
    enum machine_stop stop;
    int exit_status;
    struct machine_fault fault;
    uint64_t last_faulting_instruction;
    uint64_t breakpoints[MAX_BREAKPOINTS];
    unsigned breakpoint_count;
    FILE *console, *trace;
    jmp_buf next_instruction;
    struct memory memory;
};

bool pattern_matches(const char *pattern, uint32_t word, unsigned width);
const struct instruction *decode_afresh(struct decoder *decoder, struct decoded *slot,
                                        uint32_t word);
void trace_instruction(const struct machine *machine, const struct instruction *instruction,
                       uint32_t word);

/* Returns NULL for an unknown instruction. */
static inline const struct instruction *decode(const struct machine *machine,
                                               struct decoder *decoder, uint32_t word)
{
    struct decoded *slot = &decoder->cache[word * 0x9e3779b1u >> (32 - DECODE_CACHE_BITS)];
    const struct instruction *instruction =
        slot->word == word ? slot->instruction : decode_afresh(decoder, slot, word);
    if (machine->trace)
        trace_instruction(machine, instruction, word);
    return instruction;
}

/* Any address within a capability's bounds decodes to those bounds, so they can be kept. */
static inline bool is_checked_code(const struct machine *machine, uint64_t address, unsigned size)
{
    const struct capability *pcc = &machine->registers[REGISTER_PCC];
    return pcc->tag && pcc->metadata == machine->checked_metadata &&
           bounds_hold(machine->checked_bounds, pcc->address, 1) &&
           bounds_hold(machine->checked_bounds, address, size);
}

static inline void note_checked_code(struct machine *machine)
{
    machine->checked_metadata = machine->registers[REGISTER_PCC].metadata;
    machine->checked_bounds = bounds_of(machine->format, machine->registers[REGISTER_PCC]);
}

static inline uint64_t machine_time(const struct machine *machine)
{
    return machine->instructions + machine->time_asleep;
}

static inline bool timer_has_expired(const struct machine *machine)
{
    return machine->is_timer_forced || machine_time(machine) >= machine->deadline;
}

void timer_set(struct machine *machine, uint64_t deadline);
/* Sleeps until the timer expires, or halts if it could not wake the processor. */
void timer_await(struct machine *machine, bool can_wake);
void machine_exit(struct machine *machine, int status);
/* Leaves an instruction once PCC is at the handler. A system call's fault has no cause. */
_Noreturn void machine_abandon(struct machine *machine, struct machine_fault fault);

/*
 * RAM or a device; they return false if there is neither. A size of 16 is a capability, which must
 * be aligned. Smaller sizes use its address.
 */
bool bus_load(struct machine *machine, uint64_t address, unsigned size, struct capability *value);
bool bus_store(struct machine *machine, uint64_t address, unsigned size, struct capability value);
void uart_write(struct machine *machine, uint64_t offset, unsigned size, uint64_t value);

#endif
