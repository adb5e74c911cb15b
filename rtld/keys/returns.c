#include "rtld/keys/returns.h"

#include "rtld/core/object.h"
#include "rtld/core/shortage.h"
#include "rtld/core/violation.h"
#include "rtld/keys/keys.h"
#include "rtld/keys/regions.h"
#include "rtld/runtime.h"
#include "trampolines/follow.h"
#include "trampolines/memo.h"

/* How far down a callback looks for what its caller may have changed. A return finds the rest. */
#define FRAMES_CHECKED_EARLY 8
#define WORDS_PER_FRAME 8
#define FEWEST_WORDS (64 * 1024UL)
/* For the frames between the top crossing and a system call. A signal's frame leaves them clear. */
#define WAIT_WORDS 512

#define GUESSED 1UL

struct sealed_word {
    uintptr_t place; /* Plus GUESSED, if it only looks like a return address. */
    uintptr_t value;
};

struct sealing {
    struct sealed_word *words;
    size_t count, capacity;
    /* Before a wait nothing is guessed, since the kernel and other threads write stale locals. */
    bool is_for_wait, is_incomplete;
};

static size_t capacity_of(const struct context *context)
{
    return FEWEST_WORDS + WORDS_PER_FRAME * (size_t)(context->end - context->bottom);
}

static void add_word(struct sealing *sealing, struct sealed_word word)
{
    if (sealing->count < sealing->capacity)
        sealing->words[sealing->count++] = word;
    else if (sealing->is_for_wait)
        sealing->is_incomplete = true;
    else
        refuse("cannot guard more than %lu saved words on shared stacks", sealing->capacity);
}

static void seal_word(struct sealing *sealing, const uintptr_t *place)
{
    add_word(sealing, (struct sealed_word){(uintptr_t)place, *place});
}

static void seal_all(struct sealing *sealing, uintptr_t start, uintptr_t end)
{
    for (; start < end; start += sizeof start)
        seal_word(sealing, (const uintptr_t *)start);
}

static uint32_t first_word_of(struct trusted_frame *frame)
{
    return frame_before(frame)->sealed_end + (frame_flags(frame) & FRAME_SIGNAL ? WAIT_WORDS : 0);
}

static bool may_be_return_address(uintptr_t word)
{
    const struct object *object = object_at(word);
    return object_is_code(word) && !(object && object_stub_of(object, word));
}

/* Where no unwind table tells. */
static void seal_by_value(struct sealing *sealing, uintptr_t sp, uintptr_t last)
{
    sealing->is_incomplete |= sealing->is_for_wait && sp <= last;
    for (sp = align_up(sp, sizeof sp); !sealing->is_for_wait && sp <= last; sp += sizeof sp)
        if (may_be_return_address(*(const uintptr_t *)sp))
            add_word(sealing, (struct sealed_word){sp + GUESSED, *(const uintptr_t *)sp});
}

static uintptr_t word_now(const struct sealed_word *word)
{
    return *(const uintptr_t *)(word->place & ~GUESSED);
}

/* A guess may be what an earlier call left in a buffer. Data in its place can take no control. */
static bool is_harmless(const struct sealed_word *word)
{
    uintptr_t now = word_now(word);
    return (word->place & GUESSED) && !object_is_code(now) && !object_with_stub(now);
}

static const struct plan_saves *saves_at(const struct object *object, uintptr_t pc)
{
    const struct plan_saves *rows = object_table(object, PLAN_SAVES, struct plan_saves);
    uint64_t *slot = &memo_saves[pc % COUNT_OF(memo_saves)],
             key = pc >> SITE_BITS << SITE_ADDRESS_SHIFT;
    uint64_t index = __atomic_load_n(slot, __ATOMIC_RELAXED) ^ key;
    if (index < object_count(object, PLAN_SAVES))
        return rows + index;
    const struct plan_saves *row = object_row(object, PLAN_SAVES, struct plan_saves, pc - 1);
    if (row)
        __atomic_store_n(slot, key | (uint64_t)(row - rows), __ATOMIC_RELAXED);
    return row;
}

/* `last` is where the oldest function has its return address. */
static void seal_calls(struct sealing *sealing, const struct saved_registers *saved, uintptr_t sp,
                       uintptr_t last)
{
    uintptr_t pc = saved->return_address, fp = saved->frame_pointer;
    for (const struct object *object = NULL; sp <= last;) {
        object = object && object_holds(object, pc) ? object : object_at(pc);
        const struct plan_saves *saves = object ? saves_at(object, pc) : NULL;
        if (!saves || saves->kind == PLAN_FRAME_UNKNOWN)
            break;
        bool is_realigned = saves->kind == PLAN_FRAME_REALIGNED;
        uintptr_t above = (saves->kind == PLAN_FRAME_FROM_SP ? sp : fp) + (uintptr_t)saves->offset;
        if (is_realigned)
            above = above >= sp && fp <= last ? *(const uintptr_t *)above : 0;
        if (above <= sp || above > last + RETURN_ADDRESS_BYTES)
            break;
        const uintptr_t *return_slot = (const uintptr_t *)above - 1;
        const uintptr_t *first_slot = is_realigned ? (const uintptr_t *)fp : return_slot;
        for (unsigned slots = saves->slots; slots; slots &= slots - 1)
            seal_word(sealing, first_slot - __builtin_ctz(slots));
        if (is_realigned)
            seal_word(sealing, return_slot);
        if (is_realigned || saves->frame_pointer_slot)
            fp = *(first_slot - saves->frame_pointer_slot);
        pc = *return_slot;
        sp = above;
    }
    seal_by_value(sealing, sp, last);
}

static bool is_shared(size_t stack_index)
{
    return stack_index == STACK_NATIVE ||
           (stack_index > STACK_NATIVE && compartment_of_stack(stack_index)->has_shared_stack);
}

static void seal_caller(struct sealing *sealing, struct context *context,
                        struct trusted_frame *frame)
{
    size_t index = word_stack_index(frame->caller);
    const struct stack *stack = &context->stacks[index];
    uintptr_t last = frame_before(frame)->callee_sp;
    /* What calls a signal's handler goes on with all rights, and none of it is the handler's. */
    if (frame->caller_role == ROLE_OF_RUNTIME && !(frame_flags(frame) & FRAME_SIGNAL) &&
        (frame_flags(frame_before(frame)) & FRAME_SIGNAL)) {
        seal_all(sealing, frame->caller_sp + RETURN_ADDRESS_BYTES, last);
        return;
    }
    if (!is_shared(index) || !stack_holds(stack, frame->caller_sp) || !stack_holds(stack, last))
        return;
    if (frame_flags(frame) & FRAME_SIGNAL)
        seal_by_value(sealing, frame->caller_sp, last);
    else
        seal_calls(sealing, &frame->saved, frame->caller_sp + RETURN_ADDRESS_BYTES, last);
}

static bool is_sealed(const struct context *context, const struct trusted_frame *frame)
{
    return frame == context->bottom || (frame_flags(frame) & FRAME_SEALED);
}

static void make_room(struct context *context)
{
    size_t size = capacity_of(context) * sizeof(struct sealed_word);
    struct sealed_word *words = keys_allocate(size);
    if (!words)
        refuse("cannot guard a shared stack: %s", shortage_cause());
    if (!__sync_bool_compare_and_swap(&context->sealed_words, NULL, words))
        sys(munmap, words, size);
}

/* A signal's handler may do the same in the middle of this. It then writes the same words. */
static bool seal_frames(struct context *context, bool is_for_wait)
{
    size_t capacity = capacity_of(context);
    if (!context->sealed_words)
        make_room(context);
    struct trusted_frame *frame = context->top;
    for (uint32_t gap = 0; !is_sealed(context, frame); frame -= gap) {
        gap = (uint32_t)(frame - frame_before(frame));
        frame_before(frame)->to_next = gap;
    }
    struct sealing sealing = {context->sealed_words, 0, capacity, is_for_wait, false};
    while (frame != context->top) {
        frame += frame->to_next;
        sealing.count = first_word_of(frame);
        seal_caller(&sealing, context, frame);
        if (sealing.is_incomplete)
            return false;
        frame->sealed_end = (uint32_t)sealing.count;
        frame->flags |= FRAME_SEALED;
        IN_ORDER();
        frame->caller_top |= FRAME_TOP_FLAGGED;
    }
    return true;
}

void returns_seal(struct context *context)
{
    seal_frames(context, false);
}

static _Noreturn void report(const struct sealed_word *word, union compartment_word owner,
                             const char *callee)
{
    struct site_names names;
    site_spell(word->value, &names);
    bool is_return = object_is_code(word->value);
    size_t index = word_stack_index(owner);
    violation_stop("policy forbids changing a saved %s%s%s on the stack of %s: the word at 0x%lx "
                   "became 0x%lx during a call to %s, and no share covers it",
                   is_return ? "return address" : "register", is_return ? " into " : "",
                   is_return ? (*site_name(&names) ? site_name(&names) : "a crossing") : "",
                   index < STACK_NATIVE ? "a signal" : compartment_of_stack(index)->name,
                   word->place & ~GUESSED, word_now(word), callee);
}

void returns_check(const struct context *context, struct trusted_frame *frame)
{
    if (frame == context->bottom || !(frame_flags(frame) & FRAME_SEALED))
        return;
    const struct sealed_word *word = context->sealed_words + first_word_of(frame);
    for (const struct sealed_word *end = context->sealed_words + frame->sealed_end; word < end;
         word++)
        if (word_now(word) != word->value && !is_harmless(word))
            report(word, frame->caller, object_compartment_name(frame->entered));
}

void returns_check_all(const struct context *context)
{
    for (struct trusted_frame *frame = context->top; frame > context->bottom;
         frame = frame_before(frame))
        returns_check(context, frame);
}

void returns_check_owner(const struct context *context, const struct compartment *owner)
{
    struct trusted_frame *frame = context->top;
    for (int depth = 0; depth < FRAMES_CHECKED_EARLY && frame > context->bottom;
         depth++, frame = frame_before(frame))
        if (frame->caller.id == owner->word.id)
            returns_check(context, frame);
}

size_t returns_seal_wait(const struct registers *registers, uintptr_t sp)
{
    struct context *context = context_current();
    if (!regions_share_stacks || !threads_first()->next ||
        !is_where_expected(context, registers->sp) || context->top == context->bottom ||
        !seal_frames(context, true))
        return 0;
    size_t first = context->top->sealed_end;
    if (!is_shared(word_stack_index(context->current)) || first + WAIT_WORDS > capacity_of(context))
        return 0;
    struct sealing sealing = {context->sealed_words + first, 0, WAIT_WORDS, true, false};
    seal_all(&sealing, sp, registers->sp - RED_ZONE_BYTES);
    if (!(frame_flags(context->top) & FRAME_SIGNAL))
        seal_calls(&sealing, &registers->saved, registers->sp, context->top->callee_sp);
    return sealing.count;
}

void returns_check_wait(size_t count)
{
    const struct context *context = context_current();
    for (size_t i = 0; i < count; i++) {
        const struct sealed_word *word = &context->sealed_words[context->top->sealed_end + i];
        if (word_now(word) != word->value)
            report(word, context->current, "the kernel");
    }
}

void returns_release(struct context *context)
{
    if (context->sealed_words)
        sys(munmap, context->sealed_words, capacity_of(context) * sizeof(struct sealed_word));
}
