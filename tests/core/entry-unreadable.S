// None of this is run. Each function's bytes are also in a table, for comparison.
#include "tests/support/assembly.h"

#if IN_ONE
// `distance` is where a distance to the instruction's own end is, if it has one.
.macro apx name, distance, bytes:vararg
FUNCTION(\name)
1:  .byte   \bytes
2:  LONG_NOP
    ret
END(\name)
    .section .data.rel.ro, "aw"
    .quad   \name, 2b - 1b, \distance
    .byte   \bytes
    .balign 64
.endm

    .section .data.rel.ro, "aw"
    .balign 64
    .globl  one_samples
    .type   one_samples, @object
one_samples:
    // pushp %rbx; push2 %r15, %r14; movabs $..., %r16; vpshufd $1, 0x1000(%r16, %r17), %zmm2
    apx     one_push, 0, 0xd5, 0x08, 0x53
    apx     one_push_two, 0, 0x62, 0xd4, 0x0c, 0x18, 0xff, 0xf7
    apx     one_constant, 0, 0xd5, 0x18, 0xb8, 1, 2, 3, 4, 5, 6, 7, 8
    apx     one_vector, 0, 0x62, 0xf9, 0x79, 0x48, 0x70, 0x54, 0x08, 0x40, 0x01
    // movzbl 0(%rip), %r18d; addq $..., 0(%rip), %r19; addw $..., 0(%rip), %ax
    apx     one_load, 4, 0xd5, 0xc0, 0xb6, 0x15, 0, 0, 0, 0
    apx     one_add_long, 6, 0x62, 0xf4, 0xe4, 0x10, 0x81, 0x05, 0, 0, 0, 0, 1, 2, 3, 4
    apx     one_add_short, 6, 0x62, 0xf4, 0x7d, 0x18, 0x81, 0x05, 0, 0, 0, 0, 1, 2
    .quad   0
    .size   one_samples, . - one_samples

// The unknown instruction's operand looks like a system call, and then hides a branch backwards.
FUNCTION(one_misleading)
    push    %rbx
    push    %rbp
1:  LONG_NOP
    .byte   0x27, 0x0f, 0x05, 0x90, 0x90, 0x90, 0xb8
    jne     1b
    nop
    nop
    ret
END(one_misleading)

#ifdef UNKNOWN
FUNCTION(one_unknown)
    .byte   0x27, 1, 2, 3, 4, 5
    ret
END(one_unknown)
#endif

#ifdef GO
    .globl  one_unknown, "runtime.morestack"
    .type   one_unknown, @function
    .type   "runtime.morestack", @function
"runtime.morestack":
one_unknown:
    .byte   0x50, 1, 2, 3, 4, 5
    ret
#endif
#endif
