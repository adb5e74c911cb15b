/* The primitives of rtld/purecap/capability.h. They run as A64, with the root in DDC. */
#include "instructions.inc"
#include "formats/purecap/layout.h"

#define TAG_LINE_BYTES 64 /* What ldct reads the tags of. */

.macro primitive name
    .section .text.\name, "ax"
    .global \name
\name:
.endm

/* Applies an instruction to the capability at x0. */
.macro change instruction, operand:vararg
    cldr c9, c0, 0
    .ifb \operand
    \instruction c9, c9
    .else
    \instruction c9, c9, \operand
    .endif
    cstr c9, c0, 0
    ret
.endm

primitive capability_derive
    cmrs c9, DDC
    scvalue c9, c9, c1
    scbnds c9, c9, c2
    scvalue c9, c9, c3
    mvn x4, x4
    clrperm c9, c9, c4
    cstr c9, c0, 0
    ret

primitive capability_copy
    cldr c9, c1, 0
    cstr c9, c0, 0
    ret

.macro read_fact instruction, offset
    \instruction c10, c9
    str x10, [x0, \offset]
.endm

primitive capability_read
    cldr c9, c1, 0
    read_fact gcvalue, FACTS_ADDRESS
    read_fact gcbase, FACTS_BASE
    read_fact gclen, FACTS_LENGTH
    read_fact gcperm, FACTS_PERMISSIONS
    read_fact gctype, FACTS_TYPE
    read_fact gctag, FACTS_TAG
    ret

primitive capability_set_address
    change scvalue, c1

primitive capability_clear_tag
    change clrtag

primitive capability_seal
    cmrs c10, DDC
    scvalue c10, c10, c1
    change seal, c10

primitive capability_seal_entry
    change seal_rb

/* At the start of a line of tags, those with none are passed over whole. */
primitive capability_next_tagged
1:  cmp x0, x1
    b.hs 4f
    tst x0, TAG_LINE_BYTES - 1
    b.ne 3f
2:  ldct c9, c0
    cbnz x9, 3f
    add x0, x0, TAG_LINE_BYTES
    cmp x0, x1
    b.lo 2b
    ret
3:  cldr c9, c0, 0
    gctag c9, c9
    cbnz x9, 4f
    add x0, x0, CAPABILITY_BYTES
    b 1b
4:  ret

primitive capability_alignment_mask
    rrmask c0, c0
    ret

/* Morello has no colors, which the loader knows from `target`. */
primitive target_start_colors
    udf 0

primitive target_set_color
    udf 0
