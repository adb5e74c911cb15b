/* Each gives its stack pointer as it was on entry. Each kind starts in its own way. */
#if IN_MAIN
.macro  export name, pushes, first:vararg
        .p2align 6
        .globl  \name
        .type   \name, @function
\name:
        .cfi_startproc
        .rept   \pushes
        push    %rbx
        .cfi_adjust_cfa_offset 8
        .endr
        \first
        lea     8 * \pushes(%rsp), %rax
        .rept   \pushes
        pop     %rbx
        .cfi_adjust_cfa_offset -8
        .endr
        ret
        .cfi_endproc
        .size   \name, . - \name
.endm

        .text
        .irp    route, called, taken, found, patched
        export  \route\()_long, 0, mov $1, %ecx
        export  \route\()_short, 0, xor %ecx, %ecx
        export  \route\()_push, 1, xor %ecx, %ecx
        export  \route\()_pushes, 3, xor %ecx, %ecx
        .endr

/* Goes on in a function after its first push, as a thread would that was preempted there. */
        .p2align 6
        .globl  resume_after_push
        .type   resume_after_push, @function
resume_after_push:
        push    %rbx
        inc     %rdi
        jmp     *%rdi
#endif
        .section .note.GNU-stack, "", @progbits
