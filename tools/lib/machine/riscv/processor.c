/* Reset, fetch, and the RISC-V board. */
#include "tools/lib/machine/riscv/riscv.h"
#include "tools/lib/machine/stretch.h"

#define UART_LINE_STATUS 5
#define UART_IS_IDLE 0x60

static const char *const register_names[] = {
    "cnull", "cra",   "csp",   "cgp",  "ctp",  "ct0",       "ct1",   "ct2", "cs0", "cs1", "ca0",
    "ca1",   "ca2",   "ca3",   "ca4",  "ca5",  "ca6",       "ca7",   "cs2", "cs3", "cs4", "cs5",
    "cs6",   "cs7",   "cs8",   "cs9",  "cs10", "cs11",      "ct3",   "ct4", "ct5", "ct6", "pcc",
    "ddc",   "utidc", "mtidc", "mtcc", "mtdc", "mscratchc", "mepcc", NULL};

static const struct instruction_group groups[] = {
    {riscv_integer_instructions, riscv_integer_variants, false},
    {riscv_jump_instructions, riscv_jump_variants, false},
    {riscv_access_instructions, riscv_access_variants, false},
    {riscv_capability_instructions, NULL, false},
    {riscv_system_instructions, NULL, true},
    {0},
};

static struct decoder decoder;

static uint64_t read_uart(struct machine *m, uint64_t offset)
{
    (void)m;
    return offset == UART_LINE_STATUS ? UART_IS_IDLE : 0;
}

static void write_exit(struct machine *m, uint64_t offset, unsigned size, uint64_t value)
{
    (void)size;
    if (offset == 0 && field(value, 0, 16) == RISCV_EXIT_WITH_STATUS)
        machine_exit(m, (int)field(value, 16, 16));
    if (offset == 0 && field(value, 0, 16) == RISCV_EXIT_PASS)
        machine_exit(m, 0);
}

static uint64_t read_deadline(struct machine *m, uint64_t offset)
{
    return m->deadline >> 8 * offset;
}

static void write_deadline(struct machine *m, uint64_t offset, unsigned size, uint64_t value)
{
    timer_set(m, with_field(m->deadline, 8 * offset, 8 * size, value));
}

static uint64_t read_time(struct machine *m, uint64_t offset)
{
    return machine_time(m) >> 8 * offset;
}

static const struct device devices[] = {
    {RISCV_UART, 8, read_uart, uart_write},
    {RISCV_EXIT, 0x1000, NULL, write_exit},
    {RISCV_TIMER_DEADLINE, 8, read_deadline, write_deadline},
    {RISCV_TIMER_NOW, 8, read_time, NULL},
    {0},
};

static void reset(struct machine *m)
{
    decoder.groups = groups;
    m->registers[DDC] = m->registers[MTCC] = m->registers[MEPCC] = root_capability(m->format);
    m->controls[PRIVILEGE] = MACHINE_MODE;
}

static uint32_t fetch_half(struct machine *m, uint64_t address)
{
    uint64_t half;
    riscv_authorize(m, PCC, address, 2, PERMIT_EXECUTE);
    if (!memory_read_integer(&m->memory, address, 2, &half))
        riscv_trap(m, CAUSE_FETCH_ACCESS, address);
    return half;
}

static bool is_compressed(uint64_t word)
{
    return field(word, 0, 2) != 3;
}

static uint32_t fetch(struct machine *m, uint64_t pc)
{
    uint32_t word = fetch_half(m, pc);
    return is_compressed(word) ? word : word | fetch_half(m, pc + 2) << 16;
}

static void step(struct machine *m)
{
    uint64_t pc = get_x(m, PCC);
    uint32_t fetched = fetch(m, pc), word = fetched;
    m->next_pc = pc + 4;
    if (is_compressed(fetched)) {
        fetched = (uint16_t)fetched;
        word = riscv_expand(fetched, in_capability_mode(m));
        m->next_pc = pc + 2;
    }
    const struct instruction *instruction = decode_traced(m, &decoder, word);
    if (!instruction)
        riscv_trap(m, CAUSE_ILLEGAL, fetched);
    instruction->execute(m, word);
    m->registers[PCC].address = m->next_pc;
}

static struct prepared prepare(struct machine *m, uint32_t fetched)
{
    uint32_t word = is_compressed(fetched) ? riscv_expand(fetched, in_capability_mode(m)) : fetched;
    return (struct prepared){fetched, word, executor_in_stretch(decode_word(&decoder, word))};
}

static bool run_stretch(struct machine *m, uint64_t end)
{
    static struct prepared by_mode[2][1 << PREPARED_BITS];
    run_prepared(m, end, by_mode[in_capability_mode(m)], true, prepare);
    return true;
}

static void describe(const struct machine *m, struct capability capability,
                     struct capability_view *view)
{
    view->loads_mutable = true;
    view->is_sealed = is_sealed(m, capability);
    view->is_retracted = riscv_is_retracted(m, capability);
}

#define RISCV_PROCESSOR(format)                                                                    \
    {                                                                                              \
        format, RISCV_RAM, RISCV_IMAGE, devices, register_names, COMMON_PERMISSIONS, reset,        \
            riscv_interrupt, step, run_stretch, describe                                           \
    }

const struct processor riscv_processor = RISCV_PROCESSOR(&riscv_format);
const struct processor colored_processor = RISCV_PROCESSOR(&colored_format);
