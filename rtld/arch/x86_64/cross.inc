/*
 * The two legs of a crossing. rtld/core/context.h describes the state that they change.
 *
 * At each label:  Stack    whose stack %rsp is on
 *                 Current  whom %gs:CONTEXT_CURRENT names
 *                 Holds    the registers that matter. A call may follow any convention, so
 *                          "arguments" and "results" are all the scratch registers not named.
 *
 * A signal may arrive at any instruction. That is safe because of the order of the steps:
 *
 *     call:    write the frame, push it, lower the caller's stack top, set Current, move %rsp
 *     return:  move %rsp, set Current, restore the caller's stack top, pop the frame
 *
 * The signal's handler leaves the frame above the top alone, and between the labels .Lcrossing and
 * .Lcrossing_end it knows that %rsp may be on the stack of the top frame's caller.
 *
 * This is assembled for each value of HAS_AVX and KEYED, with TRAMPOLINES defined. Only AVX instructions
 * clear the upper halves of the vector registers, and on a processor that has them SSE instructions can
 * stall. If KEYED, rights are all from take_all_rights to close_rights, and elsewhere the role's.
 */
#include "gate.h"
#include "registers.inc"
#include "rights.inc"
#include "clear.inc"

        .hidden convention_clearable, memo_loader

/* A power of two. */
#define MOST_REMEMBERED_BYTES 2048

/* Saves the callee-saved registers above the top frame, points rbp there, and takes r10 back. */
.macro  begin_frame
        mov     %gs:CONTEXT_TOP, %r10
        sub     $-FRAME_BYTES, %r10
        store_saved %r10
        mov     %r10, %rbp
        cfi_saved_at DWARF_RBP
        .if     !KEYED
        movswl  RECORD_CLEARS - GATE_BODY(%r11), %r10d
        and     convention_clearable(%rip), %r10d
        mov     %r10d, FRAME_CLEARED(%rbp)
        .endif
        mov     -16(%rsp), %r10
.endm

/* Calls `target`, or if KEYED `entry`, with the struct registers at %rsp. Leaves that in %rbx. */
.macro  call_with_registers target, entry
        mov     %rsp, %rbx
        .cfi_def_cfa_register %rbx
        cfi_saved_at DWARF_RBX
        and     $-16, %rsp
        mov     %rbx, %rdi
        .if     KEYED
        mov     $\entry, %ecx
        call    arch_enter
        .else
        call    \target
        .endif
.endm

/* Undoes that, up to the stack pointer's return to where it was. */
.macro  restore_registers
        mov     %rbx, %rsp
        .cfi_def_cfa_register %rsp
        cfi_saved_at DWARF_RSP
        load_scratch %rsp
        mov     REGISTERS_R11(%rsp), %r11
        load_saved %rsp
        cfi_saved_in_place
        lea     REGISTERS_BYTES(%rsp), %rsp
        .cfi_adjust_cfa_offset -REGISTERS_BYTES
.endm

/* Holds: rbp, the frame. Leaves the callee's rax in r13, and the caller's word in rbx. */
.macro  return_to_caller_stack
        .if     !KEYED
        mov     -16(%rsp), %r13
        .endif
        mov     FRAME_CALLER_SP(%rbp), %rsp
        mov     FRAME_CALLER(%rbp), %rbx
        mov     %rbx, %gs:CONTEXT_CURRENT
        mov     SAVED_RETURN(%rbp), %r12
        mov     %r12, (%rsp)
.endm

.macro  leave_crossing
        mov     %r13, %rax
        load_saved %rbp
        .cfi_remember_state
        .cfi_def_cfa %rsp, 8
        .cfi_offset %rip, -8
        cfi_saved_in_place
        ret
        .cfi_restore_state
.endm

        .text
        .balign 64
        .cfi_startproc
        .cfi_personality 0x1b, crossing_personality

/*
 * From a gate, for a function with no stack arguments. Anything unusual goes to the general path.
 * Stack: the caller's, at the return address. Current: the caller.
 * Holds: arguments; r11, the function's body; -8(%rsp), the caller's r11.
 */
        .type   cloison_quick, @function
cloison_quick:
        .if     KEYED
        jmp     .Lremembered
        cfi_trusted_frame DWARF_RBP
.Lcrossing:
        .else
        mov     %r10, -16(%rsp)
        movzwl  %gs:CONTEXT_CURRENT, %r10d
        cmp     %gs:STACK_QUICK_LIMIT(, %r10, 8), %rsp
        jb      .Lunusual
        cmp     %gs:STACK_TOP(, %r10, 8), %rsp
        jae     .Lunusual
        begin_frame
        movslq  -GATE_BODY(%r11), %rbx
        mov     (%r11, %rbx), %rbx              /* the callee's word */
        mov     %gs:CONTEXT_CURRENT, %r13
        mov     (%rsp), %r12
        movzwl  %bx, %r14d
        mov     %gs:STACK_TOP(, %r14, 8), %r14
        lea     .Llanding(%rip), %r15
        cmp     %r12, %r15
        je      .Lquick_tail
        cmp     %bx, %r13w
        je      .Lundo                    /* the same stack */
        lea     -8(%r14), %r15
        test    %r14, %r14
        jz      .Lundo                    /* no stack yet */
        mov     %r12, SAVED_RETURN(%rbp)
        mov     %rsp, FRAME_CALLER_SP(%rbp)
        mov     %r13, FRAME_CALLER(%rbp)
        mov     %r15, FRAME_CALLEE_SP(%rbp)
        movzwl  %r13w, %r15d
        mov     -8(%rsp), %r13
        mov     %gs:STACK_TOP(, %r15, 8), %r12
        mov     %r12, FRAME_CALLER_TOP(%rbp)
        mov     %rbp, %gs:CONTEXT_TOP
        mov     %rsp, %r12
        and     $-16, %r12
        mov     %r12, %gs:STACK_TOP(, %r15, 8)
.Lcrossing:
        mov     %rbx, %gs:CONTEXT_CURRENT
        mov     %r14, %rsp
        cfi_trusted_frame DWARF_RBP
        .endif

/*
 * Stack: the callee's, at its arguments. Current: the callee.
 * Holds: arguments; r11, the target; r13, the caller's r11; rbp, the frame.
 */
.Lenter:
        .if     KEYED
        mov     %rdi, FRAME_FIRST_ARGUMENT(%rbp)
        .endif
        hand_over 0, .Lcall
        .cfi_endproc

/* GDB follows a backtrace onto a stack at a lower address only through a function of this name. */
        .cfi_startproc
        .cfi_personality 0x1b, crossing_personality
        cfi_trusted_frame DWARF_RBP
        .type   __morestack, @function
__morestack:
.Lcall:
        call    *-16(%rsp)

/*
 * From the callee's return, or from any code that jumps here.
 * Stack: the callee's. Current: the callee. Holds: results; rbp, which claims to be the top frame.
 */
.Llanding:
        mov     %rax, -16(%rsp)
        store_flags
        cmp     %gs:CONTEXT_TOP, %rbp
        jne     .Llost
/* As above, but rbp is the top frame, ax holds the flags, and the callee's rax is at -16(%rsp). */
.Lfound:
        .if     KEYED
        cmp     %gs:CONTEXT_YIELDING, %rbp
        jbe     .Llost
        mov     -16(%rsp), %r13
        mov     %eax, %r12d
        mov     %rcx, %r14
        mov     %rdx, %r15
        take_all_rights 1f
        cld                                     /* or the caller's copies would run backwards */
        mov     %gs:CONTEXT_TOP, %rbp
        cmpq    $0, FRAME_CALLER_SP(%rbp)
        je      arch_trap                       /* the bottom frame */
1:      mov     %r12d, %eax
        mov     %r14, %rcx
        mov     %r15, %rdx
        .endif
        testb   $FRAME_TOP_FLAGGED, FRAME_CALLER_TOP(%rbp)
        jnz     .Lflagged
.Lchecked:
        return_to_caller_stack
        mov     FRAME_CALLER_TOP(%rbp), %r12
        and     $~FRAME_TOP_FLAGGED, %r12       /* a signal's handler may have just set it */
        movzwl  %bx, %ebx
        mov     %r12, %gs:STACK_TOP(, %rbx, 8)
        lea     -FRAME_BYTES(%rbp), %r12
        .if     KEYED
        mov     FRAME_CALLER_ROLE(%rbp), %ebx
        mov     %ebx, %gs:CONTEXT_ROLE
        .endif
        mov     %r12, %gs:CONTEXT_TOP
        .if     KEYED
        lea     roles(%rip), %r12
        cmpl    $0, (%r12, %rbx, ROLE_BYTES)
        .endif
        mov     FRAME_CLEARED(%rbp), %ebx
        .if     KEYED
        jne     .Lleave_guarded
        cmp     $SET_SAVED | SET_FLAGS, %ebx
        je      .Lleave_without_flags
        .endif
        test    $~SET_ANY_SAVED, %ebx
        jnz     .Lclear
/* Stack: the caller's, at the return address. Current: the caller. Holds: results; ax; r13; rbp. */
.Lleave:
        load_flags
.Lleave_without_flags:
        leave_crossing
/* The same, with ebx, the set to clear. The first case is the C runtime's. */
.Lclear:
        cmp     $SET_SAVED | SET_SCRATCH, %ebx
        jne     .Lclear_any
        clear_scratch
        load_flags
        leave_crossing
.Lclear_any:
        clear_for_caller
        jmp     .Lleave
        .if     KEYED
/* The same, for a caller that does not have all rights. Rights: still all. */
.Lleave_guarded:
        clear_for_caller
        mov     %r13, -16(%rsp)
        load_saved %rbp
        .cfi_remember_state
        .cfi_def_cfa %rsp, 8
        .cfi_offset %rip, -8
        cfi_saved_in_place
        close_rights
        load_flags
        mov     -16(%rsp), %rax
        ret
        .cfi_restore_state
        .endif
        hand_over_otherwise 0, .Lcall, 1, jmp .Lcall
        .size   __morestack, . - __morestack
        .size   cloison_quick, __morestack - cloison_quick
        .cfi_endproc

        .cfi_startproc
        .cfi_personality 0x1b, crossing_personality
        .type   cloison_general, @function
cloison_general:
#include "remembered.inc"
#include "tail.inc"
#if KEYED
#include "destinations.inc"
#include "frame_check.inc"
#include "lent.inc"
#endif

/* As at the quick path's start, but with the callee-saved registers in the unpushed frame at rbp. */
.Lundo:
        .cfi_def_cfa %rsp, 8
        .cfi_offset %rip, -8
        cfi_saved_at DWARF_RBP
        load_saved %rbp
        cfi_saved_in_place
.Lto_general:
        mov     -16(%rsp), %r10

/* Stack, Current and Holds: as at the quick path's start. */
.Lgeneral:
        mov     %r11, REGISTERS_PC - REGISTERS_BYTES(%rsp)
        mov     %rsp, REGISTERS_SP - REGISTERS_BYTES(%rsp)
        lea     -REGISTERS_BYTES(%rsp), %rsp
        .cfi_adjust_cfa_offset REGISTERS_BYTES
        store_saved %rsp
        store_scratch %rsp
        call_with_registers crossing_enter, ENTRY_NUMBER_OF_CALL
        test    %rax, %rax
        jnz     .Ldepart
        /* No crossing: go on at the pc that C chose, with every register as it left it. */
        restore_registers
        jmp     *REGISTERS_PC - REGISTERS_BYTES(%rsp)

/* Stack: the caller's. Current: the caller. Holds: rax, the frame, pushed; rbx, the registers. */
.Ldepart:
        cfi_trusted_frame 0
        mov     %rax, %rbp
        cfi_trusted_frame DWARF_RBP
        mov     REGISTERS_CALLEE(%rbx), %rax
        mov     FRAME_CALLEE_SP(%rbp), %r14
        mov     %rax, %gs:CONTEXT_CURRENT
        lea     8(%r14), %rsp
        /* Only now would a signal's handler keep clear of the copied arguments. */
        mov     FRAME_ARGUMENT_BYTES(%rbp), %ecx
        mov     FRAME_CALLER_SP(%rbp), %rsi
        cmp     $256, %rcx
        ja      .Lcopy_many
        jrcxz   .Lcopied
1:      mov     (%rsi, %rcx), %rax
        mov     %rax, (%r14, %rcx)
        sub     $8, %ecx
        jnz     1b
/* Stack: the callee's, at its arguments. Current: the callee. Holds: rbp, the frame; rbx. */
.Lcopied:
        load_scratch %rbx
        mov     REGISTERS_PC(%rbx), %r11
        mov     REGISTERS_R11(%rbx), %r13
        movzwl  FRAME_CALLER(%rbp), %r12d
        mov     FRAME_RESTING_TOP(%rbp), %rbx
        mov     %rbx, %gs:STACK_TOP(, %r12, 8)  /* the saved registers are no longer needed */
        mov     FRAME_FLAGS(%rbp), %ebx
        test    $FRAME_FLAG_TAIL, %bl
        jnz     .Ltail
        test    $FRAME_FLAG_PASSES_RBP, %bl
        jz      .Lenter
        lea     .Llanding(%rip), %r12
        push    %r12
/* The same, but at the landing's address. The return will find its frame by the stack pointer. */
.Lenter_with_rbp:
        hand_over 0, .Lpass_rbp, 0
.Lpass_rbp:
        .if     !KEYED
        testb   $FRAME_FLAG_SHOWS_CALLER, FRAME_FLAGS(%rbp)
        jz      1f
        /* The registers that the general path has left on the stack start as a trusted frame does. */
        mov     FRAME_CALLER_SP(%rbp), %rbp
        .cfi_remember_state
        .cfi_undefined %rip
        mov     %rbp, FRAME_CALLER_SP - REGISTERS_BYTES(%rbp)
        sub     $REGISTERS_BYTES, %rbp
        .cfi_restore_state
        jmp     *-16(%rsp)
        .endif
1:      mov     SAVED_RBP(%rbp), %rbp
        .cfi_remember_state
        .cfi_undefined %rip
        close_rights
        jmp     *-16(%rsp)
        .cfi_restore_state
        hand_over_otherwise 0, .Lpass_rbp, 0, jmp .Lpass_rbp

.Lcopy_many:
        add     $8, %rsi
        mov     %rsp, %rdi
        rep movsb
        jmp     .Lcopied

/* As at .Lcopied, with the arguments loaded. The new callee takes the older frame over. */
.Ltail:
        sub     $FRAME_BYTES, %rbp
        mov     %r14, FRAME_CALLEE_SP(%rbp)
        mov     %r11, FRAME_ENTERED(%rbp)
        mov     FRAME_BYTES + FRAME_CLEARED(%rbp), %r12d
        or      %r12d, FRAME_CLEARED(%rbp)
        andb    $~FRAME_FLAG_COPIES_BACK, FRAME_FLAGS(%rbp)
        mov     %rbp, %gs:CONTEXT_TOP
        lea     .Llanding(%rip), %r12
        push    %r12
        test    $FRAME_FLAG_PASSES_RBP, %bl
        jnz     1f
        hand_over FRAME_BYTES, .Ltail, 0
.Ltail_handed_over:
        close_rights
        jmp     *-16(%rsp)
        hand_over_otherwise FRAME_BYTES, .Ltail, 0, jmp .Ltail_handed_over
1:      sub     $-FRAME_BYTES, %rbp
        jmp     .Lenter_with_rbp

#if KEYED
#include "flagged_keyed.inc"
#else
#include "flagged.inc"
#endif
.Lcrossing_end:
        .cfi_endproc

/*
 * The callee changed rbp, or frames were left by a jump, or this is another coroutine's return;
 * or, if KEYED, the callee-saved registers may hold results.
 * Stack: the callee's. Current: unknown. Holds: as at .Lfound, but for rbp. The rax at -16(%rsp) lies
 * where a struct registers has its pc.
 */
        .cfi_startproc
        .cfi_undefined %rip
.Llost:
        mov     %rsp, REGISTERS_SP - REGISTERS_BYTES(%rsp)
        lea     -REGISTERS_BYTES(%rsp), %rsp
        .cfi_adjust_cfa_offset REGISTERS_BYTES
        store_saved %rsp
        store_scratch %rsp
        mov     %r11, REGISTERS_R11(%rsp)
        call_with_registers crossing_find_frame, ENTRY_NUMBER_OF_RETURN
        restore_registers
        jmp     .Lfound
        .cfi_endproc
        .size   cloison_general, . - cloison_general

        .if     KEYED
/* From C, for a jump that takes the place of a return. */
.Lclear_every_vector:
        mov     %rbx, %rax
        mov     $-1, %ebx
        clear_vectors 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        mov     %rax, %rbx
        ret
        .endif

        .section .data.rel.ro, "aw"
        .balign 8
        .globl  TRAMPOLINES
        .hidden TRAMPOLINES
TRAMPOLINES:                              /* struct trampolines */
        .if     KEYED
        .quad   .Lremembered, .Lremembered, .Lgeneral, .Llanding
        .quad   .Lcrossing, .Lcrossing_end, .Ldepart, .Lreturned, .Lclear_every_vector
        .else
        .quad   cloison_quick, .Lremembered, .Lgeneral, .Llanding
        .quad   .Lcrossing, .Lcrossing_end, 0, 0, 0
        .endif

        .section .note.GNU-stack, "", @progbits
