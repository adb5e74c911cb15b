#include "tools/lib/analysis/x86_64/syscalls.h"

#include <string.h>
#include <sys/syscall.h>

#define NOT_CONSTANT (-1)
#define REGISTER_COUNT 16

static bool is_hooked(int64_t number)
{
#define SAME_NUMBER(name) number == SYS_##name ||
    return HOOKED_SYSCALLS(SAME_NUMBER) false;
}

static int64_t *value_in(int64_t *constants, const ZydisDecodedOperand *operand)
{
    ZydisRegister name = whole_register(operand);
    bool is_general = name >= ZYDIS_REGISTER_RAX && name <= ZYDIS_REGISTER_R15;
    return is_general ? &constants[name - ZYDIS_REGISTER_RAX] : NULL;
}

/*
 * Follows constants in the order of the bytes, not of the control flow. A wrong guess is harmless,
 * since the runtime looks at the real number.
 */
static void track_constants(int64_t *constants, struct instruction *instruction)
{
    const ZydisDecodedOperand *operands = operands_of(instruction);
    int64_t *to = value_in(constants, &operands[0]), *from = value_in(constants, &operands[1]);
    if (instruction->flow == FLOW_CALL || is(instruction, ZYDIS_MNEMONIC_SYSCALL))
        constants[0] = NOT_CONSTANT;
    else if (!to || !(operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return;
    else if (is(instruction, ZYDIS_MNEMONIC_XOR) && to == from)
        *to = 0;
    else if (is(instruction, ZYDIS_MNEMONIC_MOV) && from)
        *to = *from;
    else if (is(instruction, ZYDIS_MNEMONIC_MOV) &&
             operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        *to = operands[1].imm.value.s;
    else
        *to = NOT_CONSTANT;
}

/*
 * Whether a call with an unknown number counts. In libc only syscall(2) does: the others are its
 * cancellation points, which must run at their own addresses, and make no hooked call.
 */
static bool takes_any_number(const struct survey *survey, const struct function *function)
{
    if (!function || !survey->is_libc)
        return function != NULL;
    list_each (symbol, &survey->object->dynamic_symbols)
        if (symbol->address == function->extent.start && strcmp(symbol->name, "syscall") == 0)
            return true;
    return false;
}

static void note_syscall(struct survey *survey, const struct function *function,
                         struct syscall_site site)
{
    site.is_optional =
        site.number == NOT_CONSTANT ? !takes_any_number(survey, function) : !is_hooked(site.number);
    /* Unwinders know a signal's frame by the bytes of the call that returns from it. */
    if (site.is_optional &&
        !(survey->hooks_every_syscall && function && site.number != SYS_rt_sigreturn))
        return;
    survey_mark(survey, site.address, MARK_SYSCALL);
    list_add(&survey->syscalls,
             {site.address, site.previous_instruction, site.number, site.is_optional});
}

void syscalls_scan(struct survey *survey, struct extent extent, const struct function *function)
{
    int64_t constants[REGISTER_COUNT];
    memset(constants, NOT_CONSTANT, sizeof constants);
    struct instruction instruction;
    /* libc's clone ends its unwind table just before the call, with the number already loaded. */
    const struct function *before = function ? NULL : survey_function_at(survey, extent.start - 1);
    uint32_t at = before ? before->extent.start : extent.start;
    for (uint32_t previous = NO_ADDRESS; at < extent.end;) {
        if (!decode(survey->object, at, &instruction)) {
            memset(constants, NOT_CONSTANT, sizeof constants);
            previous = NO_ADDRESS;
            at++;
            continue;
        }
        if (at >= extent.start && is(&instruction, ZYDIS_MNEMONIC_SYSCALL))
            note_syscall(survey, function,
                         (struct syscall_site){at, previous, constants[0], false});
        track_constants(constants, &instruction);
        if (!falls_through(&instruction))
            constants[0] = NOT_CONSTANT;
        previous = at;
        at = instruction.end;
    }
}
