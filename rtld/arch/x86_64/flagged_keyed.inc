/* Part of cross.inc: the returning leg of a frame that has flags, if KEYED. C does all but a frame check. */

/*
 * Stack, Current and Holds: as at .Lfound; r12, r14 and r15 are copies of ax, rcx and rdx. Rights: all.
 * The frame is to be checked, or a signal's handler has flagged it.
 */
.Lflagged:
        cmpw    $FRAME_FLAG_COPIED, FRAME_FLAGS(%rbp)
        jne     2f
        compare_copies %rbp, 1f
        mov     %r12d, %eax
        mov     %r14, %rcx
        mov     %r15, %rdx
        jmp     .Lchecked
1:      mov     %r12d, %eax
        mov     %r14, %rcx
        mov     %r15, %rdx
2:      close_rights %rbx, %r14, %r15
/* As at .Lfound, with the role's rights. */
        lea     -REGISTERS_BYTES(%rsp), %rsp
        store_saved %rsp
        store_scratch %rsp
        mov     %r11, REGISTERS_R11(%rsp)
        mov     %rsp, %rdi
        mov     $ENTRY_NUMBER_OF_RETURN, %ecx
        call    arch_enter
        .cfi_def_cfa %rsp, 8                    /* unwinders look just before the next label */
        .cfi_offset %rip, -8
        ud2

/*
 * From crossing_return_with_keys. Stack: the caller's, at the return address. Rights: the caller's.
 * Holds: results; ax; ebx, the set to clear; r13 and r14, rax and r11; rbp, the saved registers.
 */
.Lreturned:
        mov     %r14, %r11
        clear_for_caller
        load_flags
        leave_crossing
