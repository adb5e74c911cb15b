/*
 * A call that is missed loses a child or a signal's handler. But outside the unwind table the bytes
 * may be constants, which a patch would corrupt. So a call there counts only if the number of a
 * hooked one has just been loaded, or if control reaches it.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#include "tools/lib/analysis/x86_64/undescribed.h"

#define NOT_CONSTANT (-1)
#define REGISTER_COUNT 16
/* In instructions. */
#define LONGEST_RESTORER 5

struct search {
    struct survey *survey;
    bool *is_reached; /* For each byte; worked out when it is first needed. */
    /* What each register holds if the code ran in the order of its bytes. */
    int64_t guesses[REGISTER_COUNT];
    /* Every path to here has loaded the guessed number. */
    bool is_certain;
};

static bool is_hooked(int64_t number)
{
#define SAME_NUMBER(name) (int)number == SYS_##name ||
    return HOOKED_SYSCALLS(SAME_NUMBER) false;
}

static int64_t *guess_for(struct search *search, ZydisRegister name)
{
    bool is_general = name >= ZYDIS_REGISTER_RAX && name <= ZYDIS_REGISTER_R15;
    return is_general ? &search->guesses[name - ZYDIS_REGISTER_RAX] : NULL;
}

static void forget(struct search *search)
{
    memset(search->guesses, NOT_CONSTANT, sizeof search->guesses);
    search->is_certain = false;
}

/* These change no register but their first operand. */
static bool is_plain(const struct instruction *instruction)
{
    return is(instruction, ZYDIS_MNEMONIC_MOV) || is(instruction, ZYDIS_MNEMONIC_LEA) ||
           is(instruction, ZYDIS_MNEMONIC_XOR) || is(instruction, ZYDIS_MNEMONIC_MOVSXD) ||
           is_padding(instruction);
}

static void track(struct search *search, struct instruction *instruction)
{
    const struct form_operand *operands = operands_of(instruction);
    int64_t *to = guess_for(search, named_register(instruction, 0));
    int64_t *from = guess_for(search, named_register(instruction, 1));
    search->is_certain &= is_plain(instruction) && !instruction->form->is_opaque;
    if (instruction->flow == FLOW_CALL || is(instruction, ZYDIS_MNEMONIC_SYSCALL) ||
        !falls_through(instruction)) {
        search->guesses[0] = NOT_CONSTANT;
        return;
    }
    if (!to || !(operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return;
    bool is_move = is(instruction, ZYDIS_MNEMONIC_MOV);
    bool clears = is(instruction, ZYDIS_MNEMONIC_XOR) && to == from;
    bool loads = is_move && operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    *to = clears ? 0 : loads ? immediate_of(instruction) : is_move && from ? *from : NOT_CONSTANT;
    if (to == search->guesses)
        search->is_certain = (clears || loads) && operands[0].size >= 32;
}

/*
 * Whether a call counts although its number may be any. In libc only syscall(2) does: the others
 * are its cancellation points, which must run at their own addresses, and calls whose number the
 * compiler keeps in a register. Those make no hooked call but the one that is guessed.
 */
static bool takes_any_number(struct search *search, const struct function *function,
                             uint32_t address)
{
    const struct survey *survey = search->survey;
    if (survey->is_libc) {
        list_each (symbol, &survey->object->dynamic_symbols)
            if (function && symbol->address == function->extent.start &&
                strcmp(symbol->name, "syscall") == 0)
                return true;
        return false;
    }
    if (!function && !search->is_reached)
        search->is_reached = undescribed_find_reached(survey);
    return function || search->is_reached[address];
}

/* That of glibc's __syscall_cancel_arch, which has no symbol, and ends with it and a return. */
static bool is_cancellation_point(const struct survey *survey, const struct function *function,
                                  int64_t number, uint32_t end)
{
    struct instruction next;
    return survey->is_libc && function && number == NOT_CONSTANT &&
           decode(survey->object, end, &next) && is(&next, ZYDIS_MNEMONIC_RET) &&
           next.end == function->extent.end;
}

static void note_syscall(struct search *search, const struct function *function, uint32_t address,
                         uint32_t previous)
{
    struct survey *survey = search->survey;
    int64_t number = search->guesses[0];
    bool is_optional =
        !is_hooked(number) && (search->is_certain || !takes_any_number(search, function, address));
    /* Unwinders know a signal's frame by the bytes of the call that returns from it. */
    bool may_be_hooked = function && number != SYS_rt_sigreturn;
    survey->has_other_syscalls |= is_optional && may_be_hooked;
    if (is_optional && !(survey->hooks_every_syscall && may_be_hooked))
        return;
    survey_mark(survey, address, MARK_SYSCALL);
    list_add(&survey->syscalls, {address, previous, number, is_optional});
}

static void scan(struct search *search, struct extent extent)
{
    struct survey *survey = search->survey;
    const struct function *function = survey_function_at(survey, extent.start);
    struct instruction instruction;
    /* libc's clone ends its unwind table just before the call, with the number already loaded. */
    const struct function *before = function ? NULL : survey_function_at(survey, extent.start - 1);
    uint32_t at = before ? before->extent.start : extent.start;
    forget(search);
    for (uint32_t previous = NO_ADDRESS; at < extent.end;) {
        if (!decode(survey->object, at, &instruction)) {
            forget(search);
            previous = NO_ADDRESS;
            function = NULL; /* What follows may be misread, so only a known number counts. */
            at++;
            continue;
        }
        search->is_certain &= !survey_has(survey, at, MARK_TARGET);
        if (at >= extent.start && is(&instruction, ZYDIS_MNEMONIC_SYSCALL)) {
            if (is_cancellation_point(survey, function, search->guesses[0], instruction.end))
                survey->known[KNOWN_CANCELLATION_POINT] = instruction.end;
            note_syscall(search, function, at, previous);
        }
        track(search, &instruction);
        uint32_t next = function ? instruction.end : undescribed_next(survey->object, &instruction);
        previous = next == instruction.end ? at : NO_ADDRESS;
        at = next;
    }
}

void arch_find_syscalls(struct survey *survey)
{
    struct search search = {.survey = survey};
    list_each (extent, &survey->with_syscalls)
        scan(&search, *extent);
    free(search.is_reached);
}

static bool makes_no_call(const struct survey *survey, const struct function *function)
{
    struct instruction instruction = {.end = function->extent.start};
    while (instruction.end < function->extent.end)
        if (!decode(survey->object, instruction.end, &instruction) || instruction.flow == FLOW_CALL)
            return false;
    return true;
}

static bool is_for_loading(int64_t number)
{
    return number == SYS_openat || number == SYS_read || number == SYS_pread64 ||
           number == SYS_fstat || number == SYS_newfstatat || number == SYS_close ||
           number == SYS_mmap || number == SYS_mprotect;
}

void arch_keep_loading_syscalls(struct survey *survey)
{
    size_t count = 0;
    list_each (site, &survey->syscalls) {
        const struct function *function = survey_function_at(survey, site->address);
        site->is_optional = true;
        if (is_for_loading(site->number) && function && makes_no_call(survey, function))
            survey->syscalls.items[count++] = *site;
    }
    survey->syscalls.count = count;
}

bool arch_returns_from_signal(const struct elf_object *object, uint32_t address)
{
    struct search search = {0};
    forget(&search);
    struct instruction instruction = {.end = address};
    for (int i = 0; i < LONGEST_RESTORER && decode(object, instruction.end, &instruction); i++) {
        if (is(&instruction, ZYDIS_MNEMONIC_SYSCALL))
            return search.guesses[0] == SYS_rt_sigreturn;
        if (!is_plain(&instruction) && !is(&instruction, ZYDIS_MNEMONIC_ENDBR64))
            break;
        track(&search, &instruction);
    }
    return false;
}
