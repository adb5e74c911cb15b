#include "tools/lib/analysis/origins.h"

#include <stdlib.h>
#include <string.h>

/* A search follows at most this many registers and words of the frame. */
#define MOST_PLACES 32

struct answer {
    struct answer *next;
    struct operand operand;
    origin_list origins;
};

void listing_read(struct listing *listing, struct unwind_table *unwind, struct extent function)
{
    *listing = (struct listing){unwind, unwind->object, .extent = function};
    struct step step;
    for (uint32_t at = function.start; at < function.end && arch_read_step(unwind, at, &step);
         at = step.end) {
        if (step.branches && !step.slot)
            list_add(&listing->branches, {step.target, (uint32_t)listing->steps.count});
        list_add(&listing->steps, step);
    }
    list_sort(&listing->branches);
    list_each (branch, &listing->branches) {
        struct step *target = list_at_or_before(&listing->steps, branch->to);
        if (target && target->address == branch->to)
            target->is_branched_to = true;
    }
    listing->answers = allocate_zeroed(listing->steps.count * sizeof(struct answer *));
}

void listing_free(struct listing *listing)
{
    for (size_t i = 0; i < listing->steps.count; i++)
        for (struct answer *known = listing->answers[i], *next; known; known = next) {
            next = known->next;
            free(known->origins.items);
            free(known);
        }
    free(listing->answers);
    free(listing->steps.items);
    free(listing->branches.items);
}

const char *step_import(const struct step *step)
{
    return step->slot && step->slot->symbol ? step->slot->symbol->name : "";
}

bool listing_calls(const struct listing *listing, const struct step *step)
{
    bool leaves = step->target != NO_ADDRESS &&
                  (step->target < listing->extent.start || step->target >= listing->extent.end);
    return step->kind == STEP_CALL ||
           (step->branches && !step->falls_through && (step->slot || leaves));
}

/* What a holder or a word of the frame has just before the step `index`. */
struct question {
    uint32_t index, place;
    int64_t offset;
};

struct search {
    const struct listing *listing;
    struct operand places[MOST_PLACES];
    uint32_t place_count;
    uint32_t *asked; /* For each step, a bit for each place. */
    LIST(struct question) open;
    origin_list found;
};

static void answer(struct search *search, enum origin_kind kind, int64_t value, int64_t offset)
{
    list_each (known, &search->found)
        if (known->kind == kind && known->value == value)
            return;
    list_add(&search->found, {kind, value, offset});
}

static bool is_same(struct operand one, struct operand other)
{
    return one.kind == other.kind && one.holder == other.holder &&
           one.is_in_memory == other.is_in_memory && one.offset == other.offset;
}

static void ask(struct search *search, uint32_t index, struct operand place, int64_t offset)
{
    uint32_t number = 0;
    while (number < search->place_count && !is_same(search->places[number], place))
        number++;
    if (number == MOST_PLACES) {
        answer(search, ORIGIN_UNKNOWN, 0, 0);
    } else if (!(search->asked[index] >> number & 1)) {
        search->place_count += number == search->place_count;
        search->places[number] = place;
        search->asked[index] |= 1U << number;
        list_add(&search->open, {index, number, offset});
    }
}

/* A pointer that the loader has stored, as in the GOT or a pool of constants, is an address. */
static void answer_variable(struct search *search, int64_t address, int64_t offset)
{
    const struct relocation *stored =
        object_relocation_at(search->listing->object, (uint32_t)address);
    if (stored && stored->target != NO_ADDRESS)
        answer(search, ORIGIN_OBJECT, stored->target + offset, 0);
    else
        answer(search, ORIGIN_VARIABLE, address, offset);
}

static void evaluate(struct search *search, uint32_t index, struct operand operand, int64_t offset)
{
    if (operand.kind == OPERAND_HOLDER && operand.is_in_memory)
        answer(search, ORIGIN_FIELD, operand.offset, offset);
    else if (operand.kind == OPERAND_HOLDER)
        ask(search, index, (struct operand){OPERAND_HOLDER, operand.holder, false, 0},
            offset + operand.offset);
    else if (operand.kind == OPERAND_FRAME && operand.is_in_memory)
        ask(search, index, operand, offset);
    else if (operand.kind == OPERAND_OBJECT && operand.is_in_memory)
        answer_variable(search, operand.offset, offset);
    else if (operand.kind == OPERAND_FRAME || operand.kind == OPERAND_OBJECT)
        answer(search, operand.kind == OPERAND_FRAME ? ORIGIN_FRAME : ORIGIN_OBJECT,
               operand.offset + offset, 0);
    else if (operand.kind == OPERAND_NUMBER)
        answer(search, ORIGIN_NUMBER, operand.offset, 0);
    else
        answer(search, ORIGIN_UNKNOWN, 0, 0);
}

static bool writes(const struct step *step, struct operand place)
{
    if (place.kind == OPERAND_HOLDER)
        return step->spoils >> place.holder & 1;
    return (step->to.kind == OPERAND_FRAME &&
            (uint64_t)(place.offset - step->to.offset) < step->stored_bytes) ||
           strcmp(step_import(step), "posix_memalign") == 0;
}

/* Goes back over the step `index`. */
static void go_over(struct search *search, uint32_t index, struct question question)
{
    const struct step *step = &search->listing->steps.items[index];
    struct operand place = search->places[question.place];
    bool is_written = writes(step, place);
    if (!is_written || step->kind == STEP_MERGE)
        ask(search, index, place, question.offset);
    if (!is_written || (step->kind == STEP_MERGE && step->from.kind == OPERAND_NUMBER))
        return;
    bool is_first = place.holder == step->to.holder && place.offset == step->to.offset;
    if (step->kind == STEP_MOVE || step->kind == STEP_MERGE)
        evaluate(search, index, is_first ? step->from : step->second, question.offset);
    else if (step->kind == STEP_CALL &&
             (place.kind == OPERAND_FRAME || place.holder == arch_holders.result))
        answer(search, ORIGIN_RESULT, index, question.offset);
    else
        answer(search, ORIGIN_UNKNOWN, 0, 0);
}

static void go_over_branches(struct search *search, uint32_t to, struct question question)
{
    const struct listing *listing = search->listing;
    const struct branch *last = list_at_or_before(&listing->branches, to);
    size_t count = last ? (size_t)(last - listing->branches.items) + 1 : 0;
    while (count && listing->branches.items[count - 1].to == to)
        go_over(search, listing->branches.items[--count].from_index, question);
}

static void go_back(struct search *search, struct question question)
{
    const struct step *step = &search->listing->steps.items[question.index];
    struct operand place = search->places[question.place];
    if (step->is_branched_to)
        go_over_branches(search, step->address, question);
    if (question.index && step[-1].falls_through)
        go_over(search, question.index - 1, question);
    else if (question.index && !step->is_branched_to && step->kind != STEP_PADDING)
        go_over_branches(search, NO_ADDRESS, question);
    for (int i = 0; !question.index && place.kind == OPERAND_HOLDER && i < ARGUMENT_HOLDERS; i++)
        if (place.holder == arch_holders.arguments[i])
            answer(search, ORIGIN_ARGUMENT, i, question.offset);
}

origin_list origins_of(const struct listing *listing, const struct step *step,
                       struct operand operand)
{
    struct answer **known = &listing->answers[step - listing->steps.items];
    for (; *known; known = &(*known)->next)
        if (is_same((*known)->operand, operand))
            return (*known)->origins;
    struct search search = {listing,
                            .asked = allocate_zeroed(listing->steps.count * sizeof(uint32_t))};
    evaluate(&search, (uint32_t)(step - listing->steps.items), operand, 0);
    while (search.open.count)
        go_back(&search, search.open.items[--search.open.count]);
    free(search.open.items);
    free(search.asked);
    *known = allocate_zeroed(sizeof **known);
    **known = (struct answer){NULL, operand, search.found};
    return search.found;
}

origin_list origins_of_argument(const struct listing *listing, const struct step *call, int index)
{
    return origins_of(listing, call,
                      (struct operand){OPERAND_HOLDER, arch_holders.arguments[index], false, 0});
}

origin_list origins_of_destination(const struct listing *listing, const struct step *store)
{
    struct operand address = store->to;
    address.is_in_memory = false;
    return origins_of(listing, store, address);
}
