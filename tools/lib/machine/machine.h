/*
 * A capability machine for Morello and CHERI-RISC-V (ISAv9), on the part of QEMU's `virt` board
 * that docs/machine.md describes.
 */
#ifndef MACHINE_MACHINE_H
#define MACHINE_MACHINE_H

#include <stdio.h>

#include "formats/purecap/board.h"
#include "tools/lib/machine/capability.h"

#define MACHINE_NO_LIMIT UINT64_MAX

enum machine_isa {
    MACHINE_RISCV,
    MACHINE_MORELLO,
    MACHINE_RISCV_COLORED, /* With PICASSO's colors, and its layout of a capability. */
};

enum machine_stop {
    MACHINE_EXITED,     /* Through the exit device or semihosting. */
    MACHINE_BREAKPOINT, /* Before the instruction; the next run executes it. */
    MACHINE_LIMIT,
    MACHINE_HALTED, /* A fault found no handler, or nothing can end a wait; see machine_fault. */
};

/* The last synchronous exception. System calls and interrupts are not recorded. */
struct machine_fault {
    const char *cause; /* Such as "bounds violation"; NULL if there was none. */
    uint64_t pc, address;
    uint64_t syndrome; /* mcause or ESR_EL1. */
};

/* A capability in terms that both instruction sets share. */
struct capability_view {
    uint64_t base, top; /* A top of 2^64 is given as one less. */
    bool loads, stores, executes, loads_capabilities;
    bool loads_mutable; /* If not, what is loaded through it cannot be stored through. */
    bool is_sealed, is_sentry;
    bool is_retracted;
};

struct machine;

/* Returns NULL without memory. The console takes what the UART sends. */
struct machine *machine_new(enum machine_isa isa, FILE *console);
/* An independent copy, for trying several continuations. */
struct machine *machine_clone(const struct machine *machine);
void machine_free(struct machine *machine);

/* The processor that an ELF image asks for. Returns false if it is for neither instruction set. */
bool machine_isa_of(const void *image, size_t size, enum machine_isa *isa);
/* Loads an ELF image at its physical addresses, as `-kernel` does. Returns NULL, or the cause. */
const char *machine_load(struct machine *machine, const void *image, size_t size);

/* Runs until something stops it, or `limit` more instructions have been started. */
enum machine_stop machine_run(struct machine *machine, uint64_t limit);
int machine_exit_status(const struct machine *machine);
const struct machine_fault *machine_fault(const struct machine *machine);
/* Instructions started since reset, those that trapped among them. */
uint64_t machine_instructions(const struct machine *machine);
/* Makes the timer expire now, whatever its deadline, until the guest next sets the timer. */
void machine_interrupt(struct machine *machine);
/* Returns false if there are too many. */
bool machine_break_at(struct machine *machine, uint64_t address);
void machine_clear_breakpoints(struct machine *machine);
/* Writes a line for each instruction and exception, or none with NULL. */
void machine_trace(struct machine *machine, FILE *trace);

uint64_t machine_pc(const struct machine *machine);
/* The registers that hold capabilities are numbered from 0; NULL is the name after the last. */
const char *machine_register_name(const struct machine *machine, unsigned number);
struct capability machine_register(const struct machine *machine, unsigned number);
/* By one of those names, which must exist. */
struct capability machine_register_named(const struct machine *machine, const char *name);
/* These two return false for addresses outside RAM. */
bool machine_read(const struct machine *machine, uint64_t address, void *bytes, size_t size);
bool machine_read_capability(const struct machine *machine, uint64_t address,
                             struct capability *capability);
struct capability_view machine_view(const struct machine *machine, struct capability capability);

#endif
