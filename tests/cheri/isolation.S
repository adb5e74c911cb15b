#include "tests/cheri/support.inc"

#if IN_TWO
/* Jumps to a return address that another compartment was given. */
function two_uses_link
    set A0, 1
    jump_pointer A1
end two_uses_link
#endif

#if IN_ONE
.macro attempt name
function \name
.endm

.macro end_attempt name
    return
end \name
.endm

/* A0 is an address on the caller's stack, but no capability. */
attempt stack_by_address
    load_word T0, A0, 0
end_attempt stack_by_address

attempt stack_by_own_stack
    set_address T0, SP, A0
    load_word T0, T0, 0
end_attempt stack_by_own_stack

attempt stack_above_own
    load_word T0, SP, 0
end_attempt stack_above_own

attempt stack_by_widening
    set T1, 0x4000000
    bound T0, SP, T1
    load_word T0, T0, 0
end_attempt stack_by_widening

attempt stack_by_default_capability
#ifdef __riscv
    .insn r 0x5b, 0, 0x7d, t0, a0, x3 /* ld.ddc */
#else
    .inst 0xe2c00400 /* ldur x0, [x0], which is by DDC in C64 */
#endif
end_attempt stack_by_default_capability

attempt trampoline_read
    address_of T0, two_uses_link
    load T0, T0, 0
end_attempt trampoline_read

attempt trampoline_read_by_link
    load T0, LINK, 0
end_attempt trampoline_read_by_link

attempt trampoline_entered_late
    address_of T0, two_uses_link
    advance T0, T0, 4
    call_pointer T0
end_attempt trampoline_entered_late

/* The instruction at which the loader hands out a capability to the Stack Lookup Table. */
attempt trampoline_entered_by_address
1:  code_of T0, 1b
    set_address T0, T0, A1
    call_pointer T0
end_attempt trampoline_entered_by_address

attempt trusted_stack_read
#ifdef __riscv
    cspecialr t0, UTIDC
    load T0, T0, 0
#else
    cmrs T0, CSP_EL0
#endif
end_attempt trusted_stack_read

attempt trusted_stack_opened
#ifdef __riscv
    cspecialr t0, UTIDC
    cgettype t1, t0
    csetaddr t1, sp, t1
    cunseal t0, t0, t1
    load T0, T0, 0
#else
    cmrs T0, RCSP_EL0 /* Only Executive code can. */
#endif
end_attempt trusted_stack_opened

attempt trusted_stack_replaced
#ifdef __riscv
    cspecialw UTIDC, sp
#else
    cmsr CSP_EL0, T0
#endif
end_attempt trusted_stack_replaced

attempt return_moved
    advance LINK, LINK, 4
end_attempt return_moved

/* A2 is the address of code in the caller. */
attempt return_by_address
1:  code_of LINK, 1b
    set_address LINK, LINK, A2
    seal_entry LINK, LINK
end_attempt return_by_address

/* A pointer that no relocation made, to a function that returns its stack pointer. */
function one_makes_pointer
    code_of A0, 1f
    seal_entry A0, A0
    return
1:  copy A0, SP
    return
end one_makes_pointer

/* Its own return address takes the library that is lent it back here, and not to main. */
function one_lends_link
    enter
    copy A1, LINK
    invoke two_uses_link
    plus A0, A0, 1
    leave
    return
end one_lends_link
#endif

#if IN_MAIN
/* The address is the second argument, in decimal. */
function parse_address, local
    load T0, A1, 32
    set A1, 0
    set T2, 10
1:  load_byte T1, T0, 0
    if_zero T1, 2f
    product A1, A1, T2
    plus T1, T1, -'0'
    sum A1, A1, T1
    advance T0, T0, 1
    goto 1b
2:  return
end parse_address

.irp name, stack_by_address, stack_by_own_stack, stack_above_own, stack_by_widening, \
    stack_by_default_capability, trampoline_read, trampoline_read_by_link, trampoline_entered_late, \
    trampoline_entered_by_address, trusted_stack_read, trusted_stack_opened, trusted_stack_replaced, \
    return_moved, return_by_address
case _\name
    call_local parse_address
    copy A0, SP
    plus A0, A0, 0
    code_of A2, 1f
    plus A2, A2, 0
    invoke \name
1:
end_case _\name
.endr

/* What docs/cheri.md lists first among the limits, and how a caller can tell. */
case made_pointer
    invoke one_makes_pointer
    copy S0, A0
    invoke dl_c18n_get_trampoline_target
    check_value A0, 0
    call_pointer S0
    copy T0, SP
    check_that if_equal, A0, T0
end_case made_pointer

case lent_link
    invoke one_lends_link
    check_value A0, 2
end_case lent_link
end_cases
#endif
