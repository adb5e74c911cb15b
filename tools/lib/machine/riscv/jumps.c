/* A jump checks its target first, so a fault names the jump and not the place it would reach. */
#include "tools/lib/machine/riscv/riscv.h"

#define SHORTEST_INSTRUCTION 2
#define INVOKED_DATA_REGISTER 31

static void jump_within(struct machine *m, uint64_t target, unsigned link, bool links_sentry)
{
    if (!is_in_stretch(m, target))
        riscv_authorize(m, PCC, target, SHORTEST_INSTRUCTION, PERMIT_EXECUTE);
    struct capability back = with_type(m->format, m->registers[PCC], TYPE_SENTRY);
    back.address = m->next_pc;
    set_c(m, link, links_sentry ? back : integer(m->next_pc));
    m->next_pc = target;
}

static void check_target(struct machine *m, unsigned number, uint64_t target)
{
    if (!cached_bounds_hold(&m->bounds, m->format, m->registers[number], target,
                            SHORTEST_INSTRUCTION))
        riscv_violation(m, VIOLATES_BOUNDS, number, target);
}

static void jump_to_capability(struct machine *m, uint32_t word, uint64_t offset)
{
    unsigned number = rs1(word);
    struct capability code = offset ? m->registers[number] : entered(m, m->registers[number]);
    uint64_t target = (code.address + offset) & ~UINT64_C(1);
    if (!code.tag)
        riscv_violation(m, VIOLATES_TAG, number, target);
    if (!is_plain(m, code))
        riscv_violation(m, VIOLATES_SEAL, number, target);
    if (!permits(m->format, code, PERMIT_EXECUTE))
        riscv_violation(m, VIOLATES_EXECUTE, number, target);
    check_target(m, number, target);
    jump_within(m, get_x(m, PCC), rd(word), true);
    set_pcc(m, code);
    m->next_pc = target;
}

static void jump(struct machine *m, uint32_t word)
{
    uint64_t offset = signed_field(word, 31, 1) << 20 | field(word, 12, 8) << 12 |
                      field(word, 20, 1) << 11 | field(word, 21, 10) << 1;
    jump_within(m, get_x(m, PCC) + offset, rd(word), in_capability_mode(m));
}

static void jump_to_integer(struct machine *m, uint32_t word, uint64_t offset)
{
    jump_within(m, (get_x(m, rs1(word)) + offset) & ~UINT64_C(1), rd(word), false);
}

static void jump_by_mode(struct machine *m, uint32_t word)
{
    (in_capability_mode(m) ? jump_to_capability : jump_to_integer)(m, word, immediate(word));
}

static void jump_explicitly(struct machine *m, uint32_t word)
{
    (bit(word, 23) ? jump_to_capability : jump_to_integer)(m, word, 0);
}

static void branch(struct machine *m, uint32_t word)
{
    uint64_t a = get_x(m, rs1(word)), b = get_x(m, rs2(word));
    bool holds = !bit(word, 14) ? a == b : bit(word, 13) ? a < b : (int64_t)a < (int64_t)b;
    uint64_t offset = signed_field(word, 31, 1) << 12 | field(word, 7, 1) << 11 |
                      field(word, 25, 6) << 5 | field(word, 8, 4) << 1;
    if (holds != bit(word, 12))
        jump_within(m, get_x(m, PCC) + offset, 0, false);
}

static void invoke(struct machine *m, uint32_t word)
{
    struct capability code = m->registers[rs1(word)], data = m->registers[rs2(word)];
    uint64_t target = code.address & ~UINT64_C(1);
    const struct {
        bool holds;
        enum riscv_violation violation;
        unsigned culprit;
    } rules[] = {
        {code.tag, VIOLATES_TAG, rs1(word)},
        {data.tag, VIOLATES_TAG, rs2(word)},
        {is_seal(m, object_type(m, code)), VIOLATES_SEAL, rs1(word)},
        {is_seal(m, object_type(m, data)), VIOLATES_SEAL, rs2(word)},
        {object_type(m, code) == object_type(m, data), VIOLATES_TYPE, rs1(word)},
        {permits(m->format, code, PERMIT_INVOKE), VIOLATES_INVOKE, rs1(word)},
        {permits(m->format, data, PERMIT_INVOKE), VIOLATES_INVOKE, rs2(word)},
        {permits(m->format, code, PERMIT_EXECUTE), VIOLATES_EXECUTE, rs1(word)},
        {!permits(m->format, data, PERMIT_EXECUTE), VIOLATES_EXECUTE, rs2(word)},
    };
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        if (!rules[i].holds)
            riscv_violation(m, rules[i].violation, rules[i].culprit, target);
    check_target(m, rs1(word), target);
    set_c(m, INVOKED_DATA_REGISTER, with_type(m->format, data, TYPE_UNSEALED));
    set_pcc(m, with_type(m->format, code, TYPE_UNSEALED));
    m->next_pc = target;
}

const struct instruction riscv_jump_instructions[] = {
    {"....... ..... ..... ... ..... 1101111", "jal", jump},
    {"....... ..... ..... 000 ..... 1100111", "jalr", jump_by_mode},
    {"....... ..... ..... 00. ..... 1100011", "beq/bne", branch},
    {"....... ..... ..... 1.. ..... 1100011", "blt/bge", branch},
    {"1111111 01100 ..... 000 ..... 1011011", "jalr.cap", jump_explicitly},
    {"1111111 10100 ..... 000 ..... 1011011", "jalr.pcc", jump_explicitly},
    {"1111110 ..... ..... 000 00001 1011011", "cinvoke", invoke},
    {0},
};

#define BY_CONDITION(X)                                                                            \
    BY_BITS_3(X, branch, branch, 0, 0, 12, 13, 14)                                                 \
    BY_BITS_0(X, jump, jump_without_link, 31 << 7, 0, )                                            \
    BY_BITS_0(X, jump, jump, 0, 0, )                                                               \
    BY_BITS_0(X, jump_by_mode, jump_by_mode, 0, 0, )
VARIANTS(riscv_jump_variants, BY_CONDITION);
