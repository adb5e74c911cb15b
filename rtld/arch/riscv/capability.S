/* The primitives of rtld/purecap/capability.h. They run in integer mode, with the root in DDC. */
#include "instructions.inc"
#include "formats/purecap/layout.h"

#define PERMISSION_EXECUTE 2
#define TAG_LINE_BYTES 64 /* What cloadtags reads the tags of. */

.macro primitive name
    .section .text.\name, "ax"
    .global \name
\name:
.endm

/* Applies an instruction to the capability at a0. */
.macro change instruction, operand:vararg
    clc t0, 0, a0
    .ifb \operand
    \instruction t0, t0
    .else
    \instruction t0, t0, \operand
    .endif
    csc t0, 0, a0
    ret
.endm

primitive capability_derive
    cspecialr t0, DDC
    csetaddr t0, t0, a1
    csetbounds t0, t0, a2
    csetaddr t0, t0, a3
    candperm t0, t0, a4
    andi t1, a4, PERMISSION_EXECUTE
    snez t1, t1
    csetflags t0, t0, t1 /* All code but the loader's runs in capability mode. */
    csc t0, 0, a0
    ret

primitive capability_copy
    clc t0, 0, a1
    csc t0, 0, a0
    ret

.macro read_fact instruction, offset
    \instruction t1, t0
    sd t1, \offset(a0)
.endm

primitive capability_read
    clc t0, 0, a1
    read_fact mv, FACTS_ADDRESS
    read_fact cgetbase, FACTS_BASE
    read_fact cgetlen, FACTS_LENGTH
    read_fact cgetperm, FACTS_PERMISSIONS
    read_fact cgettype, FACTS_TYPE
    read_fact cgettag, FACTS_TAG
    ret

primitive capability_set_address
    change csetaddr, a1

primitive capability_clear_tag
    change ccleartag

primitive capability_seal
    cspecialr t1, DDC
    csetaddr t1, t1, a1
    change cseal, t1

primitive capability_seal_entry
    change csealentry

/* At the start of a line of tags, those with none are passed over whole. */
primitive capability_next_tagged
    cspecialr t1, DDC
1:  bgeu a0, a1, 4f
    andi t0, a0, TAG_LINE_BYTES - 1
    bnez t0, 3f
2:  csetaddr t1, t1, a0
    cloadtags t0, t1
    bnez t0, 3f
    addi a0, a0, TAG_LINE_BYTES
    bltu a0, a1, 2b
    ret
3:  clc t0, 0, a0
    cgettag t0, t0
    bnez t0, 4f
    addi a0, a0, CAPABILITY_BYTES
    j 1b
4:  ret

primitive capability_alignment_mask
    cram a0, a0
    ret

/* Only the root has the permission to color, so the capability is made again from that. */
primitive target_set_color
    clc t0, 0, a0
    cgetlen t1, t0
    cgetperm t2, t0
    cspecialr t3, DDC
    csetaddr t0, t3, t0
    csetbounds t0, t0, t1
    ccsettype t0, t0, a1
    candperm t0, t0, t2
    csc t0, 0, a0
    ret
