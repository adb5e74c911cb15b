/* The built-in policy runs these in their caller's compartment. They use no capability of libc's. */
#include "purecap/toolchain/purecap.inc"

function strlen
    copy A1, A0
    set A0, 0
1:  load_byte A2, A1, 0
    if_zero A2, 2f
    advance A1, A1, 1
    plus A0, A0, 1
    goto 1b
2:  return
end strlen

function memset
    copy A3, A0
1:  if_zero A2, 2f
    store_byte A1, A3, 0
    advance A3, A3, 1
    plus A2, A2, -1
    goto 1b
2:  return
end memset

/* Where both sides are aligned it copies capabilities, so that they keep their tags. */
function memcpy
    copy A3, A0
    set A5, 16
1:  if_zero A2, 3f
    if_below A2, A5, 2f
    remainder A4, A1, A5
    if_nonzero A4, 2f
    remainder A4, A3, A5
    if_nonzero A4, 2f
    load A4, A1, 0
    store A4, A3, 0
    set A4, 16
    goto 4f
2:  load_byte A4, A1, 0
    store_byte A4, A3, 0
    set A4, 1
4:  advance_by A1, A1, A4
    advance_by A3, A3, A4
    difference A2, A2, A4
    goto 1b
3:  return
end memcpy

function strcmp
1:  load_byte A2, A0, 0
    load_byte A3, A1, 0
    advance A0, A0, 1
    advance A1, A1, 1
    if_zero A2, 2f
    if_equal A2, A3, 1b
2:  difference A0, A2, A3
    return
end strcmp
