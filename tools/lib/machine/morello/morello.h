/* Armv8.2-A's integer and scalar floating-point instructions, and Morello's, at EL1 and EL0. */
#ifndef MACHINE_MORELLO_MORELLO_H
#define MACHINE_MORELLO_MORELLO_H

#include "tools/lib/machine/core.h"

/* A copy that the compiler can see into. */
static const struct capability_format visible_format = MORELLO_FORMAT;
#define FORMAT (&visible_format)

enum morello_register {
    DATA_REGISTER = 29, /* Takes the data of a sealed pair. */
    LINK_REGISTER,
    ZERO_REGISTER, /* Or the stack pointer, as the instruction says. */
    PCC,
    /* Each of these banks is for EL0, EL1 and Restricted mode. */
    SP_EL0,
    SP_EL1,
    RSP_EL0,
    DDC_EL0,
    DDC_EL1,
    RDDC_EL0,
    TPIDR_EL0,
    TPIDR_EL1,
    RTPIDR_EL0,
    TPIDRRO_EL0,
    CID_EL0,
    ELR_EL1,
    VBAR_EL1,
};

enum morello_control {
    PSTATE,
    SPSR,
    ESR,
    FAR,
    SCTLR,
    CPACR,
    CCTLR_EL0,
    CCTLR_EL1,
    FPCR,
    FPSR,
    TIMER_ACCESS,
    TIMER_CONTROL,
    GIC_DISTRIBUTOR_CONTROL,
    GIC_GROUPS,
    GIC_ENABLED_LINES,
    GIC_PRIORITY_MASK,
    GIC_GROUP_ENABLE,
    GIC_IS_ACTIVE,
    NO_CONTROL, /* Stays zero. */
};

/* Positions of bits. PSTATE is laid out as SPSR is. */
enum {
    STATE_OWN_STACK = 0,
    STATE_EL1 = 2,
    STATE_MASKS = 6,
    STATE_INTERRUPT_MASK = 7,
    STATE_ILLEGAL = 20,
    STATE_C64 = 26,
    STATE_FLAGS = 28,

    SCTLR_CHECKS_ALIGNMENT = 1,
    SCTLR_CHECKS_EL1_STACK = 3,
    SCTLR_CHECKS_EL0_STACK = 4,
    SCTLR_EL0_MAY_MASK = 9,

    CCTLR_DDC_IS_BASE = 2,
    CCTLR_PCC_IS_BASE = 3,
    CCTLR_ADRDP_USES_C28 = 4,
    CCTLR_HANDLERS_ARE_C64 = 5,
    CCTLR_COUNTER_IS_FREE = 6,
    CCTLR_SEALS_LINKS = 7,
};

enum {
    FLAG_V = 1,
    FLAG_C = 2,
    FLAG_Z = 4,
    FLAG_N = 8
};

enum morello_permission {
    PERMIT_GLOBAL = 1 << 0,
    PERMIT_EXECUTIVE = 1 << 1,
    PERMIT_MUTABLE_LOAD = 1 << 6,
    PERMIT_BRANCH_PAIR = 1 << 8,
    PERMIT_SYSTEM = 1 << 9,
    PERMIT_UNSEAL = 1 << 10,
    PERMIT_SEAL = 1 << 11,
    PERMIT_STORE_LOCAL = 1 << 12,
    PERMIT_STORE_CAPABILITY = 1 << 13,
    PERMIT_LOAD_CAPABILITY = 1 << 14,
    PERMIT_EXECUTE = 1 << 15,
    PERMIT_STORE = 1 << 16,
    PERMIT_LOAD = 1 << 17,
};

enum {
    TYPE_LOAD_PAIR_BRANCH = 2,
    TYPE_LOAD_BRANCH = 3,
};

enum morello_class {
    CLASS_UNDEFINED = 0x00,
    CLASS_VECTORS_OFF = 0x07,
    CLASS_ILLEGAL_STATE = 0x0e,
    CLASS_SYSTEM_CALL = 0x15,
    CLASS_SYSTEM_REGISTER = 0x18,
    CLASS_FETCH_ABORT = 0x20, /* Plus 1 at EL1. */
    CLASS_PC_ALIGNMENT = 0x22,
    CLASS_DATA_ABORT = 0x24, /* Plus 1 at EL1. */
    CLASS_STACK_ALIGNMENT = 0x26,
    CLASS_CAPABILITIES_OFF = 0x29,
    CLASS_CAPABILITY_REGISTER = 0x2a,
    CLASS_BREAKPOINT = 0x3c,
};

enum morello_abort {
    ABORT_EXTERNAL = 0x10,
    ABORT_ALIGNMENT = 0x21,
    ABORT_TAG = 0x28,
    ABORT_SEAL,
    ABORT_BOUNDS,
    ABORT_PERMISSION,
};

extern const struct instruction morello_integer_instructions[], morello_branch_instructions[],
    morello_access_instructions[], morello_atomic_instructions[], morello_capability_instructions[],
    morello_system_instructions[], morello_floating_instructions[], morello_vector_instructions[];
extern const struct variant morello_integer_variants[], morello_branch_variants[],
    morello_access_variants[];

_Noreturn void morello_trap(struct machine *m, enum morello_class class, uint64_t detail);
/* `permissions` tell a fetch, a load and a store apart. */
_Noreturn void morello_abort(struct machine *m, enum morello_abort status, uint64_t address,
                             uint64_t permissions);
bool morello_interrupt(struct machine *m);
void morello_require_capabilities(struct machine *m);
void morello_require_vectors(struct machine *m);
bool morello_has_capabilities(const struct machine *m);
bool morello_has_vectors(const struct machine *m);
bool morello_timer_is_routed(const struct machine *m);
void morello_undefined(struct machine *m, uint32_t word);

/* Returns the sum, and sets the flags. */
uint64_t morello_add_with_flags(struct machine *m, uint64_t a, uint64_t b, bool carry,
                                unsigned width);

static inline unsigned rd(uint32_t word)
{
    return field(word, 0, 5);
}

static inline unsigned rn(uint32_t word)
{
    return field(word, 5, 5);
}

static inline unsigned ra(uint32_t word)
{
    return field(word, 10, 5);
}

static inline unsigned rm(uint32_t word)
{
    return field(word, 16, 5);
}

static inline bool at_el1(const struct machine *m)
{
    return bit(m->controls[PSTATE], STATE_EL1);
}

static inline bool in_c64(const struct machine *m)
{
    return bit(m->controls[PSTATE], STATE_C64);
}

static inline void set_state(struct machine *m, unsigned low, unsigned width, uint64_t value)
{
    m->controls[PSTATE] = with_field(m->controls[PSTATE], low, width, value);
}

static inline void set_flags(struct machine *m, unsigned flags)
{
    set_state(m, STATE_FLAGS, 4, flags);
}

static inline bool is_restricted(const struct machine *m)
{
    return !permits(FORMAT, m->registers[PCC], PERMIT_EXECUTIVE);
}

static inline bool has_system_permission(const struct machine *m)
{
    return permits(FORMAT, m->registers[PCC], PERMIT_SYSTEM);
}

static inline bool cctlr(const struct machine *m, unsigned position)
{
    return bit(m->controls[CCTLR_EL0 + at_el1(m)], position);
}

/* The register in use, of the bank that starts at SP_EL0 or DDC_EL0. */
static inline unsigned banked(const struct machine *m, unsigned first)
{
    return first + (is_restricted(m) ? 2 : bit(m->controls[PSTATE], STATE_OWN_STACK));
}

static inline unsigned or_sp(const struct machine *m, unsigned number)
{
    return number == ZERO_REGISTER ? banked(m, SP_EL0) : number;
}

static inline uint64_t get_x(const struct machine *m, unsigned number)
{
    return m->registers[number].address;
}

static inline void set_c(struct machine *m, unsigned number, struct capability value)
{
    if (number != ZERO_REGISTER)
        copy_capability(&m->registers[number], value);
}

static inline void set_x(struct machine *m, unsigned number, uint64_t value)
{
    set_c(m, number, integer(value));
}

/* Register m of an instruction, extended as bits 13 to 15 say. */
static inline uint64_t morello_extended(const struct machine *m, uint32_t word)
{
    unsigned unused = 64 - (8 << field(word, 13, 2));
    uint64_t raised = get_x(m, rm(word)) << unused;
    return bit(word, 15) ? (uint64_t)((int64_t)raised >> unused) : raised >> unused;
}

static inline bool morello_condition_holds(const struct machine *m, unsigned condition)
{
    /* A bit for each of the 16 values of the flags. */
    enum {
        V = 0xaaaa,
        C = 0xcccc,
        Z = 0xf0f0,
        N = 0xff00
    };
    static const int holds[] = {
        Z,           ~Z, C, ~C, N, ~N, V, ~V, C & ~Z, ~C | Z, ~(N ^ V), N ^ V, ~((N ^ V) | Z),
        (N ^ V) | Z, ~0, ~0};
    return bit(holds[condition], field(m->controls[PSTATE], STATE_FLAGS, 4));
}

static inline bool is_sealed(struct capability capability)
{
    return type_of(FORMAT, capability) != TYPE_UNSEALED;
}

static inline struct capability changeable(struct capability capability)
{
    return tagged_only_if(!is_sealed(capability), capability);
}

/* What integer addresses are relative to: the base of PCC or DDC, if CCTLR says so. */
static inline uint64_t origin(const struct machine *m, unsigned control,
                              struct capability capability)
{
    return cctlr(m, control) ? bounds_of(FORMAT, capability).base : 0;
}

/* As moved_by, which leaves a sealed capability its tag. */
static inline struct capability advanced(struct machine *m, struct capability capability,
                                         uint64_t distance)
{
    if (!known_to_reach(&m->bounds, capability, capability.address + distance))
        return cached_moved_by(&m->bounds, FORMAT, capability, distance);
    capability.address += distance;
    return capability;
}

static inline struct capability with_offset(struct capability capability, uint64_t offset)
{
    return moved_by(FORMAT, capability,
                    bounds_of(FORMAT, capability).base + offset - capability.address);
}

static inline struct capability pointing_at(struct machine *m, unsigned control,
                                            struct capability capability, uint64_t pointer)
{
    return cctlr(m, control) ? with_offset(capability, pointer)
                             : cached_with_address(&m->bounds, FORMAT, capability, pointer);
}

/* A branch checks nothing. The fetch at its target does. */
static inline void branch_to(struct machine *m, struct capability target)
{
    set_pcc(m, changeable(target));
    if (target.address % 4)
        end_stretch(m);
    m->next_pc = target.address;
}

#endif
