/*
 * No table says which convention a function follows, so its crossings clear only what its code
 * shows that no caller can miss. Where a policy isolates, they clear whatever could carry data, and
 * the calls that would then go wrong are marked to be refused.
 */
#include <stdlib.h>
#include <string.h>

#include "tools/lib/analysis/traits.h"
#include "tools/lib/analysis/x86_64/light.h"
#include "tools/lib/analysis/x86_64/sequence.h"
#include "tools/lib/analysis/x86_64/undescribed.h"
#include "tools/lib/analysis/x86_64/usage.h"

#define SET_EVERYTHING (SET_SAVED | SET_SCRATCH | SET_VECTORS | SET_AVX512 | SET_FLAGS)
/* How many instructions after a call are searched for a use of what it left. */
#define RELIANCE_WINDOW 24

static bool is_c_runtime(const struct elf_object *object)
{
    static const char *const sonames[] = {"libc.so.6", "libm.so.6", "libmvec.so.1",
                                          "libstdc++.so.6", "libgcc_s.so.1"};
    for (size_t i = 0; i < sizeof sonames / sizeof *sonames; i++)
        if (strcmp(sonames[i], object->soname) == 0)
            return true;
    return false;
}

/* A crossing clears all that AVX-512 adds, or none of it. */
static uint32_t as_cleared(register_set set)
{
    return (uint32_t)set | (set & SET_EACH_AVX512 ? SET_AVX512 : 0);
}

static bool has_all(register_set set, register_set wanted)
{
    return (set & wanted) == wanted;
}

/* Whether there is no doubt that it needs what an isolated crossing withholds. */
static bool needs_hidden(const struct usage *usage, bool does_damage)
{
    /* A copy of all that System V saves is a snapshot, such as setjmp's or a collector's. */
    register_set kept = has_all(usage->copies, SET_EACH_SAVED)
                            ? 0
                            : usage->copies & ~usage->stacks & ~usage->changes & ~SET_RBP;
    register_set saved_vectors = usage->stacks & usage->restores & SET_UNPASSED & SET_ANY_VECTOR;
    return ((usage->computes | kept) & SET_WITHHELD) || saved_vectors ||
           (!does_damage && ((usage->loses & SET_EACH_SAVED) || usage->pops));
}

/*
 * A register that the function writes may hold a result, and one that it leaves alone may be
 * relied on. Vectors are never proved dead: before glibc 2.40 a TLS descriptor's caller needs them
 * to survive whatever the allocator happens to call.
 */
static uint32_t proved_dead(const struct usage *usage, bool is_described)
{
    bool needs_saved = (usage->reads | usage->escapes | usage->changes) & SET_EACH_SAVED;
    /* Code with no unwind table may well be the way into generated code. */
    if (usage->is_open)
        return needs_saved || !is_described ? 0 : SET_SAVED_UNLESS_TAKEN;
    return (needs_saved ? 0 : SET_SAVED) | (usage->garbage & ~usage->results & SET_SCRATCH);
}

static void describe(struct survey *survey, struct gate *gate, const struct usage *usage)
{
    /* No convention has results in all of these and no argument. It is a fault, or a switch. */
    bool does_damage =
        has_all(usage->changes, SET_EACH_SAVED) && !(usage->computes & (SET_EACH_SAVED | SET_RBP));
    if (does_damage && (usage->changes & SET_RBP)) {
        gate->clears = UINT32_MAX;
        gate->hides = SET_EVERYTHING;
        return;
    }
    register_set carriers = usage->is_open ? ~usage->restores : usage->changes;
    /* Whatever it does read must be withheld, even where that is no sure sign of an argument. */
    carriers |= usage->reads & ~usage->restores & SET_UNPASSED;
    gate->hides =
        SET_SAVED | SET_FLAGS | as_cleared(carriers & SET_VOLATILE) | (usage->stacks & SET_R11);
    gate->clears = usage->pops ? 0 : proved_dead(usage, survey_function_at(survey, gate->function));
    if (!does_damage && ((usage->changes & SET_EACH_SAVED) || usage->pops))
        gate->oddities |= GATE_YIELDS;
    /* A copy of more than the arguments would undo what it wrote through a pointer. */
    if (gate->writes_arguments && gate->stack_bytes != STACK_BYTES_UNKNOWN && !usage->is_open &&
        !usage->pops)
        gate->oddities |= GATE_WRITES_ARGUMENTS;
    survey->takes_saved |= (usage->reads & SET_EACH_SAVED) || (gate->oddities & GATE_YIELDS);
    if (usage->computes & SET_RBP)
        gate->oddities |= GATE_TAKES_RBP;
    if (needs_hidden(usage, does_damage))
        gate->oddities |= GATE_NEEDS_HIDDEN;
    if (gate->stack_bytes < usage->pops)
        gate->stack_bytes = usage->pops;
}

/* Stops at a join: the path through the call may be one that is never taken. */
static uint32_t relied_on_from(const struct survey *survey, uint32_t address)
{
    register_set undefined = SET_VOLATILE | SET_FLAGS, relied = 0;
    const struct function *function = survey_function_at(survey, address - 1);
    struct instruction instruction;
    for (int i = 0; i < RELIANCE_WINDOW; i++, address = instruction.end) {
        if ((function && address >= function->extent.end) ||
            survey_has(survey, address, MARK_TARGET) ||
            !decode(survey->object, address, &instruction) || instruction.form->is_opaque ||
            (is_padding(&instruction) && instruction.form->length > 1))
            break;
        struct effects effects = effects_of(&instruction);
        bool tests_flags =
            instruction.flow == FLOW_BRANCH || instruction.form->category == ZYDIS_CATEGORY_SETCC ||
            instruction.form->category == ZYDIS_CATEGORY_CMOV ||
            is(&instruction, ZYDIS_MNEMONIC_ADC) || is(&instruction, ZYDIS_MNEMONIC_SBB);
        register_set used = effects.computes | (effects.is_push ? 0 : effects.copies);
        relied |=
            undefined & (used | (tests_flags && instruction.form->tests_flags ? SET_FLAGS : 0));
        undefined &= ~effects.writes & ~(instruction.form->sets_flags ? SET_FLAGS : 0);
        if (instruction.flow == FLOW_CALL || !falls_through(&instruction))
            break;
    }
    return as_cleared(relied);
}

/* Outside the unwind table, what looks like a call may be a constant. */
static void find_reliances(struct survey *survey)
{
    bool *is_reached = NULL;
    list_each (call, &survey->calls_out) {
        uint32_t registers = relied_on_from(survey, *call);
        bool is_described = survey_function_at(survey, *call - 1);
        if (registers && !is_described && !is_reached)
            is_reached = undescribed_find_reached(survey);
        if (registers && (is_described || is_reached[*call]))
            list_add(&survey->reliances, {*call, registers});
    }
    free(is_reached);
}

void arch_find_conventions(struct survey *survey)
{
    bool is_system_v = is_c_runtime(survey->object);
    struct address_map known = {0};
    list_each (gate, &survey->gates) {
        if (list_last(&survey->gates) - gate >= 2)
            sequence_expect(survey, gate[1].function, gate[2].function);
        gate->clears = SET_SAVED | SET_SCRATCH;
        gate->hides = SET_EVERYTHING;
        if (!is_system_v)
            describe(survey, gate, usage_of(survey, &known, gate->function));
        /*
         * A TLS descriptor's resolver calls these, and may not have saved the vectors. The C
         * library's own, and the runtime's in their place, leave nothing there.
         */
        if (gate->serves_loader && is_system_v)
            gate->hides &= ~(SET_VECTORS | SET_AVX512);
        else if (gate->serves_loader && (gate->hides & (SET_VECTORS | SET_AVX512)))
            gate->hides |= SET_SPARES_LOADER;
    }
    address_map_free(&known);
    if (!is_system_v)
        find_reliances(survey);
    if (gates_are_open(survey->object))
        light_mark_gates(survey);
}
