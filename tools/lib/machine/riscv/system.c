/* Traps, control registers and special capability registers. */
#include "tools/lib/machine/riscv/riscv.h"

#define STATUS_ENABLED 3
#define STATUS_WAS_ENABLED 7
#define STATUS_PREVIOUS_MODE 11
#define STATUS_BITS (1 << STATUS_ENABLED | 1 << STATUS_WAS_ENABLED | 3 << STATUS_PREVIOUS_MODE)
#define IS_INTERRUPT (UINT64_C(1) << 63)
#define VECTORED 1

static const char *const cause_names[] = {
    [CAUSE_FETCH_ACCESS] = "fetch outside memory",
    [CAUSE_ILLEGAL] = "illegal instruction",
    [CAUSE_BREAKPOINT] = "breakpoint",
    [CAUSE_LOAD_ALIGNMENT] = "misaligned load",
    [CAUSE_LOAD_ACCESS] = "load outside memory",
    [CAUSE_STORE_ALIGNMENT] = "misaligned store",
    [CAUSE_STORE_ACCESS] = "store outside memory",
    [CAUSE_SYSTEM_CALL + MACHINE_MODE] = NULL,
};

static void enter_handler(struct machine *m, uint64_t cause, uint64_t value)
{
    uint64_t status = m->controls[MSTATUS];
    status = with_field(status, STATUS_WAS_ENABLED, 1, bit(status, STATUS_ENABLED));
    status = with_field(status, STATUS_PREVIOUS_MODE, 2, m->controls[PRIVILEGE]);
    m->controls[MSTATUS] = with_field(status, STATUS_ENABLED, 1, 0);
    m->controls[PRIVILEGE] = MACHINE_MODE;
    m->controls[MCAUSE] = cause;
    m->controls[MTVAL] = value;
    m->registers[MEPCC] = m->registers[PCC];
    uint64_t vector = get_x(m, MTCC);
    bool is_spread = vector % 4 == VECTORED && (cause & IS_INTERRUPT);
    vector = vector - vector % 4 + (is_spread ? 4 * cause : 0);
    m->registers[PCC] = with_address(m->format, m->registers[MTCC], vector);
    m->reserved_bytes = 0;
}

void riscv_trap(struct machine *m, enum riscv_cause cause, uint64_t value)
{
    struct machine_fault fault = {cause_names[cause], get_x(m, PCC),
                                  cause == CAUSE_ILLEGAL ? 0 : value, cause};
    enter_handler(m, cause, value);
    machine_abandon(m, fault);
}

void riscv_violation(struct machine *m, enum riscv_violation violation, unsigned culprit,
                     uint64_t address)
{
    const char *name = violation == VIOLATES_BOUNDS  ? "bounds violation"
                       : violation == VIOLATES_TAG   ? "tag violation"
                       : violation == VIOLATES_COLOR ? "color violation"
                       : violation <= VIOLATES_TYPE  ? "seal violation"
                                                     : "permission violation";
    struct machine_fault fault = {name, get_x(m, PCC), address, CAUSE_CAPABILITY};
    enter_handler(m, CAUSE_CAPABILITY, culprit << 5 | violation);
    machine_abandon(m, fault);
}

bool riscv_interrupt(struct machine *m)
{
    if (!bit(m->controls[MIE], TIMER_INTERRUPT) ||
        (m->controls[PRIVILEGE] == MACHINE_MODE && !bit(m->controls[MSTATUS], STATUS_ENABLED)))
        return false;
    enter_handler(m, IS_INTERRUPT | TIMER_INTERRUPT, 0);
    return true;
}

static void require_machine_mode(struct machine *m, uint32_t word)
{
    if (m->controls[PRIVILEGE] != MACHINE_MODE)
        riscv_trap(m, CAUSE_ILLEGAL, word);
}

static void require_system_permission(struct machine *m)
{
    if (!permits(m->format, m->registers[PCC], PERMIT_SYSTEM_REGISTERS))
        riscv_violation(m, VIOLATES_SYSTEM_REGISTERS, PCC, 0);
}

static void return_from_trap(struct machine *m, uint32_t word)
{
    require_machine_mode(m, word);
    require_system_permission(m);
    uint64_t status = m->controls[MSTATUS];
    bool to_user = field(status, STATUS_PREVIOUS_MODE, 2) != MACHINE_MODE;
    m->controls[PRIVILEGE] = to_user ? USER_MODE : MACHINE_MODE;
    m->controls[MSTATUS] =
        bit(status, STATUS_WAS_ENABLED) << STATUS_ENABLED | 1 << STATUS_WAS_ENABLED;
    m->registers[PCC] = entered(m, m->registers[MEPCC]);
    m->next_pc = get_x(m, PCC);
    m->reserved_bytes = 0;
}

static void system_call(struct machine *m, uint32_t word)
{
    riscv_trap(m, bit(word, 20) ? CAUSE_BREAKPOINT : CAUSE_SYSTEM_CALL + m->controls[PRIVILEGE], 0);
}

static void await_interrupt(struct machine *m, uint32_t word)
{
    require_machine_mode(m, word);
    timer_await(m, bit(m->controls[MIE], TIMER_INTERRUPT));
}

static void fence(struct machine *m, uint32_t word)
{
    (void)m, (void)word;
}

enum csr_trait {
    HOLDS_CAPABILITY = 1,
    /* It widens an integer register, so integer mode reads only the address, as on QEMU. */
    IS_WIDENED = 2,
    WRITE_NEEDS_PERMISSION = 4,
    NEEDS_COLORS = 8,
    IS_COUNTER = 16,
    IS_PENDING_BITS = 32,
};

#define NOT_SPECIAL 32

static const struct csr {
    unsigned number, special_number, index, traits;
    uint64_t writable_bits, constant_bits;
} csrs[] = {
    {0xcff, 0, PCC, HOLDS_CAPABILITY, 0, 0},
    {0x416, 1, DDC, HOLDS_CAPABILITY, 0, 0},
    {0x480, 3, UTIDC, HOLDS_CAPABILITY | IS_WIDENED | WRITE_NEEDS_PERMISSION, 0, 0},
    {0x780, 27, MTIDC, HOLDS_CAPABILITY | IS_WIDENED | WRITE_NEEDS_PERMISSION, 0, 0},
    {0x305, 28, MTCC, HOLDS_CAPABILITY | IS_WIDENED, 0, 0},
    {0xbff, 29, MTDC, HOLDS_CAPABILITY, 0, 0},
    {0x340, 30, MSCRATCHC, HOLDS_CAPABILITY | IS_WIDENED, 0, 0},
    {0x341, 31, MEPCC, HOLDS_CAPABILITY | IS_WIDENED, 0, 0},
    {0x012, NOT_SPECIAL, COLOR_TABLE, NEEDS_COLORS | WRITE_NEEDS_PERMISSION, UINT64_MAX, 0},
    {0x013, NOT_SPECIAL, COLOR_THRESHOLD, NEEDS_COLORS | WRITE_NEEDS_PERMISSION, UINT64_MAX, 0},
    {0x180, NOT_SPECIAL, NO_CONTROL, 0, 0, 0}, /* satp */
    {0x300, NOT_SPECIAL, MSTATUS, 0, STATUS_BITS, 0xa00000000},
    {0x301, NOT_SPECIAL, NO_CONTROL, 0, 0, 0x8000000000901105}, /* misa: RV64IMACUX */
    {0x302, NOT_SPECIAL, NO_CONTROL, 0, 0, 0},                  /* medeleg */
    {0x303, NOT_SPECIAL, NO_CONTROL, 0, 0, 0},                  /* mideleg */
    {0x304, NOT_SPECIAL, MIE, 0, 1 << TIMER_INTERRUPT, 0},
    {0x306, NOT_SPECIAL, MCOUNTEREN, 0, 7, 0},
    {0x342, NOT_SPECIAL, MCAUSE, 0, UINT64_MAX, 0},
    {0x343, NOT_SPECIAL, MTVAL, 0, UINT64_MAX, 0},
    {0x344, NOT_SPECIAL, NO_CONTROL, IS_PENDING_BITS, 0, 0}, /* mip */
    {0x3a0, NOT_SPECIAL, NO_CONTROL, 0, 0, 0},               /* pmpcfg0 */
    {0x3b0, NOT_SPECIAL, NO_CONTROL, 0, 0, 0},               /* pmpaddr0 */
    {0xb00, NOT_SPECIAL, NO_CONTROL, IS_COUNTER, 0, 0},      /* mcycle */
    {0xb02, NOT_SPECIAL, NO_CONTROL, IS_COUNTER, 0, 0},      /* minstret */
    {0xbc0, NOT_SPECIAL, NO_CONTROL, 0, 0, 0xc0000001}, /* mccsr: clears tags, does not relocate */
    {0xc00, NOT_SPECIAL, NO_CONTROL, IS_COUNTER, 0, 0}, /* cycle */
    {0xc01, NOT_SPECIAL, NO_CONTROL, IS_COUNTER, 0, 0}, /* time */
    {0xc02, NOT_SPECIAL, NO_CONTROL, IS_COUNTER, 0, 0}, /* instret */
    {0xf14, NOT_SPECIAL, NO_CONTROL, 0, 0, 0},          /* mhartid */
    {0},
};

/* A register's number says which mode may use it, and whether it is read-only. */
static void check_csr(struct machine *m, uint32_t word, const struct csr *csr, bool writes)
{
    unsigned mode = field(csr->number, 8, 2);
    bool is_hidden_counter = (csr->traits & IS_COUNTER) && m->controls[PRIVILEGE] == USER_MODE &&
                             !bit(m->controls[MCOUNTEREN], csr->number % 4);
    if (!csr->number || mode > m->controls[PRIVILEGE] || is_hidden_counter ||
        (writes && field(csr->number, 10, 2) == 3) ||
        ((csr->traits & NEEDS_COLORS) && !has_colors(m)))
        riscv_trap(m, CAUSE_ILLEGAL, word);
    if (csr->traits & WRITE_NEEDS_PERMISSION ? writes : mode != USER_MODE)
        require_system_permission(m);
}

static struct capability read_csr(const struct machine *m, const struct csr *csr)
{
    if (csr->traits & HOLDS_CAPABILITY)
        return (csr->traits & IS_WIDENED) && !in_capability_mode(m) ? integer(get_x(m, csr->index))
                                                                    : m->registers[csr->index];
    if (csr->traits & IS_COUNTER)
        return integer(csr->number % 4 == 1 ? machine_time(m) : m->instructions);
    if (csr->traits & IS_PENDING_BITS)
        return integer(timer_has_expired(m) << TIMER_INTERRUPT);
    return integer(m->controls[csr->index] | csr->constant_bits);
}

static struct capability readdressed(const struct machine *m, struct capability capability,
                                     uint64_t address)
{
    return tagged_only_if(!is_sealed(m, capability), with_address(m->format, capability, address));
}

static void write_special(struct machine *m, unsigned index, struct capability value)
{
    if (index == MEPCC && bit(value.address, 0))
        value = readdressed(m, value, value.address - 1);
    if (index == MTCC)
        value = readdressed(m, value,
                            bit(value.address, 1) ? with_field(value.address, 0, 2, get_x(m, MTCC))
                                                  : value.address);
    m->registers[index] = value;
}

static void use_csr(struct machine *m, uint32_t word)
{
    const struct csr *csr = csrs;
    while (csr->number && csr->number != field(word, 20, 12))
        csr++;
    unsigned operation = field(word, 12, 2);
    bool is_immediate = bit(word, 14), replaces = operation == 1, writes = replaces || rs1(word);
    check_csr(m, word, csr, writes);
    struct capability old = read_csr(m, csr);
    struct capability source = is_immediate ? integer(rs1(word)) : m->registers[rs1(word)];
    uint64_t value = replaces         ? source.address
                     : operation == 2 ? old.address | source.address
                                      : old.address & ~source.address;
    if (writes && !(csr->traits & HOLDS_CAPABILITY))
        m->controls[csr->index] = value & csr->writable_bits;
    else if (writes)
        write_special(m, csr->index,
                      replaces && !is_immediate && in_capability_mode(m)
                          ? source
                          : readdressed(m, m->registers[csr->index], value));
    set_c(m, rd(word), old);
}

static void use_special_register(struct machine *m, uint32_t word)
{
    const struct csr *csr = csrs;
    while (csr->number && csr->special_number != rs2(word))
        csr++;
    check_csr(m, word, csr, rs1(word));
    struct capability old = read_csr(m, csr);
    if (rs1(word))
        write_special(m, csr->index, m->registers[rs1(word)]);
    set_c(m, rd(word), old);
}

const struct instruction riscv_system_instructions[] = {
    {"....... ..... ..... 00. ..... 0001111", "fence", fence},
    {"0000000 00000 00000 000 00000 1110011", "ecall", system_call},
    {"0000000 00001 00000 000 00000 1110011", "ebreak", system_call},
    {"0011000 00010 00000 000 00000 1110011", "mret", return_from_trap},
    {"0001000 00101 00000 000 00000 1110011", "wfi", await_interrupt},
    {"....... ..... ..... .01 ..... 1110011", "csrrw", use_csr},
    {"....... ..... ..... .1. ..... 1110011", "csrrs/csrrc", use_csr},
    {"0000001 ..... ..... 000 ..... 1011011", "cspecialrw", use_special_register},
    {0},
};
