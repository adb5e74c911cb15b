/*
 * Part of cross.inc: the quick path's tail call, such as every C++ delete makes to free. Like the
 * general path it pushes a frame for the move between stacks, so that a signal finds its way.
 */

        .hidden syscall_filter_is_on

/*
 * Stack: the caller's, at the landing's address. Current: the caller. Holds: arguments; r11; rbp,
 * the unpushed frame; rbx, the callee's word; r12, the landing; r13, Current; r14, the callee's top.
 */
.Lquick_tail:
        .cfi_def_cfa %rsp, 8
        .cfi_offset %rip, -8
        cfi_saved_at DWARF_RBP
        mov     SAVED_RBP(%rbp), %r15
        cmp     %gs:CONTEXT_TOP, %r15
        jne     .Lundo                          /* frames were left by a jump */
        cmpb    $0, syscall_filter_is_on(%rip)
        jne     .Lundo                          /* the caller may have to keep its frame */
        cmp     %bx, %r13w
        je      .Lundo                          /* the same stack */
        test    %r14, %r14
        jz      .Lundo                          /* no stack yet */
        sub     $8, %r14
        mov     %r12, SAVED_RETURN(%rbp)
        mov     %rsp, FRAME_CALLER_SP(%rbp)
        mov     %r13, FRAME_CALLER(%rbp)
        movzwl  %r13w, %r13d
        mov     %gs:STACK_TOP(, %r13, 8), %r12
        mov     %r12, FRAME_CALLER_TOP(%rbp)
        mov     %r14, FRAME_CALLEE_SP(%rbp)
        mov     -8(%rsp), %r13
        mov     %rbp, %gs:CONTEXT_TOP
        mov     %rbx, %gs:CONTEXT_CURRENT
        lea     8(%r14), %rsp
        cfi_trusted_frame DWARF_RBP
        xor     %ebx, %ebx                      /* no flags */
        jmp     .Ltail
