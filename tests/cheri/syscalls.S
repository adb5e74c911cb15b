#include "tests/cheri/support.inc"

#define EBADF 9
#define EFAULT 14

.macro write_arguments
    set A0, 1
    string_of A1, "hello"
    set A2, 5
.endm

#if IN_ONE
function one_direct
    write_arguments
    system_call CALL_WRITE
    return
end one_direct

function one_direct_exit
    set A0, 0
    system_call CALL_EXIT
end one_direct_exit

function one_private_call
    set A0, 0
    system_call CALL_GET_TRUSTED_STACK
    return
end one_private_call

function one_by_libc
    enter
    write_arguments
    invoke write
    leave
    return
end one_by_libc

/* No frame of the Trusted Stack is left to name this library. */
function one_by_tail_call
    write_arguments
    tail_invoke write
end one_by_tail_call

function one_by_handler
    enter
    set A0, SIGALRM
    address_of A1, _exit
    invoke signal
    set A0, 1
    set A1, 0
    invoke ualarm
1:  goto 1b
end one_by_handler
#endif

#if IN_MAIN
.irp name, direct, direct_exit, private_call, by_libc, by_tail_call, by_handler
case \name
    invoke one_\name
end_case \name
.endr

case own
    write_arguments
    invoke write
end_case own

case bad_arguments
    write_arguments
    set A2, 7
    invoke write
    check_value A0, -EFAULT
    write_arguments
    plus A1, A1, 0
    invoke write
    check_value A0, -EFAULT
    write_arguments
    address_of A1, one_direct
    invoke write
    check_value A0, -EFAULT
    write_arguments
    set A0, 4
    invoke write
    check_value A0, -EBADF
end_case bad_arguments
end_cases
#endif
