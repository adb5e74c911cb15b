/* The offsets that assembly uses. machine.c and rtld/offsets.c tie each to its C structure. */
#ifndef ARCH_LAYOUT_H
#define ARCH_LAYOUT_H

/* struct context, at %gs */
#define CONTEXT_CURRENT 0
#define CONTEXT_TOP 8
#define CONTEXT_SELF 16
#define CONTEXT_THREAD 24
#define CONTEXT_THREAD_POINTER 32
#define CONTEXT_BOTTOM 40
#define CONTEXT_IS_FLOATING 76
#define CONTEXT_ROLE 112
#define CONTEXT_OPENED 116
#define CONTEXT_COPIED_WORDS 120
#define CONTEXT_RESUMED_PC 128
#define CONTEXT_STACKS 160

/* struct stack, at %gs:CONTEXT_STACKS + 8 * a compartment word's stack_offset */
#define STACK_TOP (CONTEXT_STACKS + 0)
#define STACK_QUICK_LIMIT (CONTEXT_STACKS + 8)
#define STACK_LOW (CONTEXT_STACKS + 16)
/* Offsets below this are those of stacks that several compartments may run on. */
#define SHARED_STACK_OFFSETS 12
#define NATIVE_STACK_OFFSET 8

/* struct thread */
#define THREAD_NEXT 0
#define THREAD_POINTER 48
#define THREAD_IS_GUEST 57
#define THREAD_SELECTOR 59
#define THREAD_OWN_STACK 64
#define THREAD_ASKED_STACK 72
#define THREAD_RESUMPTION 96
#define SELECTOR_ALLOWS 0
#define SELECTOR_BLOCKS 1

/* struct own_stack, after its struct saved_registers */
#define OWN_CALLER_SP 56
#define OWN_CALLER_ROLE 64
#define OWN_SYSCALL 72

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

/* struct trampolines */
#define TRAMPOLINES_REMEMBERED 8
#define TRAMPOLINES_DEPART 48

/* ucontext_t */
#define UCONTEXT_R8 40
#define UCONTEXT_RSP 160

/* struct gate_record */
#define RECORD_STACK_BYTES 4
#define RECORD_HOOK 8
#define RECORD_ODDITIES 9
#define RECORD_TRAITS 10
#define RECORD_HIDES 12
#define RECORD_CLEARS 16
#define RECORD_NEEDS_GENERAL 0x7fff /* The hook, and the oddities after it but the last. */

/* struct gate_part, and struct object */
#define PART_OBJECT 8
#define OBJECT_BASE 8
#define OBJECT_SIZE 16

/* struct compartment, which starts with its word */
#define COMPARTMENT_OBJECT 24
#define COMPARTMENT_BYTES 136

/* struct saved_registers, which starts both of the next two */
#define SAVED_RBP 0
#define SAVED_RETURN 8
#define SAVED_RBX 16
#define SAVED_R12 24
#define SAVED_R13 32
#define SAVED_R14 40
#define SAVED_R15 48

/* struct trusted_frame */
#define FRAME_CALLER_SP 56
#define FRAME_CALLER 64
#define FRAME_CALLER_TOP 72
#define FRAME_CALLEE_SP 80
#define FRAME_CALLEE_ROLE 88
#define FRAME_CLEARED 92
#define FRAME_RESTING_TOP 96
#define FRAME_FIRST_ARGUMENT 96
#define FRAME_ARGUMENT_BYTES 104
#define FRAME_COPIED_END 108
#define FRAME_FLAGS 112
#define FRAME_CALLER_ROLE 116
#define FRAME_ENTERED 120
#define FRAME_BYTES 128

#define FRAME_FLAG_TAIL 1
#define FRAME_FLAG_YIELDS 2
#define FRAME_FLAG_COPIED 16
#define FRAME_FLAG_PASSES_RBP 32
#define FRAME_FLAG_COPIES_BACK 64
#define FRAME_FLAG_SHOWS_CALLER 128
#define FRAME_TOP_FLAGGED 1

/* struct role */
#define ROLE_FLAGS 4
#define ROLE_BYTES 8
#define ROLE_HAS_SHARED_STACK 0x100 /* On the even role of whoever has the stack. */
#define ROLE_SERVES 1
#define ROLE_WRITES_STACKS 2
#define ROLE_IS_CONFINED 4
#define ROLE_BORROWS_RIGHTS 8
#define ROLE_IS_ISOLATED 16
#define ROLE_IS_CAGED 32

/* struct registers */
#define REGISTERS_ARGUMENTS 56
#define REGISTERS_RDI 56
#define REGISTERS_RSI 64
#define REGISTERS_RDX 72
#define REGISTERS_RCX 80
#define REGISTERS_R8 88
#define REGISTERS_R9 96
#define REGISTERS_R10 104
#define REGISTERS_RAX 112
#define REGISTERS_CALLEE 120
#define REGISTERS_SP 128
#define REGISTERS_PC 136
#define REGISTERS_R11 144
#define REGISTERS_BYTES 152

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
#define SITE_FROM_SP 1
#define SITE_FROM_FP 2
#define SITE_IN_NO_OBJECT 3

#endif
