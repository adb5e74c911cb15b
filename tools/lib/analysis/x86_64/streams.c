/*
 * putc_unlocked and getc_unlocked are macros. Each compares a stream's position with its limit, and
 * then either moves the position or calls the C library. This finds those comparisons.
 */
#include "tools/lib/analysis/x86_64/streams.h"

#include <string.h>

#include "gate.h"
#include "tools/lib/analysis/x86_64/decode.h"

/* How many instructions may lie between the comparison and its branch, or that and the call. */
#define WINDOW 12

static const struct {
    const char *function;
    int64_t limit; /* Its offset in glibc's FILE. */
    enum plan_hazard_kind kind;
} macros[] = {{"__overflow", 0x30, HAZARD_PUTS}, {"__uflow", 0x10, HAZARD_GETS}};

/* The first call or branch on the way from `at`, or jump to another object. */
static bool find_turn(const struct elf_object *object, uint32_t at, struct instruction *turn)
{
    for (int i = 0; i < WINDOW && decode(object, at, turn) && turn->flow != FLOW_STOP; i++) {
        if (turn->flow != FLOW_NEXT && (turn->flow != FLOW_JUMP || slot_of(object, turn)))
            return true;
        at = turn->flow == FLOW_JUMP ? target_of(turn) : turn->end;
    }
    return false;
}

static bool leads_to(const struct elf_object *object, uint32_t at, const char *function)
{
    struct instruction turn;
    const struct relocation *slot = find_turn(object, at, &turn) ? slot_of(object, &turn) : NULL;
    return slot && slot->symbol && strcmp(slot->symbol->name, function) == 0;
}

/* Whether the flags that the branch tests are still those of the comparison. */
static bool keeps_flags(const struct elf_object *object, uint32_t at, uint32_t branch)
{
    struct instruction between;
    for (; at < branch && decode(object, at, &between); at = between.end)
        if (between.flow != FLOW_NEXT || between.form->sets_flags)
            return false;
    return at == branch;
}

static void add_test(const struct survey *survey, struct rewrite *rewrite,
                     const struct instruction *test, enum plan_hazard_kind kind)
{
    struct plan_hazard hazard = {
        .place = test->address, .kind = kind, .opcode_offset = test->form->displacement.offset};
    if (!survey_has(survey, test->address, MARK_CLAIMED)) {
        list_add(&rewrite->hazards, hazard);
        return;
    }
    hazard.is_in_gates = true;
    list_each (move, &rewrite->moves) {
        hazard.place = move->stub;
        if (move->address == test->address &&
            memcmp(rewrite->gates.items + move->stub, test->bytes, test->form->length) == 0)
            list_add(&rewrite->hazards, hazard);
    }
}

static void consider(const struct survey *survey, struct rewrite *rewrite,
                     const struct instruction *test)
{
    const struct elf_object *object = survey->object;
    struct instruction branch;
    for (size_t i = 0; i < sizeof macros / sizeof *macros; i++)
        if (displacement_of(test) == macros[i].limit && find_turn(object, test->end, &branch) &&
            branch.flow == FLOW_BRANCH && keeps_flags(object, test->end, branch.address) &&
            (leads_to(object, branch.end, macros[i].function) ||
             leads_to(object, target_of(&branch), macros[i].function) ||
             leads_to(object, branch.address, macros[i].function)))
            add_test(survey, rewrite, test, macros[i].kind);
}

void streams_list_tests(const struct survey *survey, struct rewrite *rewrite)
{
    bool uses_macros = false;
    list_each (symbol, &survey->object->dynamic_symbols)
        for (size_t i = 0; !symbol->defined && i < sizeof macros / sizeof *macros; i++)
            uses_macros |= strcmp(symbol->name, macros[i].function) == 0;
    struct instruction test;
    list_each (function, &survey->functions)
        for (uint32_t at = function->extent.start;
             uses_macros && at < function->extent.end && decode(survey->object, at, &test);
             at = test.end)
            if (is(&test, ZYDIS_MNEMONIC_CMP) && test.form->operand_width == 64 &&
                test.form->displacement.size == 1 && !test.form->immediate.size)
                consider(survey, rewrite, &test);
}
