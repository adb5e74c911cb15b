// saved-registers.c describes these.
#include "tests/support/assembly.h"

.macro holding name, action, kept=rbx
FUNCTION(two_\name)
    .irp register, rbx, rbp, r12, r13, r14, r15, rdi
    PUSH(%\register)
    .cfi_rel_offset \register, 0
    .endr
    movabs  $0x1e5ca9d3b7f08246, %rbx
    not     %rbx
    .irp register, rbp, r12, r13, r14, r15
    mov     %rbx, %\register
    .endr
    movq    %rbx, %xmm9
    \action
    movabs  $0x1e5ca9d3b7f08246, %rax
    xor     %\kept, %rax
    inc     %rax
    je      2f
    ud2
2:  pxor    %xmm9, %xmm9
    .irp register, ecx, edx, r8d
    xor     %\register, %\register
    .endr
    .irp register, rdi, r15, r14, r13, r12, rbp, rbx
    POP(%\register)
    .cfi_restore \register
    .endr
    ret
END(two_\name)
.endm

#if IN_TWO
holding cross, "call *%rdi"
holding cross_in_steps, "pushf; orl $0x100, (%rsp); popf; call *%rdi"
holding system_call, "mov %rbx, %rdx; mov $110, %eax; syscall"
holding open, "mov %rbx, %rdx; xor %esi, %esi; mov $2, %eax; syscall"
holding vfork, "mov $58, %eax; syscall; test %eax, %eax; jnz 1f; call *%rdi; mov $60, %eax; syscall; 1:"
holding trap, "mov %rbx, %rcx; mov %rbx, %rdx; int3; movq %xmm9, %r8; and %r8, %rcx", rcx
#endif
