/* Reset, fetch, and the Morello board. */
#include "tools/lib/machine/morello/checks.h"
#include "tools/lib/machine/stretch.h"

#define SCTLR_AT_RESET 0x00c50838
#define UART_FLAGS 0x18
#define UART_IS_IDLE 0x90
#define GIC_LINE_FRAME 0x10000
#define GIC_GROUP_OFFSET (GIC_LINE_FRAME + 0x80)
#define GIC_ENABLE_OFFSET (GIC_LINE_FRAME + 0x100)
#define GIC_DISABLE_OFFSET (GIC_LINE_FRAME + 0x180)

static const char *const register_names[] = {
    "c0",           "c1",      "c2",       "c3",        "c4",         "c5",         "c6",
    "c7",           "c8",      "c9",       "c10",       "c11",        "c12",        "c13",
    "c14",          "c15",     "c16",      "c17",       "c18",        "c19",        "c20",
    "c21",          "c22",     "c23",      "c24",       "c25",        "c26",        "c27",
    "c28",          "c29",     "c30",      "czr",       "pcc",        "csp_el0",    "csp_el1",
    "rcsp_el0",     "ddc_el0", "ddc_el1",  "rddc_el0",  "ctpidr_el0", "ctpidr_el1", "rctpidr_el0",
    "ctpidrro_el0", "cid_el0", "celr_el1", "cvbar_el1", NULL};

static const struct instruction_group groups[] = {
    {morello_integer_instructions, morello_integer_variants, false},
    {morello_branch_instructions, morello_branch_variants, false},
    {morello_atomic_instructions, NULL, false},
    {morello_access_instructions, morello_access_variants, false},
    {morello_capability_instructions, NULL, false},
    {morello_system_instructions, NULL, true},
    {morello_floating_instructions, NULL, false},
    {morello_vector_instructions, NULL, false},
    {0},
};

static struct decoder decoder;

static uint64_t read_uart(struct machine *m, uint64_t offset)
{
    (void)m;
    return offset == UART_FLAGS ? UART_IS_IDLE : 0;
}

static void write_distributor(struct machine *m, uint64_t offset, unsigned size, uint64_t value)
{
    (void)size;
    if (offset == 0)
        m->controls[GIC_DISTRIBUTOR_CONTROL] = value;
}

static void write_redistributor(struct machine *m, uint64_t offset, unsigned size, uint64_t value)
{
    (void)size;
    if (offset == GIC_GROUP_OFFSET)
        m->controls[GIC_GROUPS] = value;
    if (offset == GIC_ENABLE_OFFSET)
        m->controls[GIC_ENABLED_LINES] |= value;
    if (offset == GIC_DISABLE_OFFSET)
        m->controls[GIC_ENABLED_LINES] &= ~value;
}

static const struct device devices[] = {
    {MORELLO_UART, 0x1000, read_uart, uart_write},
    {MORELLO_GIC_DISTRIBUTOR, 0x10000, NULL, write_distributor},
    {MORELLO_GIC_REDISTRIBUTOR, 2 * GIC_LINE_FRAME, NULL, write_redistributor},
    {0},
};

static void reset(struct machine *m)
{
    decoder.groups = groups;
    m->registers[DDC_EL0] = m->registers[DDC_EL1] = m->registers[RDDC_EL0] =
        root_capability(FORMAT);
    m->controls[PSTATE] =
        FLAG_Z << STATE_FLAGS | 15 << STATE_MASKS | 1 << STATE_EL1 | 1 << STATE_OWN_STACK;
    m->controls[SCTLR] = SCTLR_AT_RESET;
}

static uint32_t fetch(struct machine *m, uint64_t pc)
{
    uint64_t word;
    if (pc % 4)
        morello_trap(m, CLASS_PC_ALIGNMENT, 0);
    if (bit(m->controls[PSTATE], STATE_ILLEGAL))
        morello_trap(m, CLASS_ILLEGAL_STATE, 0);
    morello_authorize(m, (struct place){m->registers[PCC], pc}, 4, PERMIT_EXECUTE);
    if (!memory_read_integer(&m->memory, pc, 4, &word))
        morello_abort(m, ABORT_EXTERNAL, pc, PERMIT_EXECUTE);
    return word;
}

static bool is_capability_instruction(uint32_t word)
{
    return field(word, 25, 4) == 1;
}

static bool is_vector_arithmetic(uint32_t word)
{
    return field(word, 25, 3) == 7;
}

static void step(struct machine *m)
{
    uint64_t pc = get_x(m, PCC);
    uint32_t word = fetch(m, pc);
    const struct instruction *instruction = decode_traced(m, &decoder, word);
    if (!instruction)
        morello_trap(m, CLASS_UNDEFINED, 0);
    if (is_capability_instruction(word))
        morello_require_capabilities(m);
    if (is_vector_arithmetic(word))
        morello_require_vectors(m);
    m->next_pc = pc + 4;
    instruction->execute(m, word);
    m->registers[PCC].address = m->next_pc;
}

static struct prepared prepare(struct machine *m, uint32_t word)
{
    bool traps = (is_capability_instruction(word) && !morello_has_capabilities(m)) ||
                 (is_vector_arithmetic(word) && !morello_has_vectors(m));
    return (struct prepared){word, word,
                             traps ? step_alone : executor_in_stretch(decode_word(&decoder, word))};
}

static bool run_stretch(struct machine *m, uint64_t end)
{
    static struct prepared by_mode[2][2][1 << PREPARED_BITS];
    if (get_x(m, PCC) % 4 || bit(m->controls[PSTATE], STATE_ILLEGAL))
        return false;
    run_prepared(m, end, by_mode[morello_has_capabilities(m)][morello_has_vectors(m)], false,
                 prepare);
    return true;
}

static void describe(const struct machine *m, struct capability capability,
                     struct capability_view *view)
{
    (void)m;
    view->loads_mutable = permits(FORMAT, capability, PERMIT_MUTABLE_LOAD);
    view->is_sealed = is_sealed(capability);
}

const struct processor morello_processor = {
    FORMAT, MORELLO_RAM,       MORELLO_IMAGE, devices,     register_names, COMMON_PERMISSIONS,
    reset,  morello_interrupt, step,          run_stretch, describe};
