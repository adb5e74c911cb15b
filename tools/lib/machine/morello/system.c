/* System registers and the instructions that raise or leave exceptions. */
#include "tools/lib/machine/morello/morello.h"

#define SEMIHOSTING_CALL 0xf000
#define TIMER_HERTZ 62500000
#define TIMER_HAS_EXPIRED 4
#define NO_INTERRUPT 1023
#define MASK_BITS (15 << STATE_MASKS)
#define STATE_BITS                                                                                 \
    (UINT64_C(15) << STATE_FLAGS | 1 << STATE_C64 | 1 << STATE_ILLEGAL | MASK_BITS |               \
     1 << STATE_EL1 | 1 << STATE_OWN_STACK)

/* As bits 5 to 18 of an instruction hold it. */
#define NUMBER(op1, crn, crm, op2) ((op1) << 11 | (crn) << 7 | (crm) << 3 | (op2))

enum trait {
    HOLDS_CAPABILITY = 1 << 0,
    EL0_READS = 1 << 1,
    EL0_WRITES = 1 << 2,
    FOR_EL0 = EL0_READS | EL0_WRITES,
    READ_ONLY = 1 << 3,
    NEEDS_SYSTEM = 1 << 4,
    NEEDS_EXECUTIVE = 1 << 5,
    NEEDS_OWN_STACK = 1 << 6, /* It would be the register in use otherwise. */
    IS_MORELLOS = 1 << 7,
    ONLY_WHOLE = 1 << 8,
    GIVES_WAY_TO_RTPIDR = 1 << 9,
    NEEDS_VECTORS = 1 << 10,
};

/* Registers that are more than some bits of a control. */
enum behaviour {
    PLAIN,
    CURRENT_DDC,
    MASKS,
    COUNTER,
    DEADLINE,
    TIME_LEFT,
    TIMER,
    ACKNOWLEDGE,
    END_OF_INTERRUPT
};

static const struct system_register {
    uint16_t number, index;
    unsigned traits;
    /* The bits of the control that the register shows. With NO_CONTROL, the register's value. */
    uint64_t bits;
    enum behaviour behaviour;
} system_registers[] = {
    /* clang-format off */
    {NUMBER(0, 4, 1, 0), SP_EL0, HOLDS_CAPABILITY | NEEDS_EXECUTIVE | NEEDS_OWN_STACK, 0, PLAIN},
    {NUMBER(7, 4, 1, 3), RSP_EL0, HOLDS_CAPABILITY | FOR_EL0 | NEEDS_EXECUTIVE | IS_MORELLOS, 0, PLAIN},
    {NUMBER(3, 4, 1, 1), DDC_EL0, HOLDS_CAPABILITY | FOR_EL0 | ONLY_WHOLE, 0, CURRENT_DDC},
    {NUMBER(0, 4, 1, 1), DDC_EL0, HOLDS_CAPABILITY | NEEDS_EXECUTIVE | NEEDS_OWN_STACK | ONLY_WHOLE, 0, PLAIN},
    {NUMBER(3, 4, 3, 1), RDDC_EL0, HOLDS_CAPABILITY | FOR_EL0 | NEEDS_EXECUTIVE | ONLY_WHOLE, 0, PLAIN},
    {NUMBER(3, 13, 0, 2), TPIDR_EL0, HOLDS_CAPABILITY | FOR_EL0 | GIVES_WAY_TO_RTPIDR, 0, PLAIN},
    {NUMBER(0, 13, 0, 4), TPIDR_EL1, HOLDS_CAPABILITY | GIVES_WAY_TO_RTPIDR, 0, PLAIN},
    {NUMBER(3, 13, 0, 4), RTPIDR_EL0, HOLDS_CAPABILITY | FOR_EL0 | NEEDS_EXECUTIVE | IS_MORELLOS, 0, PLAIN},
    {NUMBER(3, 13, 0, 3), TPIDRRO_EL0, HOLDS_CAPABILITY | EL0_READS, 0, PLAIN},
    {NUMBER(3, 13, 0, 7), CID_EL0, HOLDS_CAPABILITY | FOR_EL0 | ONLY_WHOLE, 0, PLAIN},
    {NUMBER(0, 4, 0, 1), ELR_EL1, HOLDS_CAPABILITY, 0, PLAIN},
    {NUMBER(0, 12, 0, 0), VBAR_EL1, HOLDS_CAPABILITY | NEEDS_SYSTEM, 0, PLAIN},
    {NUMBER(3, 4, 2, 0), PSTATE, FOR_EL0, UINT64_C(15) << STATE_FLAGS, PLAIN},   /* NZCV */
    {NUMBER(3, 4, 2, 1), PSTATE, FOR_EL0, MASK_BITS, MASKS},                     /* DAIF */
    {NUMBER(0, 4, 2, 0), PSTATE, NEEDS_EXECUTIVE, 1 << STATE_OWN_STACK, PLAIN},  /* SPSel */
    {NUMBER(0, 4, 2, 2), PSTATE, READ_ONLY, 1 << STATE_EL1, PLAIN},              /* CurrentEL */
    {NUMBER(0, 4, 0, 0), SPSR, 0, UINT32_MAX, PLAIN},
    {NUMBER(0, 5, 2, 0), ESR, NEEDS_SYSTEM, UINT32_MAX, PLAIN},
    {NUMBER(0, 6, 0, 0), FAR, NEEDS_SYSTEM, UINT64_MAX, PLAIN},
    {NUMBER(0, 1, 0, 0), SCTLR, NEEDS_SYSTEM, UINT32_MAX - 1, PLAIN},            /* No MMU. */
    {NUMBER(0, 1, 0, 2), CPACR, NEEDS_SYSTEM, UINT32_MAX, PLAIN},
    {NUMBER(0, 1, 2, 2), CCTLR_EL1, NEEDS_SYSTEM | IS_MORELLOS, 0xff, PLAIN},
    {NUMBER(3, 1, 2, 2), CCTLR_EL0, FOR_EL0 | NEEDS_SYSTEM | IS_MORELLOS, 0xdc, PLAIN},
    {NUMBER(3, 4, 4, 0), FPCR, FOR_EL0 | NEEDS_VECTORS, 0x07c00000, PLAIN},
    {NUMBER(3, 4, 4, 1), FPSR, FOR_EL0 | NEEDS_VECTORS, 0xf800009f, PLAIN},
    {NUMBER(0, 0, 0, 5), NO_CONTROL, READ_ONLY | NEEDS_SYSTEM, 1U << 31, PLAIN}, /* MPIDR_EL1 */
    {NUMBER(0, 14, 1, 0), TIMER_ACCESS, NEEDS_SYSTEM, 0x3ff, PLAIN},             /* CNTKCTL_EL1 */
    {NUMBER(3, 14, 0, 0), NO_CONTROL, EL0_READS | READ_ONLY, TIMER_HERTZ, COUNTER},
    {NUMBER(3, 14, 0, 2), NO_CONTROL, EL0_READS | READ_ONLY, 0, COUNTER},
    {NUMBER(3, 14, 3, 0), NO_CONTROL, FOR_EL0 | NEEDS_SYSTEM, 0, TIME_LEFT},
    {NUMBER(3, 14, 3, 1), TIMER_CONTROL, FOR_EL0 | NEEDS_SYSTEM, 3, TIMER},
    {NUMBER(3, 14, 3, 2), NO_CONTROL, FOR_EL0 | NEEDS_SYSTEM, 0, DEADLINE},
    {NUMBER(0, 4, 6, 0), GIC_PRIORITY_MASK, NEEDS_SYSTEM, 0xff, PLAIN},
    {NUMBER(0, 12, 12, 0), NO_CONTROL, READ_ONLY | NEEDS_SYSTEM, 0, ACKNOWLEDGE},
    {NUMBER(0, 12, 12, 1), NO_CONTROL, NEEDS_SYSTEM, 0, END_OF_INTERRUPT},
    {NUMBER(0, 12, 12, 5), NO_CONTROL, NEEDS_SYSTEM, 7, PLAIN},                  /* ICC_SRE_EL1 */
    {NUMBER(0, 12, 12, 7), GIC_GROUP_ENABLE, NEEDS_SYSTEM, 1, PLAIN},
    {0},
    /* clang-format on */
};

static bool is_whole(uint32_t word)
{
    return bit(word, 25);
}

static bool is_read(uint32_t word)
{
    return bit(word, is_whole(word) ? 20 : 21);
}

static _Noreturn void refuse_access(struct machine *m, uint32_t word)
{
    uint64_t op0 = is_whole(word) ? 3 : field(word, 19, 2);
    morello_trap(m, is_whole(word) ? CLASS_CAPABILITY_REGISTER : CLASS_SYSTEM_REGISTER,
                 op0 << 20 | field(word, 5, 3) << 17 | field(word, 16, 3) << 14 |
                     field(word, 12, 4) << 10 | rd(word) << 5 | field(word, 8, 4) << 1 |
                     is_read(word));
}

/* What EL1 has to switch on before EL0 may use it. */
static bool is_open_to_el0(const struct machine *m, enum behaviour behaviour)
{
    if (behaviour == MASKS)
        return bit(m->controls[SCTLR], SCTLR_EL0_MAY_MASK);
    if (behaviour == COUNTER)
        return bit(m->controls[TIMER_ACCESS], 1) &&
               (has_system_permission(m) || cctlr(m, CCTLR_COUNTER_IS_FREE));
    return behaviour < DEADLINE || bit(m->controls[TIMER_ACCESS], 8);
}

static const struct system_register *find_register(struct machine *m, uint32_t word)
{
    const struct system_register *r = system_registers;
    while (r->number && r->number != field(word, 5, 14))
        r++;
    unsigned needed = (is_whole(word) ? HOLDS_CAPABILITY : 0) | (at_el1(m)       ? 0
                                                                 : is_read(word) ? EL0_READS
                                                                                 : EL0_WRITES);
    unsigned barred = (is_whole(word) ? 0 : ONLY_WHOLE) | (is_read(word) ? 0 : READ_ONLY) |
                      (is_restricted(m) ? NEEDS_EXECUTIVE : 0) |
                      (bit(m->controls[PSTATE], STATE_OWN_STACK) ? 0 : NEEDS_OWN_STACK);
    if (!r->number || (needed & ~r->traits) || (barred & r->traits))
        morello_trap(m, CLASS_UNDEFINED, 0);
    if (((r->traits & NEEDS_SYSTEM) && !has_system_permission(m)) ||
        (!at_el1(m) && !is_open_to_el0(m, r->behaviour)))
        refuse_access(m, word);
    if (r->traits & IS_MORELLOS)
        morello_require_capabilities(m);
    if (r->traits & NEEDS_VECTORS)
        morello_require_vectors(m);
    return r;
}

static uint64_t read_control(struct machine *m, const struct system_register *r)
{
    switch (r->behaviour) {
    case COUNTER:
        return r->bits ? r->bits : machine_time(m);
    case DEADLINE:
        return m->deadline;
    case TIME_LEFT:
        return (uint32_t)(m->deadline - machine_time(m));
    case TIMER:
        return m->controls[r->index] |
               (bit(m->controls[r->index], 0) && timer_has_expired(m) ? TIMER_HAS_EXPIRED : 0);
    case ACKNOWLEDGE:
        if (!timer_has_expired(m) || !morello_timer_is_routed(m))
            return NO_INTERRUPT;
        m->controls[GIC_IS_ACTIVE] = true;
        return MORELLO_TIMER_INTERRUPT;
    default:
        return r->index == NO_CONTROL ? r->bits : m->controls[r->index] & r->bits;
    }
}

static void write_control(struct machine *m, const struct system_register *r, uint64_t value)
{
    if (r->behaviour == DEADLINE)
        timer_set(m, value);
    else if (r->behaviour == TIME_LEFT)
        timer_set(m, machine_time(m) + sign_extend(value, 32));
    else if (r->behaviour == END_OF_INTERRUPT)
        m->controls[GIC_IS_ACTIVE] &= value != MORELLO_TIMER_INTERRUPT;
    else if (r->index != NO_CONTROL)
        m->controls[r->index] = (m->controls[r->index] & ~r->bits) | (value & r->bits);
}

static void move_system_register(struct machine *m, uint32_t word)
{
    const struct system_register *r = find_register(m, word);
    if (!(r->traits & HOLDS_CAPABILITY)) {
        if (is_read(word))
            set_x(m, rd(word), read_control(m, r));
        else
            write_control(m, r, get_x(m, rd(word)));
        return;
    }
    unsigned index = r->behaviour == CURRENT_DDC ? banked(m, DDC_EL0) : r->index;
    if ((r->traits & GIVES_WAY_TO_RTPIDR) && is_restricted(m) &&
        index == TPIDR_EL0 + (unsigned)at_el1(m))
        index = RTPIDR_EL0;
    struct capability value = m->registers[is_read(word) ? index : rd(word)];
    set_c(m, is_read(word) ? rd(word) : index, is_whole(word) ? value : integer(value.address));
}

static void change_masks(struct machine *m, uint32_t word)
{
    if (!at_el1(m) && !is_open_to_el0(m, MASKS))
        refuse_access(m, word);
    uint64_t masks = field(m->controls[PSTATE], STATE_MASKS, 4), named = field(word, 8, 4);
    set_state(m, STATE_MASKS, 4, bit(word, 5) ? masks & ~named : masks | named);
}

/* The machine has no caches, so a cache operation only checks its privilege. */
static void require_el1(struct machine *m, uint32_t word)
{
    if (!at_el1(m))
        morello_undefined(m, word);
}

static void select_stack(struct machine *m, uint32_t word)
{
    require_el1(m, word);
    if (!is_restricted(m))
        set_state(m, STATE_OWN_STACK, 1, bit(word, 8));
}

static void return_from_exception(struct machine *m, uint32_t word)
{
    require_el1(m, word);
    struct capability target = m->registers[ELR_EL1];
    if (!morello_has_capabilities(m))
        target = with_address(FORMAT, m->registers[PCC], target.address);
    uint64_t state = m->controls[SPSR], mode = field(state, 0, 5);
    if (mode != 0 && mode != 4 && mode != 5)
        state = with_field(state, 0, 5, m->controls[PSTATE]) | 1 << STATE_ILLEGAL;
    m->controls[PSTATE] = state & STATE_BITS;
    m->reserved_bytes = 0;
    branch_to(
        m, tagged_only_if(has_system_permission(m) && bounds_of(FORMAT, target).is_valid, target));
}

static void raise_exception(struct machine *m, uint32_t word)
{
    morello_trap(m, bit(word, 21) ? CLASS_BREAKPOINT : CLASS_SYSTEM_CALL, field(word, 5, 16));
}

/* Of all the semihosting calls, only the one that exits is answered. */
static void call_host(struct machine *m, uint32_t word)
{
    uint64_t block[2] = {0};
    if (!at_el1(m) || field(word, 5, 16) != SEMIHOSTING_CALL ||
        (uint32_t)get_x(m, 0) != MORELLO_SEMIHOSTING_EXIT ||
        !memory_read(&m->memory, get_x(m, 1), block, sizeof block))
        morello_undefined(m, word);
    machine_exit(m, block[0] == MORELLO_SEMIHOSTING_EXIT_REASON ? (int)block[1] : 1);
}

static void await_interrupt(struct machine *m, uint32_t word)
{
    (void)word;
    timer_await(m, morello_timer_is_routed(m));
}

static void hint_or_barrier(struct machine *m, uint32_t word)
{
    bool is_clrex = bit(word, 12) && field(word, 5, 3) == 2;
    if (is_clrex)
        m->reserved_bytes = 0;
}

const struct instruction morello_system_instructions[] = {
    {"11010100 000 ..... ...... ..... 00001", "svc", raise_exception},
    {"11010100 001 ..... ...... ..... 00000", "brk", raise_exception},
    {"11010100 010 ..... ...... ..... 00000", "hlt", call_host},
    {"11010110 100 11111 000000 11111 00000", "eret", return_from_exception},
    {"11010101 00000 011 0010 0000 011 11111", "wfi", await_interrupt},
    {"11010101 00000 011 001. .... ... 11111", "hint/barrier", hint_or_barrier},
    {"11010101 00000 011 0100 .... 11. 11111", "msr daifset/daifclr", change_masks},
    {"11010101 00000 000 0100 .... 101 11111", "msr spsel", select_stack},
    {"11010101 00001 011 0111 0100 001 .....", "dc zva", morello_undefined},
    {"11010101 00001 0.. 0111 .... 00. .....", "ic/dc", require_el1},
    {"11010101 00.11 ... .... .... ... .....", "mrs/msr", move_system_register},
    {"11000010 100.1 ... .... .... ... .....", "mrs/msr c", move_system_register},
    {0},
};
