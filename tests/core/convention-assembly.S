#include "tests/support/assembly.h"

#define GENERAL rax, rdx, rcx, rsi, rdi, r8, r9, r10, r11, rbx, r12, r13, r14, r15
#define VECTORS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15

#if IN_TWO
FUNCTION(two_nothing)
    ret
END(two_nothing)

FUNCTION(two_increment)
    .irp name, GENERAL
    inc     %\name
    .endr
    .irp n, VECTORS
    paddq   %xmm\n, %xmm\n
    .endr
    ret
END(two_increment)

FUNCTION(two_compare)
    cmp     %rsi, %rdi
    ret
END(two_compare)
#endif

#if IN_ONE
.irp name, nothing, increment, compare
FUNCTION(one_jumps_to_\name)
    jmp     two_\name@PLT
END(one_jumps_to_\name)
.endr

.irp name, nothing, increment, compare
FUNCTION(one_calls_\name)
    lea     -8(%rsp), %rsp
    .cfi_adjust_cfa_offset 8
    call    two_\name@PLT
    lea     8(%rsp), %rsp
    .cfi_adjust_cfa_offset -8
    ret
END(one_calls_\name)
.endr

FUNCTION(one_adds_stack)
    add     8(%rsp), %rax
    add     16(%rsp), %rax
    ret
END(one_adds_stack)

FUNCTION(one_adds_and_pops)
    add     8(%rsp), %rax
    add     16(%rsp), %rax
    ret     $16
END(one_adds_and_pops)

FUNCTION(one_returns_on_stack)
    mov     %rax, 16(%rsp)
    ret
END(one_returns_on_stack)

    .globl  one_returns_on_stack_undescribed
    .type   one_returns_on_stack_undescribed, @function
one_returns_on_stack_undescribed:
    mov     %rax, 16(%rsp)
    ret

FUNCTION(one_adds_frame_pointer)
    lea     (%rax, %rbp), %rax
    ret
END(one_adds_frame_pointer)
#endif

#if IN_MAIN
.macro move_all general, vector
    .set slot, 0
    .irp name, GENERAL, rbp
    \general \name, slot
    .set slot, slot + 8
    .endr
    .set slot, 17 * 8
    .irp n, VECTORS
    \vector \n, slot
    .set slot, slot + 32
    .endr
.endm

.macro load name, slot
    mov     state + \slot(%rip), %\name
.endm

.macro store name, slot
    mov     %\name, state + \slot(%rip)
.endm

.macro load_vector n, slot
#ifdef __AVX__
    vmovdqu state + \slot(%rip), %ymm\n
#else
    movdqu  state + \slot(%rip), %xmm\n
#endif
.endm

.macro store_vector n, slot
#ifdef __AVX__
    vmovdqu %ymm\n, state + \slot(%rip)
#else
    movdqu  %xmm\n, state + \slot(%rip)
#endif
.endm

// Calls its argument with the registers of `state`, and 30 and 400 on the stack. Leaves them there.
FUNCTION(exchange)
    .irp saved, rbx, rbp, r12, r13, r14, r15, rax
    PUSH(%\saved)
    .endr
    mov     %rdi, pointer(%rip)
    mov     %rsp, stack(%rip)
    push    $400
    push    $30
    move_all load, load_vector
    call    *pointer(%rip)
    move_all store, store_vector
    mov     stack(%rip), %rax
    mov     -8(%rax), %rax
    mov     %rax, last_on_stack(%rip)
    pushfq
    popq    state + 15 * 8(%rip)
    mov     stack(%rip), %rax
    sub     %rsp, %rax
    mov     %rax, state + 16 * 8(%rip)
    mov     stack(%rip), %rsp
    .irp saved, rax, r15, r14, r13, r12, rbp, rbx
    POP(%\saved)
    .endr
    ret
END(exchange)

    .bss
pointer:
    .skip   8
stack:
    .skip   8
#endif
