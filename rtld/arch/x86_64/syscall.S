/* Hooked system calls, and the other steps that C cannot take. */
#include <asm/unistd.h>

#include "marks.h"
#include "registers.inc"

#define BELOW_RED_ZONE (RED_ZONE_BYTES + REGISTERS_BYTES)

        .hidden keys_are_on, syscall_filter_is_on, arch_direct_syscalls
        .comm   arch_direct_syscalls, DIRECT_SYSCALL_COUNT / 8, 8
        .text
/*
 * From a system call's stub. Stack: the caller's, whose red zone is in use. Current: the caller.
 * Holds: the call's registers; r11, the next instruction in the object; rcx, the next in the stub.
 */
function arch_syscall_entry
        .cfi_startproc
        .cfi_def_cfa %rsp, 0
        .cfi_register %rip, %r11
        cmpb    $0, keys_are_on(%rip)
        jne     3f
        cmp     $DIRECT_SYSCALL_COUNT, %rax
        jae     3f
        bt      %eax, arch_direct_syscalls(%rip)
        jnc     3f
        cmpb    $0, syscall_filter_is_on(%rip)
        jne     3f
        sub     $2, %rcx                        /* To the stub's own instruction. */
        jmp     *%rcx
/* As at the entry. */
3:      lea     -BELOW_RED_ZONE(%rsp), %rsp
        .cfi_adjust_cfa_offset BELOW_RED_ZONE
        mov     %r11, SAVED_RETURN(%rsp)
        .cfi_offset %rip, SAVED_RETURN - BELOW_RED_ZONE
        mov     %rcx, REGISTERS_PC(%rsp)
        lea     BELOW_RED_ZONE(%rsp), %rcx
        mov     %rcx, REGISTERS_SP(%rsp)
        store_saved %rsp
        store_scratch %rsp
        movq    $0, REGISTERS_R11(%rsp)
        mov     %rsp, %rdi
        mov     %rsp, %rbx
        .cfi_def_cfa_register %rbx
        cfi_saved_at DWARF_RBX
        and     $-16, %rsp
        cmpb    $0, keys_are_on(%rip)
        jne     1f
        call    syscall_hook
        jmp     2f
1:      mov     $ENTRY_NUMBER_OF_SYSCALL, %ecx
        call    arch_enter
2:      mov     %rbx, %rdi
        jmp     arch_resume
        .cfi_endproc
        .size   arch_syscall_entry, . - arch_syscall_entry

/* Stack: the caller's, and then the one whose top is in rdx. Holds: rdi, registers; rsi, function. */
function arch_move_to_stack
        .cfi_startproc
        mov     %rdi, %rbx
        .cfi_escape 0x0f, 4, 0x70 + DWARF_RBX, (REGISTERS_SP & 0x7f) | 0x80, REGISTERS_SP >> 7, 0x06
        cfi_stored DWARF_RIP, DWARF_RBX, SAVED_RETURN
        cfi_saved_at DWARF_RBX
        mov     %rdx, %rsp
        call_on_other_stack *%rsi
        ud2
        .cfi_endproc
        .size   arch_move_to_stack, . - arch_move_to_stack

/* Stack: the caller's. Holds: rdi, the call's registers. */
function syscall_perform
        .cfi_startproc
        push    %rbx
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset %rbx, 0
        mov     %rdi, %rbx
        load_scratch %rbx
        mov     REGISTERS_R11(%rbx), %rbx
        cancellable_syscall plain_call
        pop     %rbx
        .cfi_adjust_cfa_offset -8
        .cfi_restore %rbx
        ret
        .cfi_endproc
        .size   syscall_perform, . - syscall_perform

/* void arch_resume(const struct registers *). Stack: any. Loses rcx and r11. */
function arch_resume
        .cfi_startproc
        mov     %rdi, %r11
        .cfi_escape 0x0f, 4, 0x70 + 11, (REGISTERS_SP & 0x7f) | 0x80, REGISTERS_SP >> 7, 0x06
        cfi_stored DWARF_RIP, 11, SAVED_RETURN
        cfi_saved_at 11
        load_saved %r11
        load_scratch %r11
        mov     REGISTERS_SP(%r11), %rcx
        mov     REGISTERS_PC(%r11), %r11
        .cfi_def_cfa %rcx, 0
        .cfi_register %rip, %r11
        cfi_saved_in_place
        mov     %rcx, %rsp
        jmp     *%r11
        .cfi_endproc
        .size   arch_resume, . - arch_resume

/* Where a hook that has its result sends the call. Stack: the caller's, at the return address. */
function arch_return
        .cfi_startproc
        ret
        .cfi_endproc
        .size   arch_return, . - arch_return

/* For an attempt (heap_machine.h) whose result says where to go on. Stack: the caller's. */
function arch_jump_to_result
        .cfi_startproc
        jmp     *%rax
        .cfi_endproc
        .size   arch_jump_to_result, . - arch_jump_to_result

/* long arch_clone(const struct registers *, start, argument, void *shelter, top) */
function arch_clone
        .cfi_startproc
        .irp    register, %rbx, %r12, %r13, %r14, %r15
        push    \register
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset \register, 0
        .endr
        mov     %rdi, %r11
        mov     %rsi, %rbx
        mov     %rdx, %r12
        mov     %rcx, %r13
        mov     %r8, %r15
        test    %r8, %r8
        cmovz   %rsp, %r15
        xor     %r14d, %r14d
        test    %r13, %r13
        jz      .Lclone
        /* A child that shares this stack goes on above our frames, and so writes over them. */
        lea     REGISTERS_BYTES(%r11), %r14
        sub     %rsp, %r14
        mov     %rsp, %rsi
        mov     %r13, %rdi
        mov     %r14, %rcx
        rep movsb
/* Holds: r11, the call's registers; rbx, start; r12, argument; r13 and r14, the shelter and its size;
   r15, the top of the stack that `start` is to run on. */
.Lclone:
        load_scratch %r11
        marked_syscall MARK_OF_LOCKED_CALL
        test    %rax, %rax
        jz      .Lchild
        mov     %r13, %rsi
        mov     %rsp, %rdi
        mov     %r14, %rcx
        rep movsb
        .irp    register, %r15, %r14, %r13, %r12, %rbx
        pop     \register
        .cfi_adjust_cfa_offset -8
        .cfi_restore \register
        .endr
        ret
/* Stack: the child's. %gs is still the parent's, and signals are blocked. Holds: rbx; r12; r15. */
.Lchild:
        .cfi_undefined %rip
        mov     %r12, %rdi
        mov     %rsp, %rsi
        lea     -RED_ZONE_BYTES(%r15), %rsp
        and     $-16, %rsp
        call    *%rbx
        ud2
        .cfi_endproc
        .size   arch_clone, . - arch_clone

/* void arch_unmap_and_exit(address, size, status). Stack: may be what is unmapped. */
function arch_unmap_and_exit
        .cfi_startproc
        .cfi_undefined %rip
        mov     $__NR_munmap, %eax
        marked_syscall MARK_OF_OWN_CALL
        mov     %edx, %edi
        mov     $__NR_exit, %eax
        syscall
        .cfi_endproc
        .size   arch_unmap_and_exit, . - arch_unmap_and_exit

/* Returns from a signal past the system-call filter. Stack: at the kernel's signal frame. */
        cfi_start_signal_return
function arch_signal_return
        mov     $__NR_rt_sigreturn, %rax
        syscall
        .cfi_endproc
        .size   arch_signal_return, . - arch_signal_return

        .section .note.GNU-stack, "", @progbits
