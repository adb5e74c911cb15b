/* Part of cross.inc: clears the registers that a frame's set names (gate.h), and no others. */

.macro  clear_vector n
        .if     HAS_AVX
        vxorps  %xmm\n, %xmm\n, %xmm\n
        .else
        xorps   %xmm\n, %xmm\n
        .endif
.endm

        .hidden arch_avx512_set

/* If the set in ebx names them. Instructions of 128 bits do not slow the processor's clock. */
.macro  clear_avx512
        .if     KEYED && HAS_AVX
        test    arch_avx512_set(%rip), %ebx
        jz      7f
        .irp    n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
        vpxord  %xmm\n, %xmm\n, %xmm\n
        .endr
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7
        kxorw   %k\n, %k\n, %k\n
        .endr
7:
        .endif
.endm

/* Those from `first` on that are in the set in ebx, which is lost. */
.macro  clear_vectors first, rest:vararg
        clear_avx512
        shr     $SET_VECTOR_SHIFT + \first, %ebx
        jz      .Lcleared\@
        cmp     $(1 << (16 - \first)) - 1, %ebx
        je      .Lclear_all\@
        .irp    n, \first, \rest
        shr     %ebx
        jnc     7f
        clear_vector \n
7:
        .endr
        jmp     .Lcleared\@
.Lclear_all\@:
        .irp    n, \first, \rest
        clear_vector \n
        .endr
.Lcleared\@:
.endm

/*
 * Gives the callee zeros or its caller's registers, from the frame `offset` above rbp. Holds: r11,
 * the target, which goes to -16(%rsp); r13, the caller's r11. `name` prefixes the labels. Unless
 * it `closes` the rights, what follows must.
 */
.macro  hand_over offset, name, closes=1
        mov     %r11, -16(%rsp)
        mov     %r13, %r11
        mov     \offset + FRAME_CLEARED(%rbp), %ebx
        test    $SET_ANY_SAVED, %ebx
        jz      \name\()_keep
        xor     %r12d, %r12d
        .if     KEYED
        test    $SET_R11 | SET_HIGH_VECTORS | SET_AVX512, %ebx
        .else
        test    $SET_FLAGS, %ebx
        .endif
        jnz     \name\()_hide
\name\()_hidden:
        .if     \closes
        close_rights %rbx, %r14, %r15
        .endif
        xor     %ebx, %ebx
        xor     %r13d, %r13d
        xor     %r14d, %r14d
        xor     %r15d, %r15d
.endm

/* The branches of that, to be put out of its way. `go` leads to what follows it. */
.macro  hand_over_otherwise offset, name, closes, go:vararg
\name\()_keep:
        mov     \offset + SAVED_RBX(%rbp), %rbx
        mov     \offset + SAVED_R12(%rbp), %r12
        mov     \offset + SAVED_R13(%rbp), %r13
        mov     \offset + SAVED_R14(%rbp), %r14
        mov     \offset + SAVED_R15(%rbp), %r15
        .if     \closes
        close_rights
        .endif
        \go
\name\()_hide:
        .if     KEYED
        test    $SET_FLAGS, %ebx
        jz      \name\()_hidden
        .endif
        test    $SET_R11, %bl
        cmovnz  %r12, %r11
        clear_vectors 8, 9, 10, 11, 12, 13, 14, 15
        jmp     \name\()_hidden
.endm

.macro  clear_scratch
        .irp    register, r11d, ecx, esi, edi, r8d, r9d, r10d
        xor     %\register, %\register
        .endr
.endm

/* Holds: ebx, the set; ax, the callee's flags. Loses rbx and r12. */
.macro  clear_for_caller
        xor     %r12d, %r12d
        test    $SET_FLAGS, %ebx
        cmovnz  %r12d, %eax
        test    $SET_SCRATCH, %bl
        jz      .Lvectors\@
        cmp     $SET_SCRATCH | SET_SAVED, %bl
        je      .Lall_scratch\@
        .set    bit, SET_R11
        .irp    register, r11, rcx, rsi, rdi, r8, r9, r10
        test    $bit, %bl
        cmovnz  %r12, %\register
        .set    bit, bit << 1
        .endr
        jmp     .Lvectors\@
.Lall_scratch\@:
        clear_scratch
.Lvectors\@:
        clear_vectors 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
.endm

/* Assembly may return a result in the flags. These two keep them in ax meanwhile. */
.macro  store_flags
        lahf
        seto    %al
.endm

.macro  load_flags
        add     $0x7f, %al
        sahf
.endm
