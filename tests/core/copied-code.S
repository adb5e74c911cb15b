/* Code with no unwind table that copied-code.c copies before it runs it. Each piece adds to its argument. */
#if IN_ONE
.macro  piece name
        .balign 16
        .globl  \name
        .hidden \name
        .type   \name, @function
\name:
.endm

.macro  hops count
        .rept   \count
        lea     1f(%rip), %rcx
        jmp     *%rcx
        .balign 1024
1:      add     $1, %rax
        nop
        .endr
.endm

        .text
        piece   measured_stub
        lea     1(%rdi), %rax
        add     $1, %rax
        ret
        piece   measured_stub_end
        ret

        piece   sized_stub
        lea     1(%rdi), %rax
        add     $2, %rax
        ret

        piece   called_stub
        lea     1(%rdi), %rax
        add     $3, %rax
        ret

/* A function that the unwind table describes keeps the stubs apart from the blob. */
        piece   find_blob
        .cfi_startproc
        lea     blob(%rip), %rax
        ret
        .cfi_endproc

/* Its parts find one another by relative addresses, as V8's builtins do. */
        .balign 4096
blob:   mov     %rdi, %rax
        hops    16
        lea     2f(%rip), %rcx
        jmp     *%rcx
/* One part has an unwind table, as V8's entries have. */
2:      .cfi_startproc
        mov     %rax, %rdx
        mov     %rdx, %rax
        jmp     3f
        .cfi_endproc
3:      hops    48
        ret

        piece   after_blob
        .cfi_startproc
        ret
        .cfi_endproc

#endif
        .section .note.GNU-stack, "", @progbits
