/* RV64IMAC with Zicsr and CHERI ISAv9, in machine and user mode. */
#ifndef MACHINE_RISCV_RISCV_H
#define MACHINE_RISCV_RISCV_H

#include "tools/lib/machine/core.h"

enum riscv_register {
    PCC = REGISTER_PCC,
    DDC,
    UTIDC,
    MTIDC,
    MTCC,
    MTDC,
    MSCRATCHC,
    MEPCC,
};

enum riscv_control {
    PRIVILEGE,
    MSTATUS,
    MIE,
    MCAUSE,
    MTVAL,
    MCOUNTEREN,
    COLOR_TABLE,
    COLOR_THRESHOLD,
    NO_CONTROL, /* Takes the writes to registers that have no effect here. */
};

enum {
    USER_MODE = 0,
    MACHINE_MODE = 3,
    TIMER_INTERRUPT = 7,
};

/* As stored. CGetPerm shows the software bits from SHOWN_SOFTWARE_BIT on. */
enum riscv_permission {
    PERMIT_GLOBAL = 1 << 0,
    PERMIT_EXECUTE = 1 << 1,
    PERMIT_LOAD = 1 << 2,
    PERMIT_STORE = 1 << 3,
    PERMIT_LOAD_CAPABILITY = 1 << 4,
    PERMIT_STORE_CAPABILITY = 1 << 5,
    PERMIT_STORE_LOCAL = 1 << 6,
    PERMIT_SEAL = 1 << 7,
    PERMIT_INVOKE = 1 << 8,
    PERMIT_UNSEAL = 1 << 9,
    PERMIT_SYSTEM_REGISTERS = 1 << 10,
    PERMIT_COLOR = 1 << 13,
};
#define HARDWARE_PERMISSION_BITS 12
#define SHOWN_SOFTWARE_BIT 15

enum riscv_cause {
    CAUSE_FETCH_ACCESS = 1,
    CAUSE_ILLEGAL = 2,
    CAUSE_BREAKPOINT = 3,
    CAUSE_LOAD_ALIGNMENT = 4,
    CAUSE_LOAD_ACCESS = 5,
    CAUSE_STORE_ALIGNMENT = 6,
    CAUSE_STORE_ACCESS = 7,
    CAUSE_SYSTEM_CALL = 8, /* Plus the privilege. */
    CAUSE_CAPABILITY = 28,
};

enum riscv_violation {
    VIOLATES_BOUNDS = 1,
    VIOLATES_TAG = 2,
    VIOLATES_SEAL = 3,
    VIOLATES_TYPE = 4,
    VIOLATES_COLOR = 12,
    VIOLATES_EXECUTE = 17,
    VIOLATES_LOAD = 18,
    VIOLATES_STORE = 19,
    VIOLATES_LOAD_CAPABILITY = 20,
    VIOLATES_STORE_CAPABILITY = 21,
    VIOLATES_STORE_LOCAL = 22,
    VIOLATES_SYSTEM_REGISTERS = 24,
    VIOLATES_INVOKE = 25,
};

extern const struct instruction riscv_integer_instructions[], riscv_jump_instructions[],
    riscv_access_instructions[], riscv_capability_instructions[], riscv_system_instructions[];
extern const struct variant riscv_integer_variants[], riscv_jump_variants[],
    riscv_access_variants[];

_Noreturn void riscv_trap(struct machine *m, enum riscv_cause cause, uint64_t value);
/* `culprit` is the number of a register, which for PCC and DDC is also their number in mtval. */
_Noreturn void riscv_violation(struct machine *m, enum riscv_violation violation, unsigned culprit,
                               uint64_t address);
bool riscv_interrupt(struct machine *m);
void riscv_authorize_slowly(struct machine *m, unsigned authority, uint64_t address, unsigned size,
                            uint64_t permissions);
bool riscv_is_retracted(const struct machine *m, struct capability capability);
/* Returns 0, which is illegal, if it stands for no instruction. */
uint32_t riscv_expand(uint16_t half, bool is_capability_mode);

/* Traps unless the register allows `size` bytes at `address` to be used with `permissions`. */
static inline void riscv_authorize(struct machine *m, unsigned authority, uint64_t address,
                                   unsigned size, uint64_t permissions)
{
    if (!known_to_allow(&m->bounds, m->registers[authority], address, size, permissions))
        riscv_authorize_slowly(m, authority, address, size, permissions);
}

static inline unsigned rd(uint32_t word)
{
    return field(word, 7, 5);
}

static inline unsigned rs1(uint32_t word)
{
    return field(word, 15, 5);
}

static inline unsigned rs2(uint32_t word)
{
    return field(word, 20, 5);
}

static inline unsigned funct3(uint32_t word)
{
    return field(word, 12, 3);
}

static inline uint64_t immediate(uint32_t word)
{
    return signed_field(word, 20, 12);
}

static inline uint64_t get_x(const struct machine *m, unsigned number)
{
    return m->registers[number].address;
}

static inline void set_c(struct machine *m, unsigned number, struct capability value)
{
    if (number)
        copy_capability(&m->registers[number], value);
}

static inline void set_x(struct machine *m, unsigned number, uint64_t value)
{
    set_c(m, number, integer(value));
}

static inline unsigned mode_position(const struct machine *m)
{
    return type_position(m->format) + m->format->type_bits;
}

static inline bool in_capability_mode(const struct machine *m)
{
    return bit(m->registers[PCC].metadata, mode_position(m));
}

static inline bool has_colors(const struct machine *m)
{
    return m->format == &colored_format;
}

/* The reserved types are negative. */
static inline uint64_t object_type(const struct machine *m, struct capability capability)
{
    uint64_t stored = type_of(m->format, capability);
    return stored <= LAST_RESERVED_TYPE ? ~stored : ~stored & ones(m->format->type_bits);
}

static inline bool is_free_type(const struct machine *m, uint64_t type)
{
    return type < ones(m->format->type_bits) - LAST_RESERVED_TYPE;
}

static inline bool is_color(const struct machine *m, uint64_t type)
{
    return type < m->controls[COLOR_THRESHOLD] && is_free_type(m, type);
}

static inline bool is_seal(const struct machine *m, uint64_t type)
{
    return type >= m->controls[COLOR_THRESHOLD] && is_free_type(m, type);
}

/* Neither sealed nor colored. */
static inline bool is_plain(const struct machine *m, struct capability capability)
{
    return type_of(m->format, capability) == TYPE_UNSEALED;
}

static inline bool is_sealed(const struct machine *m, struct capability capability)
{
    return !is_plain(m, capability) && !is_color(m, object_type(m, capability));
}

static inline struct capability entered(const struct machine *m, struct capability code)
{
    return type_of(m->format, code) == TYPE_SENTRY ? with_type(m->format, code, TYPE_UNSEALED)
                                                   : code;
}

#endif
