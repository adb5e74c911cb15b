#include <asm/unistd.h>

#define CLONE_VM_AND_VFORK 0x4100

/* long arch_vfork_onto(stack_top, function, argument, exit_signal) */
        .text
        .globl  arch_vfork_onto
        .hidden arch_vfork_onto
        .type   arch_vfork_onto, @function
arch_vfork_onto:
        .cfi_startproc
        mov     %rsi, %r9               /* clone reads neither r9 nor, with these flags, rdx */
        mov     %rdi, %rsi
        mov     %ecx, %edi
        or      $CLONE_VM_AND_VFORK, %edi
        mov     $__NR_clone, %eax
        syscall
        test    %rax, %rax
        jz      .Lchild
        ret
.Lchild:                                /* Stack: the new one. r9: function. rdx: argument. */
        .cfi_undefined %rip
        mov     %rdx, %rdi
        call    *%r9
        mov     %eax, %edi
        mov     $__NR_exit, %eax
        syscall
        .cfi_endproc
        .size   arch_vfork_onto, . - arch_vfork_onto

        .section .note.GNU-stack, "", @progbits
