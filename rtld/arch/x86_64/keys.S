/*
 * The ways into and out of the runtime's C code under protection keys (rtld/core/own_stack.h).
 * "Inside" means that the thread's selector lets system calls through. No other code runs then.
 */
#include <asm/unistd.h>

#include "marks.h"
#include "own_stack.inc"
#include "registers.inc"

#define SIG_SETMASK 2
#define SS_DISABLE 2

/* From all rights to the role's, and no longer inside. Loses rax, rcx, rdx and `spare`. */
.macro  leave_runtime spare
        find_thread \spare
        movb    $SELECTOR_BLOCKS, THREAD_SELECTOR(\spare)
        movl    $0, %gs:CONTEXT_OPENED
        read_role_rights
        jrcxz   .Lleft\@
        load_rights
.Lleft\@:
.endm

/* Loses rax and r11. */
.macro  require_inside
        find_thread %r11
        cmpb    $SELECTOR_ALLOWS, THREAD_SELECTOR(%r11)
        jne     arch_trap
.endm

.macro  cfi_registers_at base, pc
        .cfi_escape 0x0f, 4, 0x70 + \base, (REGISTERS_SP & 0x7f) | 0x80, REGISTERS_SP >> 7, 0x06
        cfi_stored DWARF_RIP, \base, \pc
        cfi_saved_at \base
.endm

        .text
/*
 * From the unwinder. Stack: the handler's. Rights: still the thrower's, which may not cover it.
 * Holds: the handler's callee-saved registers; rax and rdx, the exception.
 */
function arch_landing_pad
        .cfi_startproc
        .cfi_undefined %rip
        mov     %rax, %rdi
        mov     %rdx, %rsi
        mov     $ENTRY_NUMBER_OF_LANDING, %r9d
        xor     %r10d, %r10d
        jmp     .Lenter
        .cfi_endproc
        .size   arch_landing_pad, . - arch_landing_pad

/* Stack: the caller's. Rights: any. Holds: rdi, rsi and rdx, the arguments; ecx, the entry. */
function arch_enter
        .cfi_startproc
        mov     %rdx, %r8
        mov     %ecx, %r9d
        mov     (%rsp), %r10
/* The same, with r8, the third argument; r9d, the entry; r10, the caller's pc, for unwinders. */
.Lenter:
        .cfi_register %rip, %r10
        take_all_rights 1f
1:      cld
        find_thread %r11
        mov     %r8, %rdx
        mov     %r9d, %ecx
        cmpb    $SELECTOR_ALLOWS, THREAD_SELECTOR(%r11)
        je      runtime_enter_again
        mov     THREAD_OWN_STACK(%r11), %r8
        store_saved %r8
        mov     %r10, SAVED_RETURN(%r8)
        mov     %rsp, OWN_CALLER_SP(%r8)
        movq    $0, OWN_SYSCALL(%r8)
        mov     %gs:CONTEXT_ROLE, %eax
        mov     %eax, OWN_CALLER_ROLE(%r8)
        movb    $SELECTOR_ALLOWS, THREAD_SELECTOR(%r11)
        mov     %r8, %rsp
/* Stack: the runtime's own, at its struct own_stack. Rights: all. Inside. */
        .cfi_remember_state
        .cfi_escape 0x0f, 5, 0x70 + DWARF_RSP, OWN_CALLER_SP, 0x06, 0x23, 8
        cfi_stored DWARF_RIP, DWARF_RSP, SAVED_RETURN
        call_on_other_stack runtime_enter
        mov     %rax, %r8
        mov     SAVED_RETURN(%rsp), %r10
        mov     OWN_CALLER_SP(%rsp), %rsp
        .cfi_restore_state
        leave_runtime %r11
/* Stack: the caller's. Rights: the role's. Holds: r8, the result. */
        mov     %r8, %rax
        .irp    register, %esi, %edi, %r9d      /* a sweep may have left another's data in these */
        xor     \register, \register
        .endr
        ret
        .cfi_endproc
        .size   arch_enter, . - arch_enter

/* Stack: the runtime's own. Rights: all. Inside. Holds: rdi, the registers; rsi, a mask or NULL. */
function arch_resume_with_rights
        .cfi_startproc
        mov     %rdi, %rsp
        cfi_registers_at DWARF_RSP, REGISTERS_PC
        test    %rsi, %rsi
        jz      1f
        mov     $SIG_SETMASK, %edi
        xor     %edx, %edx
        mov     $8, %r10d
        mov     $__NR_rt_sigprocmask, %eax
        marked_syscall MARK_OF_OWN_CALL
1:      leave_runtime %r11
/* Stack: the target's, at the registers. Rights: the role's. */
        load_saved %rsp
        load_scratch %rsp
        mov     REGISTERS_PC(%rsp), %r11
        mov     REGISTERS_SP(%rsp), %rsp
        .cfi_def_cfa %rsp, 0
        .cfi_register %rip, %r11
        cfi_saved_in_place
        jmp     *%r11
        .cfi_endproc
        .size   arch_resume_with_rights, . - arch_resume_with_rights

/* Stack: the runtime's own. Rights: all. Inside. Holds: rdi, a pushed frame; rsi, the registers. */
function arch_depart
        .cfi_startproc
        cfi_trusted_frame DWARF_RDI
        mov     REGISTERS_SP(%rsi), %rax
        lea     -REGISTERS_BYTES(%rax), %rsp
        find_thread %r11
        movb    $SELECTOR_BLOCKS, THREAD_SELECTOR(%r11)
        mov     %rdi, %rax
        mov     %rsi, %rbx
        jmp     *trampolines + TRAMPOLINES_DEPART(%rip)
        .cfi_endproc
        .size   arch_depart, . - arch_depart

/*
 * Stack: the runtime's own, which the rights in between cannot use. Inside.
 * Holds: rdi, the registers of a system call; rsi, the address of the rights; edx, an enum attempt.
 */
function arch_attempt
        .cfi_startproc
        .irp    register, %rbx, %r12, %r13, %r14, %r15
        push    \register
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset \register, 0
        .endr
        mov     %rdi, %rbx
        mov     %edx, %r12d
        mov     %rsi, %r15
        cmp     $ATTEMPT_SYSCALL, %edx
        jne     8f
        load_scratch %rbx
        mov     REGISTERS_R11(%rbx), %rbx
        mov     %rax, %r13
        mov     %rdx, %r14
8:      mov     (%r15), %ecx
        jrcxz   2f
1:      mov     %ecx, %eax
        xor     %ecx, %ecx
        xor     %edx, %edx
        wrpkru
        mov     %eax, %edx
        require_inside
        mov     (%r15), %ecx
        cmp     %ecx, %edx
        jne     1b
/* Rights: the given ones. Holds: r12d, what to attempt; rbx; a call's registers, rax and rdx in r13 and r14. */
2:      cmp     $ATTEMPT_READ, %r12d
        jb      3f
        je      4f
        cmp     $ATTEMPT_WRITE, %r12d
        je      5f
        mov     %rbx, %rdi
        mov     $8, %esi
        mov     $__NR_rt_sigpending, %eax
        marked_syscall MARK_OF_OWN_CALL
        jmp     6f
5:      lock orb $0, (%rbx)
4:      movzbl  (%rbx), %eax
        jmp     6f
3:      mov     %r13, %rax
        mov     %r14, %rdx
        cancellable_syscall keyed_call
6:      mov     %rax, %r12
        take_all_rights 7f
        require_inside
/* Rights: all. Holds: r12, the result. */
7:      mov     %r12, %rax
        .irp    register, %r15, %r14, %r13, %r12, %rbx
        pop     \register
        .cfi_adjust_cfa_offset -8
        .cfi_restore \register
        .endr
        ret
function arch_attempt_end
        .cfi_endproc
        .size   arch_attempt, . - arch_attempt

/*
 * From the kernel. Stack: the runtime's for signals. Rights: key 0 alone. Holds: rdi, rsi, rdx.
 * The kernel disarms that stack as it delivers a signal, which shows that this is no jump.
 */
function arch_signal_entry
        .cfi_startproc
        mov     %rdi, %r13
        mov     %rsi, %r14
        mov     %rdx, %r15
        take_all_rights 1f
1:      find_thread %rbp
        movzbl  THREAD_SELECTOR(%rbp), %r12d
        movb    $SELECTOR_ALLOWS, THREAD_SELECTOR(%rbp)
        xor     %edi, %edi
        lea     THREAD_ASKED_STACK(%rbp), %rsi
        mov     $__NR_sigaltstack, %eax
        marked_syscall MARK_OF_OWN_CALL
        test    %eax, %eax
        jnz     arch_trap
        testb   $SS_DISABLE, THREAD_ASKED_STACK + 8(%rbp)
        jz      arch_trap
        mov     %r13, %rdi
        mov     %r14, %rsi
        mov     %r15, %rdx
        mov     %r12d, %ecx
        xor     %ebx, %ebx                      /* or C would save it here, where others may read */
        jmp     signal_arrive
function arch_signal_entry_end
        .cfi_endproc
        .size   arch_signal_entry, . - arch_signal_entry

/* Stack: becomes the moved frame, which starts with the way back. Inside. Holds: rdi to r8. */
function arch_enter_handler
        .cfi_startproc
        lea     -8(%rdx), %rsp
        jmp     *%r8
        .cfi_endproc
        .size   arch_enter_handler, . - arch_enter_handler

/*
 * From the program's handler. Stack: at its copy of the signal's frame, which unwinders follow.
 * Rights: the role's. Holds: rbx, which claims to be the signal's trusted frame.
 */
        cfi_start_signal_return
function arch_handler_return
        mov     %rbx, %rdi
        mov     $ENTRY_NUMBER_OF_HANDLER_RETURN, %ecx
        call    arch_enter
        ud2
        .cfi_endproc
        .size   arch_handler_return, . - arch_handler_return

.macro  read_resumed_rights
        read_role_rights
        mov     %gs:CONTEXT_OPENED, %edx
        not     %edx
        and     %edx, %ecx
.endm

/*
 * From sigreturn, which is made inside, to code that is not. A signal that arrives here does the
 * rest itself. Stack: the thread's struct resumption. Rights: all. Holds: the code's other registers.
 */
function arch_finish_signal
        .cfi_startproc
        .cfi_signal_frame
        cfi_stored DWARF_RIP, DWARF_RSP, 8
        .cfi_escape 0x0f, 3, 0x70 + DWARF_RSP, 32, 0x06
        .irp    number, 0, 1, 2                 /* rax, rdx and rcx: DW_OP_deref, DW_OP_plus_uconst */
        .cfi_escape 0x10, \number, 5, 0x70 + DWARF_RSP, 0, 0x06, 0x23, 8 * \number
        .endr
        movb    $SELECTOR_BLOCKS, THREAD_SELECTOR - THREAD_RESUMPTION(%rsp)
        read_resumed_rights
        load_rights read_resumed_rights
        jmp     1f
/* The same, for code that has all rights. */
function arch_finish_signal_open
        movb    $SELECTOR_BLOCKS, THREAD_SELECTOR - THREAD_RESUMPTION(%rsp)
1:      mov     (%rsp), %rcx
        mov     (%rcx), %rax
        mov     8(%rcx), %rdx
        mov     16(%rcx), %rcx
        add     $8, %rsp
        .cfi_undefined %rip
/* Only iretq can start the program's own single step. It is slow, and QEMU 7.2 gets it wrong. */
        testl   $TRAP_FLAG, 16(%rsp)
        jz      2f
        iretq
2:      add     $16, %rsp
        popfq
        pop     %rsp
        jmp     *%gs:CONTEXT_RESUMED_PC
        .cfi_endproc
        .size   arch_finish_signal, . - arch_finish_signal

/* Where a failed check leads. */
function arch_trap
        ud2
        .size   arch_trap, . - arch_trap

/* Inside. Holds: rdi, a saved state; rsi, where to save it again; rdx, the parts. */
function arch_pass_state
        .cfi_startproc
        mov     %edx, %eax
        shr     $32, %rdx
        xrstor64 (%rdi)
        mov     %eax, %r8d
        require_inside
        mov     %r8d, %eax
        xsave64 (%rsi)
        ret
        .cfi_endproc
        .size   arch_pass_state, . - arch_pass_state

/* No check could follow this, so it has a page to itself, which protection keys take away. */
        .section .text.context, "ax"
        .balign 4096
function arch_write_context
        .cfi_startproc
        wrgsbase %rdi
        ret
        .cfi_endproc
        .size   arch_write_context, . - arch_write_context
        .balign 4096

        .section .note.GNU-stack, "", @progbits
