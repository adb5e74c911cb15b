/* Blocks that can be told by their sizes, of which the library is handed one. */
#include "purecap/toolchain/purecap.inc"

#define SIGALRM 14

#if IN_LIBRARY
function visit
    return
end visit

function on_alarm
    set A0, 3
    tail_invoke exit
end on_alarm

variable counter
    .quad 0
end counter
#else
.macro allocate register, size
    set A0, \size
    invoke malloc
    copy \register, A0
.endm

.macro visit_without permissions
    .irp register, ARGUMENT_REGISTERS
    set \register, 0
    .endr
    copy A0, S0
#if __riscv
    set A1, ~\permissions
    .insn r 0x5b, 0, 0x0d, a0, a0, a1 /* candperm */
#else
    set A1, \permissions
    .inst 0xc2c1a000 /* clrperm c0, c0, x1 */
#endif
    invoke visit
.endm

function main
    allocate S0, 64
    allocate S1, 40
    allocate S2, 48
    store S2, S0, 0
    store_word S1, S0, 16 /* Only the address. */
    allocate S2, 24
    store S2, S0, 32
    invoke free
    visit_without 0
    visit_without LOAD_CAPABILITY
    visit_without MUTABLE_LOAD

    address_of T0, counter
    set A0, SIGALRM
    address_of A1, on_alarm
    invoke signal
    set A0, 20000
    set A1, 0
    invoke ualarm
    copy T0, S1
    set S1, 0
1:  goto 1b
end main
#endif
