#include "tools/lib/analysis/lenders.h"

#include <stdlib.h>
#include <string.h>

#include "gate.h"
#include "policy/builtin.h"
#include "policy/decide.h"
#include "policy/files/functions.h"
#include "tools/lib/analysis/wrappers.h"

/* The C and C++ runtimes work on their callers' stacks, and allocate for them. */
static bool is_wanted(const struct survey *survey)
{
    const struct elf_object *object = survey->object;
    struct policy_object facts = {.soname = object->soname, .path = object->path};
    const char *group =
        policy_assign(&(struct policy_set){.builtin = policy_builtin()}, &facts).name;
    return survey->gates.count && !survey->shares_go_code &&
           !function_table_covers(object->soname) && strcmp(group, POLICY_LIBC) != 0;
}

/* It will compare its locals with the bounds of its one stack, and take another for an overflow. */
static bool asks_for_stack_bounds(const struct elf_object *object)
{
    list_each (symbol, &object->dynamic_symbols)
        if (!symbol->defined && strcmp(symbol->name, "pthread_getattr_np") == 0)
            return true;
    return false;
}

void lenders_add_gates(struct survey *survey)
{
    if (!is_wanted(survey) || asks_for_stack_bounds(survey->object))
        return;
    const struct elf_object *object = survey->object;
    size_t count = survey->gates.count;
    list_each (function, &survey->functions) {
        uint32_t start = function->extent.start;
        const struct gate *known =
            row_at_or_before(survey->gates.items, count, sizeof *known, start);
        uint32_t part = embed_owner(&object->embedded, object->base + start);
        bool has_gate = known && known->function == start;
        /* A function that others can reach and that has no gate must run in its caller. */
        bool may_have_gate = has_gate || (part != EMBED_SHARED && object_code_at(object, start) &&
                                          !survey_has(survey, start, MARK_WANTED | MARK_TAKEN));
        function->may_lend_frame = function->starts_at_call && may_have_gate &&
                                   arch_may_lend_frame(&survey->unwind, function->extent);
        if (function->may_lend_frame && !has_gate)
            list_add(&survey->gates, {.function = start,
                                      .part = part,
                                      .stack_bytes = function->stack_bytes,
                                      .writes_arguments = function->writes_arguments,
                                      .oddities = GATE_ONLY_LENDS});
    }
    list_sort(&survey->gates);
}

static void add_lenders(struct draft *draft, const struct survey *survey)
{
    const struct function *functions = survey->functions.items;
    LIST(struct plan_lender) rows = {0};
    list_each (each, &survey->functions)
        if (each->may_lend_frame)
            list_add(&rows, {each->extent.start, each->extent.end - each->extent.start,
                             each->extent.start});
    /* A cold part has the frame of the function that jumps to it. */
    list_each (jump, &survey->jumps) {
        const struct extent *cold = &functions[jump->to].extent;
        if (functions[jump->from].may_lend_frame && !functions[jump->to].starts_at_call)
            list_add(&rows,
                     {cold->start, cold->end - cold->start, functions[jump->from].extent.start});
    }
    list_sort(&rows);
    add_table(draft, PLAN_LENDERS, &rows);
    free(rows.items);
}

struct call_counts {
    const struct survey *survey;
    uint32_t *counts; /* For each function. */
};

static void count_call(uint32_t target, uint32_t place, enum mention how, void *argument)
{
    (void)place;
    struct call_counts *calls = argument;
    const struct function *callee =
        how == MENTION_CALL && survey_has(calls->survey, target, MARK_BRANCHED)
            ? survey_function_at(calls->survey, target)
            : NULL;
    if (callee && callee->extent.start == target)
        calls->counts[callee - calls->survey->functions.items]++;
}

static void add_wrapper_calls(struct draft *draft, struct survey *survey)
{
    struct call_counts calls = {survey,
                                allocate_zeroed(survey->functions.count * sizeof(uint32_t))};
    arch_each_mention(survey->object, count_call, &calls);
    LIST(uint32_t) rows = {0};
    list_each (function, &survey->functions) {
        if (!function->starts_at_call ||
            function->extent.end - function->extent.start > LARGEST_WRAPPER_BYTES)
            continue;
        struct listing listing;
        listing_read(&listing, &survey->unwind, function->extent);
        list_each (step, &listing.steps) {
            enum wrapper_kind kind = wrappers_kind_of(&listing, step);
            /* With one caller, to name that would tell no blocks apart. */
            if (kind == WRAPPER_FOR_ONE_SIZE ? calls.counts[function - survey->functions.items] > 1
                                             : kind != NO_WRAPPER)
                list_add(&rows, step->end);
        }
        listing_free(&listing);
    }
    add_table(draft, PLAN_WRAPPER_CALLS, &rows);
    free(rows.items);
    free(calls.counts);
}

void lenders_add_tables(struct draft *draft, struct survey *survey)
{
    if (is_wanted(survey)) {
        add_lenders(draft, survey);
        add_wrapper_calls(draft, survey);
    }
}
