/* Part of cross.inc: the returning leg of a frame that has flags, if KEYED. C does all of it. */

/* Stack, Current and Holds: as at .Lfound. Rights: all; a signal's handler has flagged the frame. */
.Lflagged_meanwhile:
        close_rights
/* The same, with the role's rights. */
.Lflagged:
        lea     -REGISTERS_BYTES(%rsp), %rsp
        store_saved %rsp
        store_scratch %rsp
        mov     %r11, REGISTERS_R11(%rsp)
        mov     %rsp, %rdi
        mov     $ENTRY_NUMBER_OF_RETURN, %ecx
        call    arch_enter
        ud2

/*
 * From crossing_return_with_keys. Stack: the caller's, at the return address. Rights: the caller's.
 * Holds: results; ax; ebx, the set to clear; r13 and r14, rax and r11; rbp, the saved registers.
 */
.Lreturned:
        .cfi_def_cfa %rsp, 8
        .cfi_offset %rip, -8
        mov     %r14, %r11
        clear_for_caller
        load_flags
        leave_crossing
