/*
 * Part of cross.inc, if KEYED: the frame check (rtld/core/frame_check.h) for frames whose rules are
 * remembered (rtld/core/unwind.h). It leaves all other frames, and any word that differs, to C.
 */

        .hidden unwind_rules

/* Goes to `differs` unless the words that were copied for a call's frame match. Loses rax, rcx, rdx. */
.macro  compare_copies frame, differs
        mov     FRAME_COPIED_END - FRAME_BYTES(\frame), %eax
        mov     FRAME_COPIED_END(\frame), %ecx
        shl     $COPIED_WORD_SHIFT, %rax
        shl     $COPIED_WORD_SHIFT, %rcx
        add     %gs:CONTEXT_COPIED_WORDS, %rax
        add     %gs:CONTEXT_COPIED_WORDS, %rcx
        jmp     .Lcompared\@
.Lcompare\@:
        mov     (%rax), %rdx
        and     $~COPIED_WORD_GUESSED, %rdx
        mov     (%rdx), %rdx
        cmp     8(%rax), %rdx
        jne     \differs
        add     $1 << COPIED_WORD_SHIFT, %rax
.Lcompared\@:
        cmp     %rcx, %rax
        jb      .Lcompare\@
.endm

/* Sets the zero flag unless others can write the stack at `offset`. Holds: r12, the roles' flags. */
.macro  test_shared offset
        /* The offset is a multiple of the role of whoever has the stack. */
        testl   $ROLE_HAS_SHARED_STACK, -NATIVE_STACK_OFFSET * 4(%r12, \offset, 4)
.endm

.macro  take_arguments_back
        mov     -24(%rsp), %rax
        mov     -32(%rsp), %rcx
        mov     -40(%rsp), %rdx
.endm

/*
 * From choose_role, when either side may write others' stacks. Stack and Current: the caller's.
 * Rights: all. Holds: arguments, of which rax, rcx and rdx also lie below %rsp; r11; rbp, the unpushed
 * frame; r12, the roles' flags; r13, Current; r14, the caller's role; rbx, the callee's word; r15, the
 * bytes to copy. Other threads may write the stack, so the last two wait in the frame.
 */
.Lguard_frames:
        .cfi_def_cfa %rsp, 8
        .cfi_offset %rip, -8
        cfi_saved_at DWARF_RBP
        mov     %rbx, FRAME_CALLEE_SP(%rbp)
        mov     %r15d, FRAME_ARGUMENT_BYTES(%rbp)
        testl   $ROLE_WRITES_STACKS, (%r12, %r14, ROLE_BYTES)
        jz      .Lcopy_frames
        /* As frame_check_owner. */
        shr     $16, %ebx
        lea     -FRAMES_CHECKED_EARLY * FRAME_BYTES(%rbp), %r15
        cmp     %gs:CONTEXT_BOTTOM, %r15
        cmovb   %gs:CONTEXT_BOTTOM, %r15
        mov     %rbp, %r14
.Lolder_frame:
        add     $-FRAME_BYTES, %r14
        cmp     %r15, %r14
        jbe     .Lcopy_frames
        testb   $FRAME_TOP_FLAGGED, FRAME_CALLER_TOP(%r14)
        jz      .Lolder_frame
        cmpw    $FRAME_FLAG_COPIED, FRAME_FLAGS(%r14)
        jne     .Lnot_guarded
        cmp     FRAME_CALLER + 2(%r14), %bx
        jne     .Lolder_frame
        compare_copies %r14, .Lnot_guarded
        jmp     .Lolder_frame

/* As frame_check_copy, if no older frame has anything left to copy. Holds: r12, the roles' flags. */
.Lcopy_frames:
        mov     FRAME_CALLEE_ROLE(%rbp), %eax
        testl   $ROLE_WRITES_STACKS, (%r12, %rax, ROLE_BYTES)
        jz      .Lguarded
/* The same, whatever the callee may write. The frames that are passed over lie on closed stacks. */
.Lcopy_caller:
        mov     %rbp, %rax
        lea     -FRAMES_CHECKED_EARLY * FRAME_BYTES(%rbp), %rdx
1:      add     $-FRAME_BYTES, %rax
        testb   $FRAME_TOP_FLAGGED, FRAME_CALLER_TOP(%rax)
        jnz     2f
        movzwl  FRAME_CALLER(%rax), %ecx
        cmp     $SHARED_STACK_OFFSETS, %ecx
        jb      .Lnot_guarded                   /* a signal's stack has no role to look up */
        test_shared %rcx
        jnz     .Lnot_guarded
        cmp     %rdx, %rax
        ja      1b
        jmp     .Lnot_guarded
2:      testb   $FRAME_FLAG_COPIED, FRAME_FLAGS(%rax)
        jz      .Lnot_guarded
        mov     FRAME_COPIED_END(%rax), %r15d
        mov     %r15d, FRAME_COPIED_END - FRAME_BYTES(%rbp)
        cmp     $FEWEST_COPIED_WORDS - WAIT_WORDS, %r15d
        ja      .Lnot_guarded
        shl     $COPIED_WORD_SHIFT, %r15
        movzwl  %r13w, %eax
        test_shared %rax
        jz      .Lcopied_frames
        mov     FRAME_CALLEE_SP - FRAME_BYTES(%rbp), %r12
        cmp     FRAME_CALLER_TOP(%rbp), %r12
        jae     .Lnot_guarded
        mov     %rsp, %r14
        mov     SAVED_RBP(%rbp), %r13
        mov     SAVED_RETURN(%rbp), %rbx
/*
 * Holds: rbx, a return address; r14, its place; r13, the frame pointer; r12, the place of the oldest
 * return address; r15, the offset of the next copy.
 */
.Lcopy_frame:
        mov     %ebx, %eax
        and     $(1 << RULE_BITS) - 1, %eax
        lea     unwind_rules(%rip), %rcx
        mov     (%rcx, %rax, 8), %rax
        mov     %eax, %ecx
        shr     $RULE_ADDRESS_SHIFT, %rax
        shr     $RULE_BITS, %rbx
        cmp     %rax, %rbx
        jne     .Lnot_guarded
        lea     8(%r14), %rdx
        test    $1 << RULE_OFFSET_BITS, %ecx
        cmovnz  %r13, %rdx
        mov     %ecx, %eax
        and     $(1 << RULE_OFFSET_BITS) - 1, %eax
        lea     -8(%rdx, %rax), %rdx
        cmp     %r14, %rdx
        jbe     .Lnot_guarded
        cmp     %r12, %rdx
        ja      .Lnot_guarded
        mov     %rdx, %r14
        shr     $RULE_OFFSET_BITS + 1, %ecx
        mov     %ecx, %eax
        shr     $RULE_COUNT_BITS, %eax
        and     $(1 << RULE_SLOT_BITS) - 1, %eax
        jz      1f
        neg     %rax
        mov     (%r14, %rax, 8), %r13
1:      and     $(1 << RULE_COUNT_BITS) - 1, %ecx
        jz      .Lnot_guarded
        /* A signal's handler leaves only WAIT_WORDS alone. */
        mov     %r15, %rax
        shr     $COPIED_WORD_SHIFT, %rax
        sub     FRAME_COPIED_END - FRAME_BYTES(%rbp), %eax
        cmp     $WAIT_WORDS - (1 << RULE_COUNT_BITS), %eax
        ja      .Lnot_guarded
        mov     %gs:CONTEXT_COPIED_WORDS, %rax
2:      mov     (%rdx), %rbx
        mov     %rdx, (%rax, %r15)
        mov     %rbx, 8(%rax, %r15)
        add     $1 << COPIED_WORD_SHIFT, %r15
        sub     $8, %rdx
        dec     %ecx
        jnz     2b
        mov     (%r14), %rbx
        cmp     %r12, %r14
        jb      .Lcopy_frame
.Lcopied_frames:
        shr     $COPIED_WORD_SHIFT, %r15
        mov     %r15d, FRAME_COPIED_END(%rbp)
        movl    $FRAME_FLAG_COPIED, FRAME_FLAGS(%rbp)
        orq     $FRAME_TOP_FLAGGED, FRAME_CALLER_TOP(%rbp)
.Lguarded:
        take_arguments_back
        mov     FRAME_CALLEE_SP(%rbp), %rbx
        mov     FRAME_ARGUMENT_BYTES(%rbp), %r15d
        mov     %gs:CONTEXT_CURRENT, %r13
        mov     %ebx, %r14d
        xor     %r13d, %r14d
        shr     $16, %r14d
        jz      .Lrole_chosen                   /* it only lends a frame */
        mov     FRAME_CALLER_ROLE(%rbp), %r14d
        lea     roles + ROLE_FLAGS(%rip), %r12
        jmp     .Lframes_guarded

/* A call that only lends a frame can leave the copying until a sharer is called. */
.Lnot_guarded:
        movzwl  FRAME_CALLEE_SP + 2(%rbp), %eax
        cmp     %gs:CONTEXT_CURRENT + 2, %ax
        je      .Lguarded
        take_arguments_back
        jmp     .Lundo
