#include "tools/lib/analysis/x86_64/effects.h"

#include "base/text.h"

static register_set bit_of(ZydisRegister name)
{
    static const ZydisRegister order[] = {
        [1] = ZYDIS_REGISTER_R11, ZYDIS_REGISTER_RCX, ZYDIS_REGISTER_RSI, ZYDIS_REGISTER_RDI,
        ZYDIS_REGISTER_R8,        ZYDIS_REGISTER_R9,  ZYDIS_REGISTER_R10, [9] = ZYDIS_REGISTER_RBX,
        ZYDIS_REGISTER_R12,       ZYDIS_REGISTER_R13, ZYDIS_REGISTER_R14, ZYDIS_REGISTER_R15,
        ZYDIS_REGISTER_RBP};
    static register_set bits[ZYDIS_REGISTER_MAX_VALUE + 1];
    if (bits[ZYDIS_REGISTER_RBP])
        return bits[name];
    for (int part = 0; part <= ZYDIS_REGISTER_MAX_VALUE; part++) {
        ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
        for (size_t i = 0; whole && i < sizeof order / sizeof *order; i++)
            bits[part] |= order[i] == whole ? 1U << i : 0;
        if (whole >= ZYDIS_REGISTER_ZMM2 && whole <= ZYDIS_REGISTER_ZMM31)
            bits[part] = 1UL << (SET_VECTOR_SHIFT + whole - ZYDIS_REGISTER_ZMM0);
        if (part >= ZYDIS_REGISTER_K0 && part <= ZYDIS_REGISTER_K7)
            bits[part] = 1UL << (SET_MASK_SHIFT + part - ZYDIS_REGISTER_K0);
    }
    return bits[name];
}

enum kind {
    KIND_UNSORTED,
    KIND_OTHER, /* It may merge its result into a register whose value does not matter. */
    KIND_MOVE,
    KIND_ARITHMETIC,
    KIND_SAVES_VECTORS,
    KIND_LOADS_VECTORS,
};

static bool starts_with_any(const char *name, const char *const *starts)
{
    while (*starts && !text_after(name, *starts))
        starts++;
    return *starts;
}

static enum kind kind_named(const char *name)
{
    static const char *const moves[] = {"movap", "movup", "movdq", NULL};
    static const char *const arithmetic[] = {"add",  "sub",   "mul",   "div",      "min", "max",
                                             "comi", "ucomi", "fmadd", "fmsub",    "fnm", "padd",
                                             "psub", "pmul",  "cvtts", "cvtsd2si", NULL};
    static const char *const saves[] = {"fxsave", "xsave", NULL};
    static const char *const loads[] = {"fxrstor", "xrstor", "zeroall", NULL};
    name += *name == 'v';
    return starts_with_any(name, moves)        ? KIND_MOVE
           : starts_with_any(name, arithmetic) ? KIND_ARITHMETIC
           : starts_with_any(name, saves)      ? KIND_SAVES_VECTORS
           : starts_with_any(name, loads)      ? KIND_LOADS_VECTORS
                                               : KIND_OTHER;
}

static enum kind kind_of(ZydisMnemonic mnemonic)
{
    static uint8_t kinds[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {[ZYDIS_MNEMONIC_MOV] = KIND_MOVE,
                                                          [ZYDIS_MNEMONIC_XCHG] = KIND_MOVE,
                                                          [ZYDIS_MNEMONIC_PUSH] = KIND_MOVE,
                                                          [ZYDIS_MNEMONIC_POP] = KIND_MOVE};
    if (!kinds[mnemonic])
        kinds[mnemonic] = kind_named(ZydisMnemonicGetString(mnemonic));
    return kinds[mnemonic];
}

/* Such as `xor %ecx, %ecx` and `or $-1, %ecx`. */
static bool ignores_sources(const struct instruction *instruction)
{
    const struct form_operand *last = operands_of(instruction) + instruction->form->visible_count;
    if (instruction->form->visible_count < 2 || last[-2].type != ZYDIS_OPERAND_TYPE_REGISTER)
        return false;
    if (last[-1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return is(instruction, ZYDIS_MNEMONIC_OR)
                   ? immediate_of(instruction) == -1
                   : is(instruction, ZYDIS_MNEMONIC_AND) && immediate_of(instruction) == 0;
    if (last[-1].type != ZYDIS_OPERAND_TYPE_REGISTER || last[-1].reg.value != last[-2].reg.value)
        return false;
    static const char *const cancelling[] = {"xor",  "pxor", "sbb",   "psub",
                                             "pcmp", "kxor", "kxnor", NULL};
    const char *name = ZydisMnemonicGetString(instruction->form->mnemonic);
    return is(instruction, ZYDIS_MNEMONIC_SUB) ||
           starts_with_any(name + (*name == 'v'), cancelling);
}

static bool switches_stack(const struct instruction *instruction)
{
    const struct form_operand *operands = operands_of(instruction);
    if (is(instruction, ZYDIS_MNEMONIC_XCHG) && whole_register(operands + 1) == ZYDIS_REGISTER_RSP)
        return true;
    if (operands->type != ZYDIS_OPERAND_TYPE_REGISTER ||
        operands->reg.value != ZYDIS_REGISTER_RSP ||
        operands->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
        return false;
    if (is(instruction, ZYDIS_MNEMONIC_LEA))
        return operands[1].mem.base != ZYDIS_REGISTER_RSP &&
               operands[1].mem.base != ZYDIS_REGISTER_RBP;
    return kind_of(instruction->form->mnemonic) == KIND_MOVE &&
           whole_register(operands + 1) != ZYDIS_REGISTER_RBP;
}

static void note_register(struct effects *effects, const struct instruction *instruction,
                          const struct form_operand *operand, bool reads)
{
    register_set bit = bit_of(operand->reg.value);
    /* There it stands for no mask. */
    if (operand->reg.value == ZYDIS_REGISTER_K0 && instruction->form->is_evex &&
        operand == operands_of(instruction) + 1)
        return;
    enum kind kind = kind_of(instruction->form->mnemonic);
    bool is_vector = bit & SET_ANY_VECTOR & ~SET_MASKS;
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        effects->writes |= bit;
    if (operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE)
        effects->reads |= bit;
    if (!reads || !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ))
        return;
    effects->reads |= bit;
    bool is_merged = is_vector && (operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE);
    if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN || is_merged ||
        instruction->form->category == ZYDIS_CATEGORY_CMOV)
        return;
    bool is_scalar_store = is_vector && instruction->form->category == ZYDIS_CATEGORY_DATAXFER &&
                           instruction->form->visible_count == 2 &&
                           operand != operands_of(instruction) &&
                           !(bit_of(whole_register(operands_of(instruction))) & SET_ANY_VECTOR);
    if (kind == KIND_MOVE && operand->size >= 64)
        effects->copies |= bit;
    else if (!is_vector || kind == KIND_ARITHMETIC || is_scalar_store)
        effects->computes |= bit;
}

static struct effects work_out(const struct instruction *instruction)
{
    struct effects effects = {.is_push = is(instruction, ZYDIS_MNEMONIC_PUSH)};
    const struct form_operand *operands = operands_of(instruction);
    /* Valgrind's requests are marked by rotations of rdi and an exchange of rbx with itself. */
    if (is_padding(instruction) ||
        (is(instruction, ZYDIS_MNEMONIC_XCHG) && operands[0].size == 64 &&
         whole_register(operands) == whole_register(operands + 1)))
        return effects;
    bool reads = !ignores_sources(instruction);
    for (const struct form_operand *operand = operands;
         operand != operands + instruction->form->operand_count; operand++) {
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            note_register(&effects, instruction, operand, reads);
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
            continue;
        register_set address = bit_of(operand->mem.base) | bit_of(operand->mem.index);
        effects.reads |= address;
        effects.computes |= address;
    }
    enum kind kind = kind_of(instruction->form->mnemonic);
    bool is_to_stack =
        operands->type == ZYDIS_OPERAND_TYPE_MEMORY &&
        (operands->mem.base == ZYDIS_REGISTER_RSP || operands->mem.base == ZYDIS_REGISTER_RBP);
    effects.may_set_top =
        effects.is_push || (is_to_stack && operands->mem.base == ZYDIS_REGISTER_RSP &&
                            (operands->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE));
    effects.switches_stack = switches_stack(instruction);
    if (effects.is_push || is_to_stack)
        effects.stacks = effects.copies;
    if (kind == KIND_MOVE && instruction->form->operand_count && operands->size >= 64 &&
        (is(instruction, ZYDIS_MNEMONIC_POP) || operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY))
        effects.loads = effects.writes;
    if (is(instruction, ZYDIS_MNEMONIC_ROL))
        effects.computes = 0;
    if (is(instruction, ZYDIS_MNEMONIC_LEAVE))
        effects.loads = SET_RBP;
    if (kind == KIND_SAVES_VECTORS)
        effects.reads |= SET_ANY_VECTOR;
    if (kind == KIND_LOADS_VECTORS)
        effects.writes |= is(instruction, ZYDIS_MNEMONIC_VZEROALL) ? SET_VECTORS : SET_ANY_VECTOR;
    /* The kernel reads them, and may hand all the others to a new thread. */
    if (is(instruction, ZYDIS_MNEMONIC_SYSCALL))
        effects.reads |= SET_SCRATCH & ~effects.writes;
    return effects;
}

struct effects effects_work_out(const struct instruction *instruction)
{
    struct form *form = instruction->form;
    bool may_ignore_source =
        (is(instruction, ZYDIS_MNEMONIC_OR) || is(instruction, ZYDIS_MNEMONIC_AND)) &&
        form->immediate.size && form->operands->type == ZYDIS_OPERAND_TYPE_REGISTER;
    struct effects found = work_out(instruction);
    if (may_ignore_source || ((found.reads | found.writes) & SET_EACH_AVX512))
        return found;
    form->effects = (struct stored_effects){found.reads,   found.writes,      found.computes,
                                            found.copies,  found.stacks,      found.loads,
                                            found.is_push, found.may_set_top, found.switches_stack};
    form->has_effects = true;
    form->is_straight = form->flow == FLOW_NEXT && !form->is_opaque && !found.switches_stack;
    return found;
}

bool sets_top(const struct instruction *instruction)
{
    struct effects effects = effects_of(instruction);
    return effects.may_set_top && (effects.is_push || !displacement_of(instruction));
}
