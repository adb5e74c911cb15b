/* A program's entry. It gets the auxiliary vector, as under CheriBSD. */
#include "purecap/calls.h"
#include "purecap/toolchain/purecap.inc"

.macro take key, rd
    set T2, \key
    if_unequal T1, T2, 2f
    load \rd, T0, 16
2:
.endm

function _start
    copy T0, A0
1:  load_word T1, T0, 0
    take AUXILIARY_ARGC, A0
    take AUXILIARY_ARGV, A1
    take AUXILIARY_ENVV, A2
    advance T0, T0, AUXILIARY_BYTES
    if_nonzero T1, 1b
    set A3, 0
    address_of A4, main
    invoke __libc_start1
end _start
