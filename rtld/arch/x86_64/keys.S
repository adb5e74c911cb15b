/* The ways into and out of the runtime, other than crossings, that must change rights first. */
#include <asm/unistd.h>

#include "marks.h"
#include "registers.inc"

.macro  take_all_rights
        xor     %eax, %eax
        xor     %ecx, %ecx
        xor     %edx, %edx
        wrpkru
.endm

        .text
/* From the kernel. Stack: the runtime's own for signals. Rights: key 0 alone. Holds: rdi, rsi, rdx. */
function arch_signal_entry
        .cfi_startproc
        mov     %rdx, %r8
        take_all_rights
        mov     %r8, %rdx
        jmp     signal_arrive
        .cfi_endproc
        .size   arch_signal_entry, . - arch_signal_entry

/* Stack: becomes the moved frame, which starts with the way back. Rights: all. Holds: rdi to rcx. */
function arch_enter_handler
        .cfi_startproc
        lea     -8(%rdx), %rsp
        jmp     *%rcx
        .cfi_endproc
        .size   arch_enter_handler, . - arch_enter_handler

/*
 * From the unwinder. Stack: the handler's. Rights: still the thrower's, which may not cover it.
 * Holds: the handler's callee-saved registers; rax and rdx, the exception.
 */
function arch_landing_pad
        .cfi_startproc
        .cfi_undefined %rip
        mov     %rax, %rsi
        mov     %rdx, %rdi
        take_all_rights
        mov     %rsi, %rax
        mov     %rdi, %rdx
        mov     %rsp, %rcx
        lea     -RED_ZONE_BYTES - REGISTERS_BYTES(%rsp), %rsp
        mov     %rcx, REGISTERS_SP(%rsp)
        store_saved %rsp
        store_scratch %rsp
        mov     %rsp, %rdi
        and     $-16, %rsp
        call    follow_exception
        .cfi_endproc
        .size   arch_landing_pad, . - arch_landing_pad

/* Stack: any, then the target's. Rights: all. Holds: rdi, the registers; rsi, the new rights' address. */
function arch_resume_with_rights
        .cfi_startproc
        mov     %rdi, %r11
        .cfi_escape 0x0f, 4, 0x70 + 11, (REGISTERS_SP & 0x7f) | 0x80, REGISTERS_SP >> 7, 0x06
        cfi_stored DWARF_RIP, 11, REGISTERS_PC
        cfi_saved_at 11
        mov     REGISTERS_SP(%r11), %rsp        /* first, or a signal could find no stack to use */
        xor     %ecx, %ecx
        xor     %edx, %edx
1:      mov     (%rsi), %eax
        wrpkru
        cmp     (%rsi), %eax
        jne     1b
        load_saved %r11
        load_scratch %r11
        jmp     *REGISTERS_PC(%r11)
        .cfi_endproc
        .size   arch_resume_with_rights, . - arch_resume_with_rights

/* Stack: the caller's. Rights: all. Holds: rdi, the call's registers; rsi, its rights' address. */
function arch_syscall_with_rights
        .cfi_startproc
        .irp    register, %rbx, %r12, %r13
        push    \register
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset \register, 0
        .endr
        mov     %rdi, %rbx
        mov     %rsi, %r12
        mov     %rsp, %rsi
        call    frame_check_copy_for_wait
        mov     %rax, %r13
        xor     %ecx, %ecx
        xor     %edx, %edx
        xor     %eax, %eax
        jmp     2f
1:      mov     (%r12), %eax
        wrpkru
/* Rights: those in eax. Holds: rbx, the registers; r12, the rights' address; r13, the copied count. */
2:      cmp     (%r12), %eax
        jne     1b
        cancellable_syscall keyed_call
        mov     %rax, %r12
        xor     %ecx, %ecx
        rdpkru
        test    %eax, %eax
        jz      3f
        take_all_rights
/* Rights: all. Holds: r12, the result; r13. Nothing on the stack is used before it is checked. */
3:      mov     %r13, %rdi
        call    frame_check_after_wait
        mov     %r12, %rax
        .irp    register, %r13, %r12, %rbx
        pop     \register
        .cfi_adjust_cfa_offset -8
        .cfi_restore \register
        .endr
        ret
        .cfi_endproc
        .size   arch_syscall_with_rights, . - arch_syscall_with_rights

/* Stack: the caller's. Rights: all, and those in edi for the call. Holds: edi; rsi, the address. */
function arch_can_write_with
        .cfi_startproc
        mov     %edi, %eax
        xor     %ecx, %ecx
        xor     %edx, %edx
        wrpkru
        mov     %rsi, %rdi
        mov     $8, %esi
        mov     $__NR_rt_sigpending, %eax
        marked_syscall MARK_OF_OWN_CALL
        mov     %rax, %rsi
        take_all_rights
        test    %rsi, %rsi
        sete    %al
        ret
        .cfi_endproc
        .size   arch_can_write_with, . - arch_can_write_with

        .section .note.GNU-stack, "", @progbits
