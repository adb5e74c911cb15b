/* libtext.so:checksum, a compartment within a library. */
#include "purecap/toolchain/purecap.inc"

/* checksum(bytes, count) */
function checksum
    copy T0, A0
    set A0, 0
1:  if_zero A1, 2f
    load_byte T1, T0, 0
    sum A0, A0, T1
    advance T0, T0, 1
    plus A1, A1, -1
    goto 1b
2:  return
end checksum
