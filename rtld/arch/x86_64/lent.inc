/*
 * Part of cross.inc, if KEYED: calls of a function whose frame is lent, once C has chosen its stack
 * (rtld/keys/lending.h). A choice is made only for a real gate, so finding one also vouches for r11.
 */

        .hidden lending_choices, patches_are_expected

/* Leaves in `choice` the offset of the stack for a call from the one at `from`, which is lost. */
.macro  find_choice from, choice, otherwise
        mov     %r11, \choice
        shr     $CHOICE_ADDRESS_SHIFT, \choice
        add     \from, \choice
        and     $CHOICE_OFFSET_MASK, \choice
        lea     lending_choices(%rip), \from
        mov     (\from, \choice, 2), \choice
        mov     \choice, \from
        shr     $CHOICE_STACK_BITS, \from
        cmp     \from, %r11
        jne     \otherwise
.endm

/* Goes to .Lto_general if lending is not all that is odd about the gate. */
.macro  require_only_lending
        testl   $RECORD_NEEDS_GENERAL & ~((GATE_IS_DIVERTED | GATE_ONLY_LENDS) << 8), RECORD_HOOK - GATE_BODY(%r11)
        jnz     .Lto_general
        cmpb    $0, patches_are_expected(%rip)
        jne     .Lto_general
.endm

/* Sets the zero flag if the function is Current's own. */
.macro  compare_owner scratch, scratch16
        movslq  -GATE_BODY(%r11), \scratch
        movzwq  2(%r11, \scratch), \scratch
        cmp     %gs:CONTEXT_CURRENT + 2, \scratch16
.endm

/*
 * A call within a compartment that is on the right stack already goes on with no frame.
 * Stack, Current and Holds: as at .Lunusual. Rights: the role's.
 */
.Lmay_be_lent:
        .cfi_def_cfa %rsp, 8
        .cfi_offset %rip, -8
        cfi_saved_in_place
        testb   $GATE_IS_DIVERTED, RECORD_ODDITIES - GATE_BODY(%r11)
        jz      .Lmay_be_light
        require_only_lending
        compare_owner %r10, %r10w
        jne     .Lmay_cross
        require_own_stack .Lto_general
        mov     %rax, -24(%rsp)
        find_choice %r10, %rax, 1f
        cmp     %gs:CONTEXT_CURRENT, %ax
1:      mov     -24(%rsp), %rax
        je      .Lstay
        jmp     .Lmay_cross

/* Only a call from another compartment needs a verdict. As above, but with all rights. */
.Lodd_gate:
        require_only_lending
        begin_frame
        mov     %gs:CONTEXT_CURRENT, %r13
        movzwl  %r13w, %r14d
        compare_owner %rbx, %bx
        jne     1f
        mov     %r14, %r12
        find_choice %r12, %rbx, .Lundo
        jmp     .Lallowed
        /* Such a gate is no way in, though it has a verdict once it has been named as a callback. */
1:      testb   $GATE_ONLY_LENDS, RECORD_ODDITIES - GATE_BODY(%r11)
        jz      .Lfind_verdict
        jmp     .Lundo

/*
 * Stack and Current: the caller's. Rights: all. Holds: as choose_role does, and r15. Puts the chosen
 * stack in the callee's word.
 */
.Lchoose_lent_stack:
        compare_owner %r12, %r12w
        je      1f
        movzwl  %bx, %r12d
        find_choice %r12, %r14, .Lundo
        mov     %r14w, %bx
        jmp     .Lstack_chosen
        /* The role stays, and the caller may rely on the scratch registers. */
1:      movzwl  %r13w, %r12d
        find_choice %r12, %r14, .Lundo
        mov     %r14w, %bx
        begin_role
        mov     %r12d, FRAME_CALLEE_ROLE(%rbp)
        movswl  RECORD_CLEARS - GATE_BODY(%r11), %r14d
        and     convention_clearable(%rip), %r14d
        and     $SET_ANY_SAVED, %r14d
        mov     %r14d, FRAME_CLEARED(%rbp)
        /* The function is likely to call a sharer, and only C can copy an older frame. */
        lea     roles + ROLE_FLAGS(%rip), %r12
        movzwl  %r13w, %r14d
        test_shared %r14
        jz      .Lrole_chosen
        mov     %rbx, FRAME_CALLEE_SP(%rbp)
        mov     %r15d, FRAME_ARGUMENT_BYTES(%rbp)
        jmp     .Lcopy_caller
