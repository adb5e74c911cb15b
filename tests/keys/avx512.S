// Each route returns whether the value 7 has come through, in any register that AVX-512 adds.
#include "tests/keys/value_routes.inc"

#define VECTORS 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
#define MASKS 0, 1, 2, 3, 4, 5, 6, 7

// Puts eax in each of them. A mask has it in its upper half too.
.macro fill
    .irp n, VECTORS
    vpbroadcastd %eax, %zmm\n
    .endr
    .irp n, MASKS
    kmovd   %eax, %k\n
    kunpckdq %k\n, %k\n, %k\n
    .endr
.endm

// The reverse. The jump keeps the analysis from seeing that a caller reads them.
.macro gather
    jmp     2f
2:  vpxor   %xmm0, %xmm0, %xmm0
    .irp n, VECTORS
    vpord   %zmm\n, %zmm0, %zmm0
    .endr
    .irp n, MASKS
    korq    %k\n, %k0, %k0
    .endr
    vptestmd %zmm0, %zmm0, %k1
    xor     %eax, %eax
    mov     $7, %edx
    kortestq %k0, %k1
    cmovnz  %edx, %eax
.endm

#if IN_MAIN
route leaf, fill, "vmovd %xmm20, %eax; kmovw %k3, %edx; and %edx, %eax"
route peek, fill, ""
route peek_after_tail_call, fill, ""
route leave, "xor %eax, %eax; fill", gather
route leave_in_mask, "xor %eax, %eax; fill", gather
route argument, fill, ""
route mask_argument, fill, ""
route result, "", "vmovd %xmm17, %eax"
route mask_result, "", "kmovw %k2, %eax"
// Compilers name registers whose values do not matter.
route undefined, "", "kxnorw %k1, %k1, %k2; vpternlogd $255, %zmm16, %zmm16, %zmm16; vmovdqu32 (%rsp), %xmm17{%k2}; vaddps %zmm0, %zmm1, %zmm0"
#endif

#if IN_ONE
callee leaf, "mov $1, %ecx"
callee peek, "lea 1f(%rip), %rax; call *%rax; ret; 1: gather"
callee peek_after_tail_call, "fill; jmp two_peek@PLT"
callee leave, "mov $7, %eax; fill"
callee leave_in_mask, "mov $7, %eax; kmovw %eax, %k5"
callee argument, "vmovd %xmm31, %eax"
callee mask_argument, "kmovw %k7, %eax"
callee result, "vmovd %eax, %xmm17"
callee mask_result, "kmovw %eax, %k2"
callee undefined, "kxnorw %k1, %k1, %k2; vpxord %zmm18, %zmm18, %zmm19; vaddps %zmm0, %zmm1, %zmm20{%k2}"

FUNCTION(one_fill)
    mov     $7, %eax
    fill
    ret
END(one_fill)
#endif

#if IN_TWO
FUNCTION(two_peek)
    lea     1f(%rip), %rax
    call    *%rax
    ret
1:  gather
    ret
END(two_peek)
#endif

#if IN_MAIN
FUNCTION(main_gather)
    gather
    ret
END(main_gather)
#endif
