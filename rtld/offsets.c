/* What assembly needs to know of the structures above it (layout.h). This is not linked. */
#include "rtld/core/object.h"
#include "rtld/core/rights.h"

ASSERT_OFFSET(context, current.tag, CONTEXT_TAG);
ASSERT_OFFSET(context, self, CONTEXT_SELF);
ASSERT_OFFSET(context, thread, CONTEXT_THREAD);
ASSERT_OFFSET(thread, own_stack, THREAD_OWN_STACK);
ASSERT_OFFSET(compartment, word.stack_offset, 0);
_Static_assert(sizeof(struct trusted_frame) == 128, "frames are aligned to their size");
_Static_assert(STACK_WORDS * 2 == sizeof(struct role), "a stack's offset leads to its roles");
_Static_assert(VERDICT_CALLER_SHIFT >= ADDRESS_BITS && !(GATE_BODY & VERDICT_CROSSES),
               "a verdict's fields");

__attribute__((used)) static void tell_assembly(void)
{
    OFFSET(CONTEXT_CURRENT, context, current);
    OFFSET(CONTEXT_TOP, context, top);
    OFFSET(CONTEXT_BOTTOM, context, bottom);
    OFFSET(CONTEXT_COPIED_WORDS, context, copied_words);
    OFFSET(CONTEXT_YIELDING, context, yielding);
    OFFSET(CONTEXT_ROLE, context, role);
    OFFSET(CONTEXT_OPENED, context, opened);
    OFFSET(CONTEXT_RESUMED_PC, context, resumed_pc);
    OFFSET(CONTEXT_THREAD_POINTER, context, thread_pointer);
    OFFSET(CONTEXT_IS_FLOATING, context, is_floating);
    OFFSET(THREAD_NEXT, thread, next);
    OFFSET(THREAD_POINTER, thread, thread_pointer);
    OFFSET(THREAD_IS_GUEST, thread, is_guest);
    OFFSET(THREAD_SELECTOR, thread, syscall_selector);
    OFFSET(THREAD_ASKED_STACK, thread, asked_stack);
    OFFSET(THREAD_RESUMPTION, thread, resumption);
    OFFSET(OWN_CALLER_SP, own_stack, caller_sp);
    OFFSET(OWN_CALLER_ROLE, own_stack, caller_role);
    OFFSET(OWN_SYSCALL, own_stack, syscall);
    OFFSET(PART_OBJECT, gate_part, object);
    OFFSET(OBJECT_BASE, object, base);
    OFFSET(OBJECT_SIZE, object, size);
    OFFSET(COMPARTMENT_OBJECT, compartment, object);
    OFFSET(ROLE_FLAGS, role, flags);
    OFFSET(STACK_TOP, context, stacks[0].top);
    OFFSET(STACK_QUICK_LIMIT, context, stacks[0].quick_limit);
    OFFSET(STACK_LOW, context, stacks[0].low);
    OFFSET(FRAME_CALLER_SP, trusted_frame, caller_sp);
    OFFSET(FRAME_CALLER, trusted_frame, caller);
    OFFSET(FRAME_CALLER_TOP, trusted_frame, caller_top);
    OFFSET(FRAME_CALLEE_SP, trusted_frame, callee_sp);
    OFFSET(FRAME_CALLEE_ROLE, trusted_frame, callee_role);
    OFFSET(FRAME_CLEARED, trusted_frame, cleared);
    OFFSET(FRAME_RESTING_TOP, trusted_frame, resting_top);
    OFFSET(FRAME_FIRST_ARGUMENT, trusted_frame, first_argument);
    OFFSET(FRAME_ARGUMENT_BYTES, trusted_frame, argument_bytes);
    OFFSET(FRAME_COPIED_END, trusted_frame, copied_end);
    OFFSET(FRAME_FLAGS, trusted_frame, flags);
    OFFSET(FRAME_CALLER_ROLE, trusted_frame, caller_role);
    OFFSET(FRAME_ENTERED, trusted_frame, entered);
    TELL(COMPARTMENT_BYTES, sizeof(struct compartment));
    TELL(ROLE_BYTES, sizeof(struct role));
    TELL(FRAME_BYTES, sizeof(struct trusted_frame));
    TELL(NATIVE_STACK_OFFSET, STACK_NATIVE * STACK_WORDS);
    /* Offsets below this are those of stacks that several compartments may run on. */
    TELL(SHARED_STACK_OFFSETS, (STACK_NATIVE + 1) * STACK_WORDS);
    TELL(FRAME_FLAG_TAIL, FRAME_TAIL);
    TELL(FRAME_FLAG_YIELDS, FRAME_YIELDS);
    TELL(FRAME_FLAG_COPIED, FRAME_COPIED);
    TELL(FRAME_FLAG_PASSES_RBP, FRAME_PASSES_RBP);
    TELL(FRAME_FLAG_COPIES_BACK, FRAME_COPIES_BACK);
    TELL(FRAME_FLAG_SHOWS_CALLER, FRAME_SHOWS_CALLER);
    TELL(SITE_FROM_SP, PLAN_FRAME_FROM_SP);
    TELL(SITE_FROM_FP, PLAN_FRAME_FROM_FP);
}
