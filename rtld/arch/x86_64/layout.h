/*
 * The numbers that assembly and C share. Assembly gets the offsets in structures from offsets.h,
 * which the build makes from offsets.c and rtld/offsets.c.
 */
#ifndef ARCH_LAYOUT_H
#define ARCH_LAYOUT_H

#ifdef __ASSEMBLER__
#include "offsets.h"
#endif

/* Fixed, for inline assembly and the tests. The running struct context is at %gs. */
#define CONTEXT_SELF 16
#define CONTEXT_THREAD 24
#define THREAD_OWN_STACK 64
#define REGISTERS_BYTES 152

#define SELECTOR_ALLOWS 0
#define SELECTOR_BLOCKS 1

#define ENTRY_NUMBER_OF_CALL 0
#define ENTRY_NUMBER_OF_RETURN 1
#define ENTRY_NUMBER_OF_SYSCALL 2
#define ENTRY_NUMBER_OF_LANDING 3
#define ENTRY_NUMBER_OF_HANDLER_RETURN 4

/* What arch_attempt does. The last has the kernel write a word. */
#define ATTEMPT_SYSCALL 0
#define ATTEMPT_READ 1
#define ATTEMPT_WRITE 2
#define ATTEMPT_KERNEL_WRITE 3

/* struct gate_record */
#define RECORD_NEEDS_GENERAL 0x7fff /* The hook, and the oddities after it but the last. */

/* struct trusted_frame */
#define FRAME_TOP_FLAGGED 1

/* struct role */
#define ROLE_HAS_SHARED_STACK 0x100 /* On the even role of whoever has the stack. */
#define ROLE_SERVES 1
#define ROLE_WRITES_STACKS 2
#define ROLE_IS_CONFINED 4
#define ROLE_BORROWS_RIGHTS 8
#define ROLE_IS_ISOLATED 16
#define ROLE_IS_CAGED 32

#define RED_ZONE_BYTES 128
#define DIRECT_SYSCALL_COUNT 512
#define TRAP_FLAG 0x100

/* rtld/core/frame_check.c. */
#define COPIED_WORD_SHIFT 4
#define COPIED_WORD_GUESSED 1
#define FEWEST_COPIED_WORDS 65536
/* For the frames between the top crossing and a system call. A signal's frame leaves them clear. */
#define WAIT_WORDS 512
/* How far down a callback looks for what its caller may have changed. A return finds the rest. */
#define FRAMES_CHECKED_EARLY 8

/* rtld/keys/lending.c. A stack's offset and a gate's address make an index, times 4. */
#define CHOICE_STACK_BITS 16
#define CHOICE_ADDRESS_SHIFT 3
#define CHOICE_OFFSET_MASK 0xfffc

/* union unwind_rule */
#define RULE_BITS 12
#define RULE_OFFSET_BITS 20
#define RULE_COUNT_BITS 3
#define RULE_SLOT_BITS 5
#define RULE_ADDRESS_SHIFT (RULE_OFFSET_BITS + 1 + RULE_COUNT_BITS + RULE_SLOT_BITS)

/* The tables of trampolines/memo.h. */
#define VERDICT_BITS 14
#define VERDICT_CALLER_SHIFT 47
/* Its low bits put one function's verdicts for successive callers in successive slots. */
#define VERDICT_MULTIPLIER 0x9e3779b97f4a0008
#define VERDICT_CROSSES 1
#define CALL_SITE_BITS 12
#define SITE_KIND_BITS 2
#define SITE_OFFSET_BITS 27
#define SITE_ADDRESS_SHIFT (SITE_KIND_BITS + SITE_OFFSET_BITS)
#define SITE_IN_NO_OBJECT 3

#endif
