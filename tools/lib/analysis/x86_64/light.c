/*
 * A light function can run in a caller whose calls are checked, with no frame to show that it is
 * running. So it must have no state, and do nothing that its caller would have to answer for: make
 * a system call, or come to a gate with its caller's return address.
 */
#include "tools/lib/analysis/x86_64/light.h"

#include <stdlib.h>
#include <string.h>

#include "gate.h"
#include "policy/builtin.h"
#include "policy/decide.h"
#include "policy/files/functions.h"
#include "tools/lib/analysis/x86_64/decode.h"

/* A call or a jump out of a function. NO_ADDRESS stands for one that cannot be followed. */
struct exit {
    uint32_t target;
    bool is_jump;
};

/* What one entry of the unwind table does itself. */
struct deeds {
    bool is_read, may_return, makes_syscall;
    LIST(struct exit) exits;
    uint32_t visits[2]; /* By way of a call, and of jumps alone. */
};

struct search {
    struct survey *survey;
    struct deeds *deeds; /* For each function. */
    bool is_libc;        /* Its calls pass for the C runtime's own (trampolines/access.c). */
    bool is_vouched_for; /* The table calls the function light. */
    uint32_t visit;
    LIST(struct gate *) passed_to;
};

static void add_choice(uint32_t address, void *deeds)
{
    list_add(&((struct deeds *)deeds)->exits, {address, false});
}

static bool is_ungated(const char *import)
{
    struct policy_object libc = {.soname = "libc.so.6", .path = ""};
    struct policy_target target = {
        .names = &import, .name_count = 1, .object = &libc, .is_function = true};
    return policy_trust(policy_builtin(), POLICY_EVERY_CALLER, &target);
}

static void note_exit(const struct survey *survey, struct deeds *deeds,
                      const struct instruction *exit)
{
    const struct relocation *slot = slot_of(survey->object, exit);
    const char *import = slot && slot->symbol ? slot->symbol->name : "";
    bool is_jump = exit->flow != FLOW_CALL, is_ifunc = slot && slot->kind == RELOCATION_RESOLVER;
    deeds->may_return |= is_jump;
    /* libc's IFUNCs have no gates, and a failed check of the stack does not come back. */
    if (is_ifunc ? survey->is_libc : is_ungated(import) || strcmp(import, "__stack_chk_fail") == 0)
        return;
    size_t first = deeds->exits.count;
    if (is_ifunc)
        arch_each_choice(survey, slot->target, add_choice, deeds);
    if (deeds->exits.count == first)
        list_add(&deeds->exits, {exit->is_direct && !slot ? target_of(exit) : NO_ADDRESS, false});
    for (size_t i = first; i < deeds->exits.count; i++)
        deeds->exits.items[i].is_jump = is_jump;
}

static struct deeds *deeds_of(const struct search *search, const struct function *function)
{
    const struct survey *survey = search->survey;
    struct deeds *deeds = &search->deeds[function - survey->functions.items];
    struct extent own = function->extent;
    struct instruction now;
    bool follows_addition = false; /* As a switch's jump does. */
    for (uint32_t at = own.start; !deeds->is_read && at < own.end; at = now.end) {
        if (!decode(survey->object, at, &now)) {
            list_add(&deeds->exits, {NO_ADDRESS, deeds->may_return = true});
            break;
        }
        bool stays = now.is_direct ? now.target >= own.start && now.target < own.end
                                   : now.flow == FLOW_JUMP && follows_addition;
        if (now.flow != FLOW_NEXT && now.flow != FLOW_STOP && !stays)
            note_exit(survey, deeds, &now);
        deeds->may_return |= is(&now, ZYDIS_MNEMONIC_RET);
        deeds->makes_syscall |= is(&now, ZYDIS_MNEMONIC_SYSCALL);
        follows_addition = is(&now, ZYDIS_MNEMONIC_ADD) && whole_register(operands_of(&now)) &&
                           whole_register(operands_of(&now) + 1);
    }
    deeds->is_read = true;
    return deeds;
}

static bool has_no_state(const struct gate *gate)
{
    return !gate->hook && !gate->callbacks && !(gate->oddities & ~GATE_IS_LIGHT) &&
           (gate->traits & ~GATE_LOADER_CALLS) == GATE_KEEPS_RIGHTS;
}

/* Such as __exp_finite, to which exp passes on. No program names it. */
static bool is_internal(const struct gate *gate)
{
    return !gate->is_exported || strncmp(gate->names.items[0], "__", 2) == 0;
}

// NOLINTNEXTLINE(misc-no-recursion): each function is visited twice at most
static bool keeps_to_itself(struct search *search, const struct function *function, bool by_jumps)
{
    struct deeds *deeds = function ? deeds_of(search, function) : NULL;
    if (!deeds || (deeds->makes_syscall && !search->is_vouched_for))
        return false;
    if (deeds->visits[by_jumps] == search->visit)
        return true;
    deeds->visits[by_jumps] = search->visit;
    list_each (exit, &deeds->exits) {
        const struct function *next = survey_function_at(search->survey, exit->target);
        struct gate *gate = list_at_or_before(&search->survey->gates, exit->target);
        gate = gate && gate->function == exit->target ? gate : NULL;
        bool is_tail = by_jumps && exit->is_jump;
        if (!is_tail && search->is_libc &&
            (search->is_vouched_for || (next && !deeds_of(search, next)->may_return)))
            continue;
        if (gate && !(search->is_libc && has_no_state(gate) && (!is_tail || is_internal(gate))))
            return false;
        if (gate && is_tail)
            list_add(&search->passed_to, gate);
        if (!keeps_to_itself(search, next, is_tail))
            return false;
    }
    return true;
}

/* A grant of a function must also hold for the one that it passes on to. */
static void lend_names(const struct gate *from, struct gate *to)
{
    list_each (name, &from->names) {
        bool is_there = false;
        list_each (own, &to->names)
            is_there |= strcmp(*own, *name) == 0;
        to->has_lent_names |= !is_there && from->listed != to->listed;
        if (!is_there)
            list_add(&to->names, *name);
    }
}

void light_mark_gates(struct survey *survey)
{
    const char *soname = survey->object->soname;
    struct policy_object facts = {.soname = soname, .path = ""};
    const char *compartment =
        policy_assign(&(struct policy_set){.builtin = policy_builtin()}, &facts).name;
    struct search search = {.survey = survey,
                            .deeds =
                                allocate_zeroed(survey->functions.count * sizeof *search.deeds),
                            .is_libc = strcmp(compartment, POLICY_LIBC) == 0};
    list_each (gate, &survey->gates) {
        if (!has_no_state(gate) || (!gate->is_exported && !search.is_libc))
            continue;
        unsigned listed = function_traits(soname, "");
        list_each (name, &gate->names)
            listed |= function_traits(soname, *name);
        search.is_vouched_for = listed & FUNCTION_IS_LIGHT;
        search.visit++;
        search.passed_to.count = 0;
        if (!keeps_to_itself(&search, survey_function_at(survey, gate->function), true))
            continue;
        gate->oddities |= GATE_IS_LIGHT;
        list_each (next, &search.passed_to)
            lend_names(gate, *next);
    }
    for (size_t i = 0; i < survey->functions.count; i++)
        free(search.deeds[i].exits.items);
    free(search.deeds);
    free(search.passed_to.items);
}
