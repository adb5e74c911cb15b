/* Every exception is taken to EL1. */
#include "tools/lib/machine/morello/morello.h"

#define VECTOR_TABLE_BYTES 0x800
#define VECTORS_OF_EL1 0x200
#define VECTORS_OF_EL0 0x400
#define VECTOR_OF_INTERRUPTS 0x80
#define SYNDROME_CLASS 26
#define SYNDROME_WIDE_INSTRUCTION (1 << 25)
#define SYNDROME_WRITE (1 << 6)
#define SYNDROME_UNCONDITIONAL 0x1e00000
#define CPACR_CAPABILITIES 18
#define CPACR_VECTORS 20

static const char *const class_names[] = {
    [CLASS_UNDEFINED] = "illegal instruction",
    [CLASS_VECTORS_OFF] = "floating-point instruction while CPACR_EL1 forbids them",
    [CLASS_ILLEGAL_STATE] = "illegal exception return",
    [CLASS_SYSTEM_REGISTER] = "system register not allowed",
    [CLASS_PC_ALIGNMENT] = "misaligned fetch",
    [CLASS_STACK_ALIGNMENT] = "misaligned stack pointer",
    [CLASS_CAPABILITIES_OFF] = "capability instruction while CPACR_EL1 forbids them",
    [CLASS_CAPABILITY_REGISTER] = "system register not allowed",
    [CLASS_BREAKPOINT] = "breakpoint",
};

static const char *const abort_names[] = {
    [ABORT_EXTERNAL] = "access outside memory",
    [ABORT_ALIGNMENT] = "misaligned access",
    [ABORT_TAG] = "tag violation",
    [ABORT_SEAL] = "seal violation",
    [ABORT_BOUNDS] = "bounds violation",
    [ABORT_PERMISSION] = "permission violation",
};

static bool is_enabled(const struct machine *m, unsigned position)
{
    uint64_t levels = field(m->controls[CPACR], position, 2);
    return levels == 3 || (levels == 1 && at_el1(m));
}

bool morello_has_vectors(const struct machine *m)
{
    return is_enabled(m, CPACR_VECTORS);
}

void morello_require_vectors(struct machine *m)
{
    if (!morello_has_vectors(m))
        morello_trap(m, CLASS_VECTORS_OFF, SYNDROME_UNCONDITIONAL);
}

bool morello_has_capabilities(const struct machine *m)
{
    return is_enabled(m, CPACR_CAPABILITIES);
}

void morello_require_capabilities(struct machine *m)
{
    if (!morello_has_capabilities(m))
        morello_trap(m, CLASS_CAPABILITIES_OFF, 0);
}

static void enter_handler(struct machine *m, uint64_t vector, uint64_t resume)
{
    vector += !at_el1(m) ? VECTORS_OF_EL0 : banked(m, SP_EL0) == SP_EL1 ? VECTORS_OF_EL1 : 0;
    vector += get_x(m, VBAR_EL1) & -VECTOR_TABLE_BYTES;
    m->controls[SPSR] = m->controls[PSTATE];
    set_state(m, 0, STATE_FLAGS, 15 << STATE_MASKS | 1 << STATE_EL1 | 1 << STATE_OWN_STACK);
    bool is_whole = morello_has_capabilities(m);
    m->registers[ELR_EL1] =
        is_whole ? with_address(FORMAT, m->registers[PCC], resume) : integer(resume);
    set_state(m, STATE_C64, 1, is_whole && cctlr(m, CCTLR_HANDLERS_ARE_C64));
    branch_to(m, with_address(FORMAT, m->registers[is_whole ? VBAR_EL1 : PCC], vector));
}

static _Noreturn void take_exception(struct machine *m, const char *cause, uint64_t class,
                                     uint64_t detail, uint64_t address)
{
    m->controls[ESR] = class << SYNDROME_CLASS | SYNDROME_WIDE_INSTRUCTION | detail;
    struct machine_fault fault = {cause, get_x(m, PCC), address, m->controls[ESR]};
    enter_handler(m, 0, class == CLASS_SYSTEM_CALL ? m->next_pc : fault.pc);
    machine_abandon(m, fault);
}

void morello_trap(struct machine *m, enum morello_class class, uint64_t detail)
{
    if (class == CLASS_PC_ALIGNMENT)
        m->controls[FAR] = get_x(m, PCC);
    take_exception(m, class_names[class], class, detail, 0);
}

void morello_abort(struct machine *m, enum morello_abort status, uint64_t address,
                   uint64_t permissions)
{
    m->controls[FAR] = address;
    take_exception(m, abort_names[status],
                   (permissions & PERMIT_EXECUTE ? CLASS_FETCH_ABORT : CLASS_DATA_ABORT) +
                       at_el1(m),
                   status | (permissions & PERMIT_STORE ? SYNDROME_WRITE : 0), address);
}

void morello_undefined(struct machine *m, uint32_t word)
{
    (void)word;
    morello_trap(m, CLASS_UNDEFINED, 0);
}

/* The timer is the only source, at the highest priority. It must be in group 1. */
bool morello_timer_is_routed(const struct machine *m)
{
    const uint64_t *controls = m->controls;
    return controls[TIMER_CONTROL] == 1 && bit(controls[GIC_DISTRIBUTOR_CONTROL], 1) &&
           bit(controls[GIC_GROUPS] & controls[GIC_ENABLED_LINES], MORELLO_TIMER_INTERRUPT) &&
           controls[GIC_GROUP_ENABLE] && controls[GIC_PRIORITY_MASK] && !controls[GIC_IS_ACTIVE];
}

bool morello_interrupt(struct machine *m)
{
    if (bit(m->controls[PSTATE], STATE_INTERRUPT_MASK) || !morello_timer_is_routed(m))
        return false;
    enter_handler(m, VECTOR_OF_INTERRUPTS, get_x(m, PCC));
    return true;
}
