/* Part of cross.inc: the returning leg of a frame that has flags, unless KEYED. C pops it. */

/* Stack, Current and Holds: as at .Lfound. */
.Lflagged:
        testb   $FRAME_FLAG_COPIES_BACK, FRAME_FLAGS(%rbp)
        jz      3f
        mov     %rcx, -24(%rsp)
        mov     %rsi, -32(%rsp)
        mov     %rdi, -40(%rsp)
        mov     FRAME_ARGUMENT_BYTES(%rbp), %ecx
        mov     FRAME_CALLEE_SP(%rbp), %rsi
        mov     FRAME_CALLER_SP(%rbp), %rdi
        add     $8, %rsi
        add     $8, %rdi
        rep movsb
        mov     -24(%rsp), %rcx
        mov     -32(%rsp), %rsi
        mov     -40(%rsp), %rdi
3:      testb   $FRAME_FLAG_YIELDS, FRAME_FLAGS(%rbp)
        jz      1f
        testl   $SET_ANY_SAVED, FRAME_CLEARED(%rbp)
        jnz     1f                              /* a tail call has cleared them since */
        mov     %rbx, SAVED_RBX(%rbp)
        mov     %r12, SAVED_R12(%rbp)
        mov     %r13, SAVED_R13(%rbp)
        mov     %r14, SAVED_R14(%rbp)
        mov     %r15, SAVED_R15(%rbp)
        lea     -8(%rsp), %rbx
        sub     FRAME_CALLEE_SP(%rbp), %rbx     /* what it has popped */
        add     %rbx, FRAME_CALLER_SP(%rbp)
1:      return_to_caller_stack
        mov     FRAME_CLEARED(%rbp), %ebx
        clear_for_caller
        mov     %r13, REGISTERS_PC - REGISTERS_BYTES(%rsp)
        load_saved %rbp
        .cfi_def_cfa %rsp, 8
        .cfi_offset %rip, -8
        cfi_saved_in_place
        lea     -REGISTERS_BYTES(%rsp), %rsp
        .cfi_adjust_cfa_offset REGISTERS_BYTES
        store_saved %rsp
        store_scratch %rsp
        mov     %r11, REGISTERS_R11(%rsp)
        call_with_registers crossing_finish, 0
        restore_registers
        load_flags
        mov     REGISTERS_PC - REGISTERS_BYTES(%rsp), %rax
        ret
