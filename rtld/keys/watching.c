#include "rtld/keys/watching.h"

#include "rtld/core/lock.h"
#include "rtld/core/site_names.h"
#include "rtld/core/unwind.h"
#include "rtld/core/violation.h"
#include "rtld/keys/lending.h"
#include "rtld/keys/regions.h"

/*
 * Frames share pages, so each access to a function that is already under way costs two signals.
 * After this many, only the first of each crossing is looked at.
 */
#define MOST_STEPS 100000
#define MOST_LENDERS 32

/* The oldest crossing that was made below the address, on its stack. */
static struct trusted_frame *crossing_below(struct context *context, uintptr_t address)
{
    struct trusted_frame *found = NULL;
    for (struct trusted_frame *frame = context->top; frame > context->bottom;
         frame = frame_before(frame)) {
        const struct stack *stack = context_stack(context, frame->caller);
        if (stack_holds(stack, address) && frame->caller_sp <= address &&
            stack_holds(stack, frame->caller_sp) &&
            stack_holds(stack, frame_before(frame)->callee_sp))
            found = frame;
    }
    return found && !(frame_flags(found) & FRAME_SIGNAL) ? found : NULL;
}

static size_t list_lenders(struct trusted_frame *frame, const struct access *access,
                           uintptr_t lenders[MOST_LENDERS])
{
    uintptr_t last = frame_before(frame)->callee_sp;
    size_t count = 0;
    for (struct unwinding at = unwind_caller_of(frame); at.sp <= last && count < MOST_LENDERS;) {
        uintptr_t pc = at.pc - 1;
        const struct object *object = object_at(pc);
        if (!object ||
            !unwind_step(&at, object_row(object, PLAN_SAVES, struct plan_saves, pc), last))
            break;
        uintptr_t function = object_lender_at(object, pc);
        /* The oldest function's arguments were copied along with it. */
        if ((access->address < at.sp || at.sp > last) && function &&
            object_compartment_at(object, pc) == regions[access->region].owner)
            lenders[count++] = function;
    }
    return count;
}

/* Another thread's frames may change meanwhile, but the lock keeps its stacks mapped. */
static size_t find_lenders(const struct access *access, uintptr_t lenders[MOST_LENDERS])
{
    struct trusted_frame *frame = crossing_below(context_current(), access->address);
    if (frame)
        return list_lenders(frame, access, lenders);
    uint64_t mask = runtime_lock();
    for (const struct thread *each = threads_first(); each && !frame; each = each->next)
        frame = crossing_below(each->home, access->address);
    size_t count = frame ? list_lenders(frame, access, lenders) : 0;
    runtime_unlock(mask);
    return count;
}

uintptr_t watching_lender_of(const struct access *access)
{
    uintptr_t lenders[MOST_LENDERS];
    return find_lenders(access, lenders) ? lenders[0] : 0;
}

static void note_unwatched(const struct access *access, const uintptr_t *lenders, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char name[SITE_NAME_BYTES];
        site_spell_start(lenders[i], name);
        violation_note(NOTED_UNWATCHED, role_holder(access->role)->name,
                       regions[access->region].owner->name, "stack", name);
    }
}

enum exemption watching_let_pass(const struct access *access)
{
    static unsigned steps;
    struct compartment *subject = role_holder(access->role);
    uintptr_t lenders[MOST_LENDERS];
    enum policy_rule_flag kind = regions[access->region].kind;
    size_t count = kind == POLICY_REGION_STACK ? find_lenders(access, lenders) : 0;
    bool is_whole = !count || regions[access->region].site == gate_body_of(lenders[0]);

    uint64_t mask = keys_lock();
    uint32_t region = access->region;
    const struct page_range *range = range_at(access->address);
    if (kind == POLICY_REGION_DATA && range && object_at(access->address)) {
        region = region_within(range->region, NULL, 4U * subject->word.id + access->level);
        region_take_locked(region, access->address, 1, range->protection);
    }
    if (is_whole) {
        region_grant(region, subject, access->level);
    } else {
        lending_add_function(lenders[0]);
        region_give_own_key(region);
    }
    bool has_steps = is_whole || steps++ < MOST_STEPS;
    keys_unlock(mask);

    if (kind == POLICY_REGION_STACK && access->level == LEVEL_WRITE)
        regions_note_reach(subject, REACH_INTO_STACK);
    if (!has_steps)
        note_unwatched(access, lenders, count);
    return is_whole ? NOT_EXEMPT : has_steps ? EXEMPT_OUTRIGHT : EXEMPT_UNTIL_CROSSING;
}
