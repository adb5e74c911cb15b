#include "tests/cheri/support.inc"

.macro announce list, name
function \name, local
    enter
    invoke cloison_current
    copy A1, A0
    get_length A2, A0
    plus A2, A2, -1
    set A0, 1
    invoke write
    say " \name\n"
    leave
    return
end \name
    run_at \list, \name
.endm

#if IN_ONE || IN_TWO || IN_MAIN
announce init_array, starts
announce fini_array, ends
#endif

#if IN_MAIN
case returns
    check_value A0, 3
    load T0, A1, 48
    check_value T0, 0
    load A1, A1, 32
    check_fact get_length, A1, 5
    set A2, 4
    set A0, 1
    invoke write
    set A0, 42
    leave LOCALS, S0, S1, S2, S3
    return
end returns

case exits
    set A0, 300
    invoke exit
end_case exits

case exits_at_once
    set A0, 5
    invoke _exit
end_case exits_at_once
end_cases
#endif
