#include "tests/keys/value_routes.inc"

#if IN_MAIN
route leaf, "mov %rax, %r11; movq %rax, %xmm9; xor %esi, %esi; sub %rax, %rsi", "movq %xmm9, %rax; add %rsi, %rax; add %r11, %rax"
route saving, "mov %rax, %rsi", "mov %rsi, %rax"
route peek, "mov %rax, %r12; movq %rax, %xmm9", ""
// The jumps keep the analysis from seeing that these are read.
route leave, "", "jmp 1f; 1: movq %xmm4, %rax; or %r8, %rax"
route switch, "", "jmp 1f; 1: mov %r8, %rax"
route argument, "mov %rax, %r12", ""
route result, "", "mov %rcx, %rax"
// The first call needs nothing, and leaves its verdict for the second.
route again, "call one_again@PLT", "mov %rcx, %rax"
route saved_result, "", "mov %r12, %rax"
route vector_saving, "movq %rax, %xmm9", "jmp 1f; 1: movq %xmm9, %rax"

FUNCTION(main_read_vectors)
    por     %xmm1, %xmm9
    movq    %xmm9, %rax
    ret
END(main_read_vectors)
#endif

#if IN_ONE
callee fill_vectors, "mov $7, %eax; movq %rax, %xmm1; movq %rax, %xmm9"
callee leaf, "mov $1, %ecx; xorps %xmm3, %xmm3"
callee saving, "push %rsi; xor %esi, %esi; pop %rsi"
callee peek, "push %r12; lea 1f(%rip), %rax; call *%rax; or (%rsp), %rax; pop %r12; ret; 1: movq %xmm9, %rax"
callee leave, "mov $7, %r8d; movq %r8, %xmm4"
callee switch, "lea 1f(%rip), %rax; push %rax; ret; 1: mov $7, %r8d"
callee argument, "lea 0(%r12), %rax"
callee result, "mov $7, %ecx"
callee again, "mov $7, %ecx"
callee saved_result, "mov $7, %r12d"
callee vector_saving, "movups %xmm9, -24(%rsp); xorps %xmm9, %xmm9; movups -24(%rsp), %xmm9"
#endif
