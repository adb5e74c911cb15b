#include <asm/unistd.h>

#include "marks.h"

#define CLONE_VM_AND_VFORK 0x4100

/* long arch_vfork_onto(stack_top, function, argument, exit_signal) */
        .text
        .globl  arch_vfork_onto
        .hidden arch_vfork_onto
        .type   arch_vfork_onto, @function
arch_vfork_onto:
        .cfi_startproc
        mov     %rsi, %r8               /* with these flags, clone reads neither r8 nor rdx */
        mov     %rdi, %rsi
        mov     %ecx, %edi
        or      $CLONE_VM_AND_VFORK, %edi
        mov     $__NR_clone, %eax
        marked_syscall MARK_OF_OWN_CALL
        test    %rax, %rax
        jz      .Lchild
        ret
.Lchild:                                /* Stack: the new one. r8: function. rdx: argument. */
        .cfi_undefined %rip
        mov     %rdx, %rdi
        call    *%r8
        mov     %eax, %edi
        mov     $__NR_exit, %eax
        marked_syscall MARK_OF_OWN_CALL
        .cfi_endproc
        .size   arch_vfork_onto, . - arch_vfork_onto

        .section .note.GNU-stack, "", @progbits
