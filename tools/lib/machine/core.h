/* The inside of a machine, and what it asks of a processor. */
#ifndef MACHINE_CORE_H
#define MACHINE_CORE_H

#include <setjmp.h>
#include <string.h>

#include "tools/lib/machine/decode.h"
#include "tools/lib/machine/known_bounds.h"
#include "tools/lib/machine/memory.h"

/* General registers come first, and a processor's own after this one. */
#define REGISTER_PCC 32
#define MAX_REGISTERS 64
#define MAX_BREAKPOINTS 64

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
    /* See stretch.h. False, with nothing run, if the processor's state allows no stretch. */
    bool (*run_stretch)(struct machine *machine, uint64_t end);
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
    uint64_t stretch_start, stretch_length; /* Where its instructions may start. */
    const struct memory_page *stretch_page;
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
    struct bounds_cache bounds;
    struct memory memory;
};

/* If so, PCC allows an instruction there. False may only mean that no stretch is open. */
static inline bool is_in_stretch(const struct machine *machine, uint64_t address)
{
    return address - machine->stretch_start < machine->stretch_length;
}

static inline void end_stretch(struct machine *machine)
{
    machine->stretch_length = 0;
}

/* By fields: a wide move of what narrow ones have just stored would stall the host. */
static inline void copy_capability(struct capability *to, struct capability from)
{
    to->address = from.address;
    to->metadata = from.metadata;
    to->tag = from.tag;
}

static inline void set_pcc(struct machine *machine, struct capability code)
{
    struct capability *pcc = &machine->registers[REGISTER_PCC];
    if (!code.tag || code.metadata != pcc->metadata || !is_in_stretch(machine, code.address))
        end_stretch(machine);
    copy_capability(pcc, code);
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

/* What bus_load and bus_store leave: devices, new and shared pages, and the ends of pages. */
bool bus_load_slowly(struct machine *machine, uint64_t address, unsigned size,
                     struct capability *value);
bool bus_store_slowly(struct machine *machine, uint64_t address, unsigned size,
                      struct capability value);

/*
 * RAM or a device; they return false if there is neither. A size of 16 is a capability, which must
 * be aligned. Smaller sizes use its address.
 */
static inline bool bus_load(struct machine *machine, uint64_t address, unsigned size,
                            struct capability *value)
{
    const struct memory_page *page = memory_page_at(&machine->memory, address);
    size_t at = address % MEMORY_PAGE_BYTES;
    if (!USUALLY(page && at <= MEMORY_PAGE_BYTES - CAPABILITY_BYTES)) {
        struct capability loaded;
        bool exists = bus_load_slowly(machine, address, size, &loaded);
        *value = size == CAPABILITY_BYTES ? loaded : integer(loaded.address);
        return exists;
    }
    uint64_t low, high;
    memcpy(&low, page->bytes + at, sizeof low);
    memcpy(&high, page->bytes + at + sizeof low, sizeof high);
    *value = size == CAPABILITY_BYTES
                 ? (struct capability){low, high, page->tags[at / CAPABILITY_BYTES]}
                 : integer(low & ones(8 * size));
    return true;
}

static inline bool bus_store(struct machine *machine, uint64_t address, unsigned size,
                             struct capability value)
{
    struct memory_page *page = memory_page_at(&machine->memory, address);
    size_t at = address % MEMORY_PAGE_BYTES;
    if (!USUALLY(page && page->users == 1 && at % CAPABILITY_BYTES + size <= CAPABILITY_BYTES))
        return bus_store_slowly(machine, address, size, value);
    uint64_t low = value.address, high = value.metadata;
    memcpy(page->bytes + at, &low, size < sizeof low ? size : sizeof low);
    if (size == CAPABILITY_BYTES)
        memcpy(page->bytes + at + sizeof low, &high, sizeof high);
    page->tags[at / CAPABILITY_BYTES] = size == CAPABILITY_BYTES && value.tag;
    return true;
}

void uart_write(struct machine *machine, uint64_t offset, unsigned size, uint64_t value);

#endif
