/* Ties the offsets that assembly uses (layout.h) to the structures of the layers above it. */
#include "rtld/core/object.h"
#include "rtld/core/rights.h"

ASSERT_OFFSET(context, current, CONTEXT_CURRENT);
ASSERT_OFFSET(context, current.tag, CONTEXT_TAG);
ASSERT_OFFSET(context, top, CONTEXT_TOP);
ASSERT_OFFSET(context, self, CONTEXT_SELF);
ASSERT_OFFSET(context, bottom, CONTEXT_BOTTOM);
ASSERT_OFFSET(context, copied_words, CONTEXT_COPIED_WORDS);
ASSERT_OFFSET(context, role, CONTEXT_ROLE);
ASSERT_OFFSET(context, opened, CONTEXT_OPENED);
ASSERT_OFFSET(context, resumed_pc, CONTEXT_RESUMED_PC);
ASSERT_OFFSET(context, thread, CONTEXT_THREAD);
ASSERT_OFFSET(context, thread_pointer, CONTEXT_THREAD_POINTER);
ASSERT_OFFSET(context, is_floating, CONTEXT_IS_FLOATING);
ASSERT_OFFSET(thread, next, THREAD_NEXT);
ASSERT_OFFSET(thread, thread_pointer, THREAD_POINTER);
ASSERT_OFFSET(thread, is_guest, THREAD_IS_GUEST);
ASSERT_OFFSET(thread, syscall_selector, THREAD_SELECTOR);
ASSERT_OFFSET(thread, own_stack, THREAD_OWN_STACK);
ASSERT_OFFSET(thread, asked_stack, THREAD_ASKED_STACK);
ASSERT_OFFSET(thread, resumption, THREAD_RESUMPTION);
ASSERT_OFFSET(own_stack, caller_sp, OWN_CALLER_SP);
ASSERT_OFFSET(own_stack, caller_role, OWN_CALLER_ROLE);
ASSERT_OFFSET(own_stack, syscall, OWN_SYSCALL);
ASSERT_OFFSET(gate_part, object, PART_OBJECT);
ASSERT_OFFSET(object, base, OBJECT_BASE);
ASSERT_OFFSET(object, size, OBJECT_SIZE);
ASSERT_OFFSET(compartment, word.stack_offset, 0);
ASSERT_OFFSET(compartment, object, COMPARTMENT_OBJECT);
_Static_assert(sizeof(struct compartment) == COMPARTMENT_BYTES, "COMPARTMENT_BYTES");
ASSERT_OFFSET(role, flags, ROLE_FLAGS);
_Static_assert(sizeof(struct role) == ROLE_BYTES, "ROLE_BYTES");
ASSERT_OFFSET(context, stacks[0].top, STACK_TOP);
ASSERT_OFFSET(context, stacks[0].quick_limit, STACK_QUICK_LIMIT);
ASSERT_OFFSET(context, stacks[0].low, STACK_LOW);
_Static_assert(SHARED_STACK_OFFSETS == (STACK_NATIVE + 1) * STACK_WORDS, "SHARED_STACK_OFFSETS");
_Static_assert(NATIVE_STACK_OFFSET == STACK_NATIVE * STACK_WORDS && STACK_WORDS * 2 == ROLE_BYTES,
               "NATIVE_STACK_OFFSET");
ASSERT_OFFSET(trusted_frame, caller_sp, FRAME_CALLER_SP);
ASSERT_OFFSET(trusted_frame, caller, FRAME_CALLER);
ASSERT_OFFSET(trusted_frame, caller_top, FRAME_CALLER_TOP);
ASSERT_OFFSET(trusted_frame, callee_sp, FRAME_CALLEE_SP);
ASSERT_OFFSET(trusted_frame, callee_role, FRAME_CALLEE_ROLE);
ASSERT_OFFSET(trusted_frame, cleared, FRAME_CLEARED);
ASSERT_OFFSET(trusted_frame, resting_top, FRAME_RESTING_TOP);
ASSERT_OFFSET(trusted_frame, first_argument, FRAME_FIRST_ARGUMENT);
ASSERT_OFFSET(trusted_frame, argument_bytes, FRAME_ARGUMENT_BYTES);
ASSERT_OFFSET(trusted_frame, copied_end, FRAME_COPIED_END);
ASSERT_OFFSET(trusted_frame, flags, FRAME_FLAGS);
ASSERT_OFFSET(trusted_frame, caller_role, FRAME_CALLER_ROLE);
ASSERT_OFFSET(trusted_frame, entered, FRAME_ENTERED);
_Static_assert(sizeof(struct trusted_frame) == FRAME_BYTES, "FRAME_BYTES");
_Static_assert(FRAME_TAIL == FRAME_FLAG_TAIL && FRAME_YIELDS == FRAME_FLAG_YIELDS &&
                   FRAME_COPIED == FRAME_FLAG_COPIED && FRAME_PASSES_RBP == FRAME_FLAG_PASSES_RBP &&
                   FRAME_SHOWS_CALLER == FRAME_FLAG_SHOWS_CALLER &&
                   FRAME_COPIES_BACK == FRAME_FLAG_COPIES_BACK,
               "flags");

_Static_assert(SITE_FROM_SP == PLAN_FRAME_FROM_SP && SITE_FROM_FP == PLAN_FRAME_FROM_FP, "kinds");
_Static_assert(VERDICT_CALLER_SHIFT >= ADDRESS_BITS && !(GATE_BODY & VERDICT_CROSSES),
               "a verdict's fields");
