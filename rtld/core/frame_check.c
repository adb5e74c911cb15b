#include "rtld/core/frame_check.h"

#include "rtld/core/memory.h"
#include "rtld/core/object.h"
#include "rtld/core/rights.h"
#include "rtld/core/shortage.h"
#include "rtld/core/site_names.h"
#include "rtld/core/thread.h"
#include "rtld/core/unwind.h"
#include "rtld/core/violation.h"

#define WORDS_PER_FRAME 8
#define HINT_COUNT 1024

bool stacks_are_shared;

struct copied_word {
    uintptr_t place; /* Plus COPIED_WORD_GUESSED, if it only looks like a return address. */
    uintptr_t value;
};
_Static_assert(sizeof(struct copied_word) == 1 << COPIED_WORD_SHIFT, "assembly copies them too");

struct copies {
    struct copied_word *words;
    size_t count, capacity;
    /* Before a wait nothing is guessed, since the kernel and other threads write stale locals. */
    bool is_for_wait, is_incomplete;
};

static size_t capacity_of(const struct context *context)
{
    return FEWEST_COPIED_WORDS + WORDS_PER_FRAME * (size_t)(context->end - context->bottom);
}

static void add_word(struct copies *copies, struct copied_word word)
{
    if (copies->count < copies->capacity)
        copies->words[copies->count++] = word;
    else if (copies->is_for_wait)
        copies->is_incomplete = true;
    else
        refuse("cannot guard more than %lu saved words on shared stacks", copies->capacity);
}

static void copy_word(struct copies *copies, const uintptr_t *place)
{
    add_word(copies, (struct copied_word){(uintptr_t)place, *place});
}

static uint32_t first_word_of(struct trusted_frame *frame)
{
    return frame_before(frame)->copied_end + (frame_flags(frame) & FRAME_SIGNAL ? WAIT_WORDS : 0);
}

static bool may_be_return_address(uintptr_t word)
{
    return object_is_code(word) && !gate_body_of(word);
}

/* For code with no unwind table: copies each word that looks like a return address. */
static void copy_by_value(struct copies *copies, uintptr_t sp, uintptr_t last)
{
    copies->is_incomplete |= copies->is_for_wait && sp <= last;
    for (sp = align_up(sp, sizeof sp); !copies->is_for_wait && sp <= last; sp += sizeof sp)
        if (may_be_return_address(*(const uintptr_t *)sp))
            add_word(copies,
                     (struct copied_word){sp + COPIED_WORD_GUESSED, *(const uintptr_t *)sp});
}

static uintptr_t word_now(const struct copied_word *word)
{
    return *(const uintptr_t *)(word->place & ~(uintptr_t)COPIED_WORD_GUESSED);
}

/* A guess may be what an earlier call left in a buffer. Data in its place can take no control. */
static bool is_harmless(const struct copied_word *word)
{
    uintptr_t now = word_now(word);
    return (word->place & COPIED_WORD_GUESSED) && !object_is_code(now) && !object_with_stub(now);
}

/* The same few calls are looked up again and again. A hint is checked, so it never goes stale. */
static const struct plan_saves *saves_at(const struct object *object, uintptr_t pc)
{
    static uint32_t hints[HINT_COUNT];
    const struct plan_saves *rows = object_table(object, PLAN_SAVES, struct plan_saves);
    uint32_t hint = __atomic_load_n(&hints[pc % HINT_COUNT], __ATOMIC_RELAXED);
    if (hint + 1 < object_count(object, PLAN_SAVES) && rows[hint].address <= pc - object->base &&
        pc - object->base < rows[hint + 1].address)
        return &rows[hint];
    const struct plan_saves *row = object_row(object, PLAN_SAVES, struct plan_saves, pc);
    if (row)
        __atomic_store_n(&hints[pc % HINT_COUNT], (uint32_t)(row - rows), __ATOMIC_RELAXED);
    return row;
}

/* `last` is where the oldest function has its return address. */
static void copy_calls(struct copies *copies, const struct saved_registers *saved, uintptr_t sp,
                       uintptr_t last)
{
    struct unwinding at = {saved->return_address, sp, saved->frame_pointer};
    for (const struct object *object = NULL; at.sp <= last;) {
        object = object && object_holds(object, at.pc) ? object : object_at(at.pc);
        const struct plan_saves *saves = object ? saves_at(object, at.pc - 1) : NULL;
        uintptr_t pc = at.pc;
        const uintptr_t *first_slot = unwind_step(&at, saves, last);
        if (!first_slot)
            break;
        union unwind_rule rule;
        if (!unwind_recall(pc, &rule))
            unwind_remember(pc, saves);
        for (unsigned slots = saves->slots; slots; slots &= slots - 1)
            copy_word(copies, first_slot - __builtin_ctz(slots));
        if (saves->kind == PLAN_FRAME_REALIGNED)
            copy_word(copies, (const uintptr_t *)at.sp - 1);
    }
    copy_by_value(copies, at.sp, last);
}

static bool is_shared(size_t stack_index)
{
    return stack_index == STACK_NATIVE ||
           (stack_index > STACK_NATIVE &&
            (roles[2 * (stack_index - STACK_NATIVE)].flags & ROLE_HAS_SHARED_STACK));
}

static void copy_caller(struct copies *copies, struct context *context, struct trusted_frame *frame)
{
    size_t index = word_stack_index(frame->caller);
    const struct stack *stack = &context->stacks[index];
    uintptr_t last = frame_before(frame)->callee_sp;
    if (!is_shared(index) || !stack_holds(stack, frame->caller_sp) || !stack_holds(stack, last))
        return;
    if (frame_flags(frame) & FRAME_SIGNAL)
        copy_by_value(copies, frame->caller_sp, last);
    else
        copy_calls(copies, &frame->saved, frame->caller_sp + RETURN_ADDRESS_BYTES, last);
}

static bool is_copied(const struct context *context, const struct trusted_frame *frame)
{
    return frame == context->bottom || (frame_flags(frame) & FRAME_COPIED);
}

static void make_room(struct context *context)
{
    size_t size = capacity_of(context) * sizeof(struct copied_word);
    struct copied_word *words = sys_allocate(size);
    if (!words)
        refuse("cannot guard a shared stack: %s", shortage_cause());
    memory_hide((uintptr_t)words, size);
    if (!__sync_bool_compare_and_swap(&context->copied_words, NULL, words))
        sys(munmap, words, size);
}

/* A signal's handler may do the same in the middle of this. It then writes the same words. */
static bool copy_frames(struct context *context, bool is_for_wait)
{
    size_t capacity = capacity_of(context);
    if (!context->copied_words)
        make_room(context);
    struct trusted_frame *frame = context->top;
    for (uint32_t gap = 0; !is_copied(context, frame); frame -= gap) {
        gap = (uint32_t)(frame - frame_before(frame));
        frame_before(frame)->to_next = gap;
    }
    struct copies copies = {context->copied_words, 0, capacity, is_for_wait, false};
    while (frame != context->top) {
        frame += frame->to_next;
        copies.count = first_word_of(frame);
        copy_caller(&copies, context, frame);
        if (copies.is_incomplete)
            return false;
        frame->copied_end = (uint32_t)copies.count;
        frame->flags |= FRAME_COPIED;
        IN_ORDER();
        frame->caller_top |= FRAME_TOP_FLAGGED;
    }
    return true;
}

void frame_check_copy(struct context *context)
{
    copy_frames(context, false);
}

static _Noreturn void report(const struct copied_word *word, union compartment_word owner,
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
                   word->place & ~(uintptr_t)COPIED_WORD_GUESSED, word_now(word), callee);
}

void frame_check(const struct context *context, struct trusted_frame *frame)
{
    if (frame == context->bottom || !(frame_flags(frame) & FRAME_COPIED))
        return;
    const struct copied_word *word = context->copied_words + first_word_of(frame);
    for (const struct copied_word *end = context->copied_words + frame->copied_end; word < end;
         word++)
        if (word_now(word) != word->value && !is_harmless(word))
            report(word, frame->caller,
                   object_with_stub(frame->entered) ? gate_compartment(frame->entered)->name
                                                    : "a signal's handler");
}

void frame_check_all(const struct context *context)
{
    for (struct trusted_frame *frame = context->top; frame > context->bottom;
         frame = frame_before(frame))
        frame_check(context, frame);
}

void frame_check_owner(const struct context *context, const struct compartment *owner)
{
    struct trusted_frame *frame = context->top;
    for (int depth = 0; depth < FRAMES_CHECKED_EARLY && frame > context->bottom;
         depth++, frame = frame_before(frame))
        if (frame->caller.id == owner->word.id)
            frame_check(context, frame);
}

size_t frame_check_copy_for_wait(const struct registers *registers)
{
    struct context *context = context_current();
    if (!stacks_are_shared || !threads_first()->next ||
        !is_where_expected(context, registers->sp) || context->top == context->bottom ||
        !copy_frames(context, true))
        return 0;
    size_t first = context->top->copied_end;
    if (!is_shared(word_stack_index(context->current)) || first + WAIT_WORDS > capacity_of(context))
        return 0;
    struct copies copies = {context->copied_words + first, 0, WAIT_WORDS, true, false};
    if (!(frame_flags(context->top) & FRAME_SIGNAL))
        copy_calls(&copies, &registers->saved, registers->sp, context->top->callee_sp);
    return copies.count;
}

void frame_check_after_wait(size_t count)
{
    const struct context *context = context_current();
    for (size_t i = 0; i < count; i++) {
        const struct copied_word *word = &context->copied_words[context->top->copied_end + i];
        if (word_now(word) != word->value)
            report(word, context->current, "the kernel");
    }
}

void frame_check_release(struct context *context)
{
    if (context->copied_words)
        sys(munmap, context->copied_words, capacity_of(context) * sizeof(struct copied_word));
}
