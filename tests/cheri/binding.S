#include "tests/cheri/support.inc"

#if IN_TWO
variable two_array
    .quad 11, 22, 33
end two_array

constant two_constant
    .quad 44
end two_constant

variable overridden
    .quad 2
end overridden

function two_function
    set A0, 7
    return
end two_function

function two_own_pointer
    address_of A0, two_function
    return
end two_own_pointer

function two_read_overridden
    address_of A0, overridden
    load_word A0, A0, 0
    return
end two_read_overridden

function two_chosen, local
    set A0, 99
    return
end two_chosen

function two_indirect
    .type two_indirect, @gnu_indirect_function
    address_of A0, two_chosen
    return
end two_indirect

function two_misleads
    .type two_misleads, @gnu_indirect_function
    address_of A0, malloc
    return
end two_misleads

/* Compressed bounds cannot start and end where this does. */
    .data
    .byte 0
    begin_symbol two_unpadded, global, @object
    .zero 40001
end two_unpadded
#endif

#if IN_ONE
variable overridden
    .quad 1
end overridden

function one_pointer_to_two
    address_of A0, two_function
    return
end one_pointer_to_two
#endif

#if IN_MAIN
variable own, local
    .quad 5, 6
end own

constant own_constant, local
    .quad 8
end own_constant

    .section .data.rel.ro, "aw"
    .balign 16
    begin_symbol relocated_constant, local, @object
    pointer own
end relocated_constant

    .bss
    begin_symbol zeros, local, @object
    .zero 32
end zeros

variable table, local
    pointer two_array + 16
    pointer own + 8
    .quad two_array, own /* Only addresses. */
end table

/* Neighbours, with pointers to where one ends and the next would start. */
variable first, local
    .quad 1, 2
end first

variable empty, local
end empty

variable second, local
    .quad 3, 4, 5, 6
end second

variable edges, local
    pointer first + 16
    pointer first, 32
    pointer second, -32
    pointer empty
    pointer two_array, 24
end edges

.macro check_edge index, length, offset
    load T0, S0, 16 * \index
    check_fact get_length, T0, \length
    get_base T1, T0
    difference T1, T0, T1
    check_value T1, \offset
.endm

case ends
    address_of S0, edges
    check_edge 0, 16, 16
    load_word T0, T0, -8
    check_value T0, 2
    check_edge 1, 16, 32
    check_edge 2, 32, -32
    check_edge 3, 0, 0
    check_edge 4, 24, 24
end_case ends

/* A trampoline would clear T0, T1 or T2. */
case label
    set T0, 1
    set T1, 2
    set T2, 3
    address_of A0, label, .Lplace - label
    jump_pointer A0
    fail
.Lplace:
    check_value T0, 1
    check_value T1, 2
    check_value T2, 3
end_case label

case values
    address_of S0, two_array
    check_fact get_length, S0, 24
    load_word T0, S0, 8
    check_value T0, 22
    store_word T0, S0, 16
    address_of S1, own
    check_fact get_length, S1, 16
    store_word T0, S1, 0
    address_of S2, table
    load T0, S2, 0
    check_fact get_length, T0, 24
    load_word T0, T0, -16
    check_value T0, 11
    load T0, S2, 16
    load_word T0, T0, 0
    check_value T0, 6
    load_word T0, S2, 32
    check_that if_equal, T0, S0
    load_word T0, S2, 40
    check_that if_equal, T0, S1
    address_of T0, zeros
    load_word T0, T0, 24
    check_value T0, 0
    .weak absent
    address_of T0, absent
    check_value T0, 0
    check_fact get_tag, T0, 0
    invoke two_read_overridden
    check_value A0, 1
end_case values

case functions
    address_of S0, two_function
    call_pointer S0
    check_value A0, 7
    invoke two_own_pointer
    check_that if_equal, A0, S0
    invoke one_pointer_to_two
    check_that if_equal, A0, S0
    invoke two_indirect
    check_value A0, 99
end_case functions

.macro access_case name, operation, symbol, offset
case \name
    address_of T0, \symbol
    \operation T1, T0, \offset
end_case \name
.endm

access_case past_import, load_byte, two_array, 24
access_case before_import, load_byte, two_array, -1
access_case past_own, load_byte, own, 16
access_case write_imported_constant, store_byte, two_constant, 0
access_case write_own_constant, store_byte, own_constant, 0
access_case write_relocated_constant, store_byte, relocated_constant, 0

case write_code
    code_of T0, write_code
    store_byte ZERO, T0, 0
end_case write_code

case run_data
    address_of T0, own
    call_pointer T0
end_case run_data

case read_library_by_code
    code_of T0, read_library_by_code
    address_of T1, two_array
    set_address T0, T0, T1
    load_byte T0, T0, 0
end_case read_library_by_code

case call_missing
    invoke missing_function
end_case call_missing

access_case read_missing, load_byte, missing_variable, 40

access_case past_end, load_byte, (first + 16), 0

#ifdef ALSO_IMPORTS
access_case import, load_byte, (ALSO_IMPORTS), 0
#endif
end_cases
#endif
