/* Follows each path through a function, until what is known at each join stops changing. */
#include "tools/lib/analysis/x86_64/usage.h"

#include <stdlib.h>
#include <string.h>

#include "tools/lib/analysis/x86_64/sequence.h"

#define DEEPEST_CALL 8
#define MOST_STEPS 20000
/* Enough for any prologue. */
#define FEWEST_STEPS 48
#define STEPS_TO_OVERWRITE 256

/* What holds before the instruction at `address`. */
struct state {
    uint32_t address;
    uint16_t has_branched, round;
    register_set may_be_intact, is_intact; /* The register has the caller's value. */
    register_set is_reloaded;              /* It was loaded, and has not been used since. */
    register_set results, garbage;
};

struct walk {
    const struct survey *survey;
    struct address_map *known;
    int depth, steps;
    uint16_t round;
    struct usage usage;
    struct address_map joins; /* Of states. */
    LIST(struct state) waiting;
    register_set pushes, loads, writes, any_copies, reloaded_for_returns;
    bool is_partial; /* Some of its own code was not reached. */
};

static const struct usage *look_up(const struct survey *survey, struct address_map *known,
                                   uint32_t function, int depth);

/* Returns false if the state adds nothing to what was known at its address. */
static bool join(struct walk *walk, struct state *state)
{
    bool is_new;
    struct state *found = address_map_put(&walk->joins, state->address, sizeof *found, &is_new);
    if (is_new) {
        *found = *state;
        return true;
    }
    struct state old = *found;
    *state = *found = (struct state){old.address,
                                     old.has_branched | state->has_branched,
                                     state->round,
                                     old.may_be_intact | state->may_be_intact,
                                     old.is_intact & state->is_intact,
                                     old.is_reloaded & state->is_reloaded,
                                     old.results | state->results,
                                     old.garbage | state->garbage};
    return memcmp(state, &old, sizeof old) != 0;
}

/* A compiler may keep a variable that has no value yet in a register that it has saved. */
static register_set surely_arguments(const struct walk *walk, const struct state *state)
{
    return state->is_intact & ~(state->has_branched ? walk->pushes & ~SET_VOLATILE : 0);
}

static void note_return(struct walk *walk, const struct state *state)
{
    walk->usage.returns = true;
    walk->usage.results |= state->results;
    walk->usage.garbage |= state->garbage;
    walk->reloaded_for_returns &= state->is_reloaded;
}

// NOLINTBEGIN(misc-no-recursion): up to DEEPEST_CALL
/* This and the next return false if the call surely does not come back. */
static bool note_local_call(struct walk *walk, struct state *state, uint32_t function)
{
    const struct usage *callee = look_up(walk->survey, walk->known, function, walk->depth + 1);
    struct usage *usage = &walk->usage;
    usage->is_open |= callee->is_open;
    usage->reads |= callee->reads & state->may_be_intact;
    usage->escapes |= callee->escapes & state->may_be_intact;
    usage->computes |= callee->computes & surely_arguments(walk, state);
    walk->writes |= callee->changes & SET_VOLATILE; /* An exception may bring those back. */
    if (callee->never_returns)
        return false;
    walk->writes |= callee->changes;
    usage->loses |= callee->loses;
    state->results |= callee->results;
    state->garbage = (state->garbage & ~callee->changes) | callee->garbage;
    return true;
}

/* A call, or a jump through a slot or a pointer. */
static bool note_call(struct walk *walk, struct state *state, const struct instruction *call,
                      const struct relocation *slot)
{
    struct state before = *state;
    if (slot && slot->symbol && slot->symbol->has_usual_convention) {
        walk->usage.reads |= state->may_be_intact & SET_VOLATILE & ~SET_UNPASSED;
        walk->writes |= SET_VOLATILE;
        state->results = 0;
        state->garbage = SET_VOLATILE;
        if (slot->symbol->never_returns)
            return false;
    } else if (!slot && call->is_direct) {
        if (!note_local_call(walk, state, target_of(call)))
            return false;
    } else {
        /* Another object's function may take its place, but then has its convention. */
        walk->usage.is_open = true;
        if (slot && slot->symbol && slot->symbol->defined && slot->symbol->type == STT_FUNC &&
            !note_local_call(walk, state, slot->target))
            return false;
    }
    /* The call may not return, and what follows it is then another path's. */
    struct instruction next = {.end = call->end};
    uint32_t at = call->end;
    while (!survey_has(walk->survey, at, MARK_TARGET) && decode(walk->survey->object, at, &next) &&
           is_padding(&next))
        at = next.end;
    if (call->flow == FLOW_CALL && survey_has(walk->survey, at, MARK_TARGET)) {
        state->results |= before.results;
        state->garbage &= before.garbage;
    }
    state->is_intact &= ~SET_VOLATILE & ~walk->writes;
    state->is_reloaded = 0;
    return true;
}

static inline __attribute__((always_inline)) void
note_reads(struct walk *walk, const struct state *state, const struct effects *effects)
{
    struct usage *usage = &walk->usage;
    register_set pushed = effects->is_push ? effects->stacks : 0;
    usage->reads |= effects->reads & ~pushed & state->may_be_intact;
    usage->computes |= effects->computes & surely_arguments(walk, state);
    usage->copies |= effects->copies & state->is_intact;
    usage->stacks |= effects->stacks & state->is_intact;
    walk->any_copies |= effects->copies & state->may_be_intact;
    walk->pushes |= pushed & state->may_be_intact;
}

/* What has to be noted in the order of the instructions. */
static inline __attribute__((always_inline)) void
note_in_order(struct walk *walk, struct state *state, const struct effects *effects)
{
    if ((effects->reads | effects->computes | effects->copies) & state->may_be_intact)
        note_reads(walk, state, effects);
    state->may_be_intact &= ~effects->writes;
    state->is_intact &= ~effects->writes;
    state->is_reloaded = (state->is_reloaded & ~effects->reads & ~effects->writes) | effects->loads;
}

/* The rest, for one instruction or several. */
static void note_writes(struct walk *walk, struct state *state, register_set writes,
                        register_set loads)
{
    walk->loads |= loads;
    walk->writes |= writes;
    walk->usage.loses |= writes;
    state->results |= writes;
    state->garbage &= ~writes;
}

/* Most long functions save all that System V asks, and reading on would tell nothing of use. */
static bool has_seen_enough(const struct walk *walk, const struct state *state, int steps)
{
    if ((walk->pushes & (SET_EACH_SAVED | SET_SCRATCH)) != SET_EACH_SAVED)
        return steps > MOST_STEPS;
    return steps > (state->may_be_intact & SET_EACH_SAVED ? STEPS_TO_OVERWRITE : FEWEST_STEPS);
}

/* A return that goes elsewhere: to another coroutine, or as a retpoline's does. */
static bool leaves_by_stack(const struct walk *walk, const struct instruction *instruction,
                            const struct effects *effects, uint32_t previous)
{
    struct instruction before;
    return effects->switches_stack ||
           (is(instruction, ZYDIS_MNEMONIC_RET) &&
            decode(walk->survey->object, previous, &before) && sets_top(&before));
}

/*
 * Takes the instructions that have no more than their forms' effects, up to a join. That is most of
 * them. Returns the address of the last, or else `previous`.
 */
static __attribute__((noinline)) uint32_t follow_straight(struct walk *walk, struct state *state,
                                                          sequence_place *place, uint32_t end,
                                                          uint32_t previous)
{
    const uint16_t *marks = walk->survey->marks;
    struct state now = *state;
    sequence_place next = *place;
    register_set writes = 0, loads = 0;
    int steps = walk->steps;
    for (; next->length && now.address < end && !(marks[now.address] & MARK_TARGET) &&
           !has_seen_enough(walk, &now, steps);
         now.address += sequence_take(&next).length, steps++) {
        const struct form *form = form_of(*next);
        if (!form->is_straight)
            break;
        struct effects effects = effects_stored_in(form);
        note_in_order(walk, &now, &effects);
        writes |= effects.writes;
        loads |= effects.loads;
        previous = now.address;
    }
    *state = now;
    note_writes(walk, state, writes, loads);
    walk->steps = steps;
    *place = next;
    return previous;
}

static void follow_path(struct walk *walk, struct state state)
{
    const struct survey *survey = walk->survey;
    const struct function *own = NULL;
    const struct extent *code = NULL;
    sequence_place place = sequence_nowhere;
    struct instruction instruction;
    for (uint32_t previous = NO_ADDRESS;;
         previous = state.address, state.address = instruction.end, walk->steps++) {
        if (code)
            previous = follow_straight(walk, &state, &place, code->end, previous);
        if (survey_has(survey, state.address, MARK_TARGET) && !join(walk, &state))
            return;
        if (!code || state.address >= code->end)
            code = object_code_at(survey->object, state.address);
        if (has_seen_enough(walk, &state, walk->steps) || !code ||
            !decode_in_turn(survey, &place, state.address, &instruction) ||
            instruction.form->is_opaque) {
            walk->pushes |= SET_EACH_SAVED | SET_RBP; /* For all that we know. */
            walk->usage.escapes |= state.may_be_intact;
            walk->usage.is_open = walk->is_partial = true;
            return;
        }
        struct effects effects = effects_of(&instruction);
        note_in_order(walk, &state, &effects);
        note_writes(walk, &state, effects.writes, effects.loads);
        if (leaves_by_stack(walk, &instruction, &effects, previous)) {
            walk->usage.is_open = true;
            walk->usage.escapes |= state.may_be_intact;
        }
        if (is(&instruction, ZYDIS_MNEMONIC_RET)) {
            note_return(walk, &state);
            walk->usage.pops |= (uint32_t)immediate_of(&instruction);
        }
        if (instruction.flow == FLOW_NEXT)
            continue;
        if (instruction.flow == FLOW_STOP)
            return;
        if (!own || instruction.address < own->extent.start ||
            instruction.address >= own->extent.end)
            own = survey_function_at(survey, instruction.address);
        bool stays = own && instruction.is_direct && instruction.target >= own->extent.start &&
                     instruction.target < own->extent.end;
        const struct relocation *slot = stays ? NULL : slot_of(survey->object, &instruction);
        if (instruction.flow == FLOW_CALL) {
            if (!note_call(walk, &state, &instruction, slot) ||
                (own && instruction.end == own->extent.end))
                return;
            continue;
        }
        state.has_branched |= instruction.flow == FLOW_BRANCH;
        struct state taken = state;
        taken.address = target_of(&instruction);
        if (instruction.is_direct && !slot) {
            list_add(&walk->waiting, taken);
        } else {
            bool comes_back = note_call(walk, &taken, &instruction, slot);
            walk->is_partial |= !slot;
            walk->usage.escapes |= slot ? 0 : taken.may_be_intact;
            if (slot && comes_back)
                note_return(walk, &taken);
        }
        if (instruction.flow == FLOW_JUMP)
            return;
    }
}

/* A switch's cases and an exception's handlers are reached by no branch. */
static register_set unreached_writes(struct walk *walk, uint32_t address)
{
    const struct function *function = survey_function_at(walk->survey, address);
    struct instruction instruction;
    sequence_place place = sequence_nowhere;
    register_set writes = 0;
    for (; function && address < function->extent.end &&
           decode_in_turn(walk->survey, &place, address, &instruction);
         address = instruction.end) {
        struct effects effects = effects_of(&instruction);
        writes |= effects.writes;
        walk->pushes |= effects.is_push ? effects.stacks : 0;
        walk->loads |= effects.loads;
    }
    return writes;
}

static void follow_paths(struct walk *walk, uint32_t function)
{
    walk->steps = 0;
    walk->round++;
    list_add(&walk->waiting, {function, false, walk->round, UINT64_MAX, .is_intact = UINT64_MAX});
    while (walk->waiting.count)
        follow_path(walk, walk->waiting.items[--walk->waiting.count]);
}

static struct usage work_out(struct walk *walk, uint32_t function)
{
    struct usage *usage = &walk->usage;
    follow_paths(walk, function);
    /* A path that came to a join early took for sure what a later one has put in doubt. */
    if ((usage->computes | (usage->copies & ~walk->pushes)) & SET_WITHHELD) {
        usage->computes = usage->copies = usage->stacks = 0;
        follow_paths(walk, function);
    }
    free(walk->waiting.items);
    address_map_free(&walk->joins);

    usage->loses = usage->returns ? usage->loses & ~walk->any_copies : 0;
    if (walk->is_partial && (walk->pushes & SET_EACH_SAVED) != SET_EACH_SAVED)
        walk->writes |= unreached_writes(walk, function);
    /* Assembly may save with moves. One alone is as likely to be an argument that is spilled. */
    register_set moved = usage->stacks & walk->loads & ~walk->pushes & ~SET_VOLATILE;
    usage->restores = (walk->pushes & ~SET_VOLATILE) | (moved & (moved - 1) ? moved : 0);
    if (usage->returns)
        usage->restores |= usage->stacks & walk->reloaded_for_returns & SET_VOLATILE;
    /* What is pushed and never popped is an argument of another's. */
    bool has_seen_pops = usage->returns && !walk->is_partial;
    usage->reads |= walk->pushes & SET_VOLATILE;
    usage->escapes |= has_seen_pops ? walk->pushes & ~walk->loads : 0;
    usage->never_returns = !usage->returns && !walk->is_partial;
    usage->changes = walk->writes & ~usage->restores;
    usage->results &= ~usage->restores;
    usage->garbage &= ~usage->restores;
    return *usage;
}

static const struct usage *look_up(const struct survey *survey, struct address_map *known,
                                   uint32_t function, int depth)
{
    static const struct usage unknown = {.is_open = true};
    const struct usage *found = address_map_get(known, function, sizeof *found);
    if (found || depth > DEEPEST_CALL)
        return found ? found : &unknown;
    bool is_new;
    /* For a call of itself. */
    *(struct usage *)address_map_put(known, function, sizeof unknown, &is_new) = unknown;
    struct walk walk = {survey, known, depth, .reloaded_for_returns = UINT64_MAX};
    struct usage usage = work_out(&walk, function);
    return memcpy(address_map_get(known, function, sizeof usage), &usage, sizeof usage);
}
// NOLINTEND(misc-no-recursion)

const struct usage *usage_of(const struct survey *survey, struct address_map *known,
                             uint32_t function)
{
    return look_up(survey, known, function, 0);
}
