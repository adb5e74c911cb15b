/*
 * Part of cross.inc: the quick path for callees with stack arguments and for restricted callers. It
 * decides nothing, but repeats what the general path has remembered (trampolines/memo.h).
 */

/* Sets the zero flag if the key in r10 is among the verdicts. Loses r10. */
.macro  find_verdict
        mov     %rax, -24(%rsp)
        mov     %r10, -32(%rsp)
        movabs  $VERDICT_MULTIPLIER, %rax
        imul    %r10, %rax
        shr     $64 - VERDICT_BITS, %rax
        lea     memo_verdicts(%rip), %r10
        mov     (%r10, %rax, 8), %r10
        mov     -24(%rsp), %rax
        cmp     -32(%rsp), %r10
.endm

/* From a gate. Stack, Current and Holds: as at the quick path's start. */
.Lremembered:
        mov     %r10, -16(%rsp)
/* The same, but r10 is saved at -16(%rsp). */
.Lunusual:
        .if     KEYED
        testb   $GATE_IS_LIGHT | GATE_IS_DIVERTED, RECORD_ODDITIES - GATE_BODY(%r11)
        jnz     .Lmay_be_lent
        testb   $TAG_IS_CAGED, %gs:CONTEXT_TAG
        jnz     .Lin_cage
        .else
        cmpb    $GATE_IS_LIGHT, RECORD_ODDITIES - GATE_BODY(%r11)
        je      .Llight
        .endif
.Lmay_cross:
        .if     KEYED
        open_rights_for_call
        testl   $RECORD_NEEDS_GENERAL, RECORD_HOOK - GATE_BODY(%r11)
        jnz     .Lodd_gate
        .else
        movzwl  %gs:CONTEXT_CURRENT, %r10d
        testl   $RECORD_NEEDS_GENERAL, RECORD_HOOK - GATE_BODY(%r11)
        jnz     .Lto_general
        cmp     %gs:STACK_LOW(, %r10, 8), %rsp
        jb      .Lto_general
        cmp     %gs:STACK_TOP(, %r10, 8), %rsp
        jae     .Lto_general
        .endif
        begin_frame
        mov     %gs:CONTEXT_CURRENT, %r13
        movzwl  %r13w, %r14d
        .if     !KEYED
        cmpq    $-1, %gs:STACK_QUICK_LIMIT(, %r14, 8)
        jne     .Lallowed
        cmp     $SHARED_STACK_OFFSETS, %r14d
        jb      .Lundo
        .endif
/* Stack and Current: the caller's. Holds: as at .Lallowed. */
.Lfind_verdict:
        mov     %r13d, %ebx
        shr     $16, %ebx
        shl     $VERDICT_CALLER_SHIFT, %rbx
        or      %r11, %rbx
        movabs  $VERDICT_MULTIPLIER, %r12
        imul    %rbx, %r12
        shr     $64 - VERDICT_BITS, %r12
        or      $VERDICT_CROSSES, %rbx
        lea     memo_verdicts(%rip), %r15
        cmp     (%r15, %r12, 8), %rbx
        jne     .Lundo

/* Stack and Current: the caller's. Holds: arguments; r11; rbp, the unpushed frame; r13, Current. */
.Lallowed:
        mov     (%rsp), %r12
        mov     RECORD_STACK_BYTES - GATE_BODY(%r11), %r15d
        lea     .Llanding(%rip), %rbx
        cmp     %r12, %rbx
        je      .Lremembered_tail
        cmp     $-1, %r15d
        jne     .Lmeasured
        mov     %r12d, %ebx
        and     $(1 << CALL_SITE_BITS) - 1, %ebx
        lea     memo_sites(%rip), %r15
        mov     (%r15, %rbx, 8), %r15
        mov     %r12, %rbx
        shr     $CALL_SITE_BITS, %rbx
        shl     $SITE_ADDRESS_SHIFT, %rbx
        xor     %r15, %rbx
        shr     $SITE_ADDRESS_SHIFT, %rbx
        jnz     .Lundo
        mov     %r15d, %ebx
        shl     $64 - SITE_ADDRESS_SHIFT, %r15
        sar     $64 - SITE_OFFSET_BITS, %r15
        and     $(1 << SITE_KIND_BITS) - 1, %ebx
        cmp     $SITE_FROM_SP, %ebx
        je      .Lmeasured
        cmp     $SITE_FROM_FP, %ebx
        jne     .Lundo
        add     SAVED_RBP(%rbp), %r15
        sub     %rsp, %r15
        sub     $8, %r15

/* The same, with r12, the return address; r14, the caller's stack offset; r15, the bytes to copy. */
.Lmeasured:
        add     $7, %r15                        /* the last argument may be narrower than a word */
        and     $-8, %r15
        test    $~(MOST_REMEMBERED_BYTES - 8), %r15
        jnz     .Lundo
        mov     %r12, SAVED_RETURN(%rbp)
        mov     %gs:STACK_TOP(, %r14, 8), %r12
        lea     8(%rsp, %r15), %rbx
        cmp     %r12, %rbx
        ja      .Lundo                          /* more than the caller has */
        mov     %r12, FRAME_CALLER_TOP(%rbp)
        movslq  -GATE_BODY(%r11), %rbx
        mov     (%r11, %rbx), %rbx
        .if     KEYED
        testb   $GATE_IS_DIVERTED, RECORD_ODDITIES - GATE_BODY(%r11)
        jnz     .Lchoose_lent_stack
/* The same, with rbx, the callee's word. At the next label the frame has the roles too. */
.Lstack_chosen:
        choose_role
.Lrole_chosen:
        .else
        cmp     %bx, %r13w
        je      .Lundo                          /* the same stack */
        .endif
        mov     %r13, FRAME_CALLER(%rbp)
        movzwl  %bx, %r12d
        mov     %gs:STACK_TOP(, %r12, 8), %r12
        .if     KEYED
        mov     %rsp, %r14
        and     $-16, %r14
        cmp     %bx, %r13w
        cmove   %r14, %r12                      /* on the same stack, it goes on below */
        .endif
        test    %r12, %r12
        jz      .Lundo                          /* no stack yet */
        sub     $8, %r12
        test    %r15, %r15
        jz      .Lplaced
        /* Keep the arguments' alignment, which is at most their size. */
        sub     %r15, %r12
        mov     %r15d, %r13d
        or      $16, %r13d
        bsr     %r13d, %r13d
        xor     %r14d, %r14d
        bts     %r13d, %r14d
        dec     %r14d
        mov     %r12, %r13
        sub     %rsp, %r13
        and     %r14d, %r13d
        sub     %r13, %r12
/* The same, with rbx, the callee's word; r12, its stack pointer; r15, the bytes to copy. */
.Lplaced:
        mov     %r12, FRAME_CALLEE_SP(%rbp)
        mov     %rsp, FRAME_CALLER_SP(%rbp)
        mov     %r15d, FRAME_ARGUMENT_BYTES(%rbp)
        mov     -8(%rsp), %r13
        mov     %rbp, %gs:CONTEXT_TOP
        movzwl  %gs:CONTEXT_CURRENT, %r12d
        mov     %rsp, %r14
        and     $-16, %r14
        mov     %r14, %gs:STACK_TOP(, %r12, 8)
        mov     FRAME_CALLEE_SP(%rbp), %r12
        mov     %rsp, %r14
        mov     %rbx, %gs:CONTEXT_CURRENT
        .if     KEYED
        mov     FRAME_CALLEE_ROLE(%rbp), %ebx
        mov     %ebx, %gs:CONTEXT_ROLE
        .endif
        lea     8(%r12), %rsp
        cfi_trusted_frame DWARF_RBP
        test    %r15d, %r15d
        jz      .Lenter
/* Stack and Current: the callee's. Holds: as at .Lenter; r12 and r14, the two stack pointers; r15. */
        mov     (%r14, %r15), %rbx              /* the last word, if the count is odd */
        mov     %rbx, (%r12, %r15)
        and     $-16, %r15d
        jz      .Lcopied_pairs
.Lcopy_pair:
        mov     (%r14, %r15), %rbx
        mov     %rbx, (%r12, %r15)
        mov     -8(%r14, %r15), %rbx
        mov     %rbx, -8(%r12, %r15)
        sub     $16, %r15d
        jnz     .Lcopy_pair
.Lcopied_pairs:
        .if     KEYED
        jmp     .Lenter
        .else
        lea     .Llanding(%rip), %rbx
        cmp     SAVED_RETURN(%rbp), %rbx
        jne     .Lenter
        /* A tail call's caller has done with its stack. */
        mov     %r12, %r14
        movzwl  FRAME_CALLER(%rbp), %r12d
        mov     FRAME_CALLER_TOP(%rbp), %rbx
        and     $~FRAME_TOP_FLAGGED, %rbx
        mov     %rbx, %gs:STACK_TOP(, %r12, 8)
        xor     %ebx, %ebx                      /* no flags */
        jmp     .Ltail
        .endif

/*
 * A tail call copies no more than the top frame's call did. With keys it keeps its frame, as one into
 * the C runtime must; C makes any other that follows such a one, so that they take constant space.
 * Holds: as at .Lmeasured, but r15 is the callee's need.
 */
.Lremembered_tail:
        .cfi_def_cfa %rsp, 8
        .cfi_offset %rip, -8
        cfi_saved_at DWARF_RBP
        mov     SAVED_RBP(%rbp), %rbx
        cmp     %gs:CONTEXT_TOP, %rbx
        jne     .Lundo                          /* frames were left by a jump */
        cmp     FRAME_ARGUMENT_BYTES(%rbx), %r15d
        cmova   FRAME_ARGUMENT_BYTES(%rbx), %r15d
        mov     %gs:STACK_TOP(, %r14, 8), %rbx
        sub     %rsp, %rbx
        sub     $8, %rbx
        cmp     %rbx, %r15
        cmova   %rbx, %r15                      /* a quick call has left no count, and no room */
        movslq  -GATE_BODY(%r11), %rbx
        .if     KEYED
        movzwl  2(%r11, %rbx), %ebx
        add     %ebx, %ebx
        lea     roles + ROLE_FLAGS(%rip), %r12
        testl   $ROLE_SERVES, (%r12, %rbx, ROLE_BYTES)
        lea     .Llanding(%rip), %r12
        jnz     .Lmeasured
        cmp     SAVED_RETURN - FRAME_BYTES(%rbp), %r12
        jne     .Lmeasured
        jmp     .Lundo
        .else
        cmpb    $0, syscall_filter_is_on(%rip)
        jne     .Lundo                          /* the caller may have to keep its frame */
        test    %r15, %r15
        jnz     .Lmeasured
        mov     (%r11, %rbx), %rbx
        movzwl  %bx, %r14d
        mov     %gs:STACK_TOP(, %r14, 8), %r14
        jmp     .Lquick_tail
        .endif

/*
 * A light function runs in its caller, if the verdict says so. Nothing here needs more rights.
 * Stack, Current and Holds: as at .Lunusual.
 */
        .cfi_def_cfa %rsp, 8
        .cfi_offset %rip, -8
        cfi_saved_in_place
        .if     KEYED
/* So does whatever gives a cage no rights. The key is that of verdict_key_in_cage. */
.Lin_cage:
        mov     (%rsp), %r10d
        xor     %gs:CONTEXT_TAG, %r10d
        or      $1 << 31, %r10d
        shl     $32, %r10
        xor     %r11, %r10
        find_verdict
        jne     .Lmay_cross
        jmp     .Lstay
        .endif
.Lmay_be_light:
        cmpb    $GATE_IS_LIGHT, RECORD_ODDITIES - GATE_BODY(%r11)
        jne     .Lmay_cross
.Llight:
        movzwl  %gs:CONTEXT_CURRENT, %r10d
        cmp     %gs:STACK_LOW(, %r10, 8), %rsp
        jb      .Lmay_cross
        cmp     %gs:STACK_TOP(, %r10, 8), %rsp
        jae     .Lmay_cross
        .if     KEYED
        mov     %rdi, %r10
        sub     memo_loader(%rip), %r10
        cmp     memo_loader + 8(%rip), %r10
        jb      .Lto_general                    /* one of the loader's locks */
        .endif
        movzwl  %gs:CONTEXT_CURRENT + 2, %r10d
        shl     $VERDICT_CALLER_SHIFT, %r10
        or      %r11, %r10
        find_verdict
        je      .Lstay
        /* A call from the function's own object is made by another that runs in this caller. */
        movslq  -GATE_BODY(%r11), %r10
        mov     PART_OBJECT(%r11, %r10), %r10
        mov     (%rsp), %rax
        sub     OBJECT_BASE(%r10), %rax
        cmp     OBJECT_SIZE(%r10), %rax
        mov     -24(%rsp), %rax
        jae     .Lmay_cross
/* The same. The function runs as it is called. */
.Lstay:
        mov     %r11, -24(%rsp)
        mov     -16(%rsp), %r10
        mov     -8(%rsp), %r11
        jmp     *-24(%rsp)
