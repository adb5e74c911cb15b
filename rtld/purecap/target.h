/*
 * What an architecture gives the loader. The loader runs privileged, as integer code under the root
 * capability, with interrupts off. Compartments and trampolines run unprivileged.
 */
#ifndef PURECAP_TARGET_H
#define PURECAP_TARGET_H

#include "rtld/purecap/capability.h"

/* The seal on references to trusted frames, then that on their handles, follow the last color. */
enum seal {
    SEAL_FRAME,
    SEAL_HANDLE,
    SEAL_COUNT,
};

struct registers {
    struct capability general[32];
    struct capability pc;
    struct capability frame;      /* The top of the Trusted Stack: UTIDC, or the Executive CSP. */
    struct capability special[3]; /* Any others that a compartment can write. */
    uint64_t status, cause, detail;
};

AT_OFFSET(struct registers, pc, REGISTERS_PC);
AT_OFFSET(struct registers, frame, REGISTERS_FRAME);
AT_OFFSET(struct registers, special, REGISTERS_SPECIAL);
AT_OFFSET(struct registers, status, REGISTERS_STATUS);
AT_OFFSET(struct registers, cause, REGISTERS_CAUSE);
AT_OFFSET(struct registers, detail, REGISTERS_DETAIL);
#define REGISTERS_CAPABILITIES (REGISTERS_STATUS / CAPABILITY_BYTES)

struct floating_registers {
    _Alignas(16) uint64_t words[2 * 32 + 2];
};

enum trap_kind {
    TRAP_CALL, /* The pc is already past it. */
    TRAP_TIMER,
    TRAP_INSTRUCTION,
    TRAP_TAG,
    TRAP_SEAL,
    TRAP_BOUNDS,
    TRAP_PERMISSION,
    TRAP_COLOR,
    TRAP_ALIGNMENT,
    TRAP_OTHER,
};

struct trap {
    enum trap_kind kind;
    const struct capability *culprit; /* NULL if the processor does not say. */
    uint64_t address;                 /* Otherwise, what was accessed. */
};

struct target {
    const struct elf_abi *abi;
    struct range ram;
    struct {
        uint64_t load, constant, variable, code, trampoline, unsealer, system_call;
    } permissions;
    uint64_t unsealed, sentry; /* Object types. */
    uint64_t first_type;       /* The lowest that is not reserved. */
    uint64_t color_types;      /* How many types a processor with colors has, or 0. */
    bool seals_frames;
    /* Indexes in `general`. */
    unsigned first_argument, link, stack, call_number;
    unsigned other_saved_count; /* Callee-saved registers, less the frame pointer. */
    /* At `trampolines_load_stack`: the two entries of the Stack Lookup Table, and more. */
    unsigned caller_entry, callee_entry, callee_code;
    const struct capability *previous_frame;
    uint64_t entry_bits;               /* Set in the address of pure-capability code. */
    struct capability *thread_pointer; /* In `registers`. */
    uint64_t thread_gap;               /* From that pointer to the program's variables. */
    const char *thread_getter_name;    /* By which code imports thread_getter, or NULL. */
};

extern const struct target target;

/* Those of the unprivileged code, while the loader runs. */
extern struct registers registers;

/* Runs unprivileged code until it traps. A timer that is held still runs, but does not trap. */
struct trap target_run(bool holds_timer);
/* Makes the next run start at this unsealed capability. */
void target_jump(const struct capability *code);

/*
 * Floating point is off until the program first uses it, so that crossings need not protect its
 * registers before that. Until then they count as zero.
 */
bool target_uses_floating(void);
/* Saves the registers, and clears them. */
void target_take_floating(struct floating_registers *saved);
void target_put_floating(const struct floating_registers *saved);

/* Writes the instructions at the start of a struct trampoline. Returns where they are entered. */
uint64_t target_write_trampoline(void *trampoline);
/* After code has been written. */
void target_publish_code(void);

void target_set_timer(uint64_t microseconds);
void target_stop_timer(void);

/* Types below `threshold` become colors, with a bit each in `table`. */
void target_start_colors(const void *table, uint64_t threshold);
void target_set_color(struct capability *capability, uint64_t color);

void target_send(unsigned char byte);
_Noreturn void target_exit(int status);

/* The architecture calls these: once it has a stack, and on a fault in the loader itself. */
_Noreturn void loader_main(void);
_Noreturn void loader_crashed(uint64_t pc, uint64_t cause);

/*
 * Labels of the code that trampolines share. From `stack_saved` to `switch_end`, the stack register
 * may be the caller's or the callee's, and the table already records whatever is live.
 */
extern const char trampolines_start[], trampolines_load_stack[], trampolines_landing[],
    trampolines_stack_saved[], trampolines_switch_end[], trampolines_end[];

/* What general-dynamic code calls for the capability to a thread-local variable. */
extern const char thread_getter[], thread_getter_end[];

#endif
