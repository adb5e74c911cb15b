// Loads and stores a struct registers: see registers.c.
#include "tests/support/assembly.h"

.macro each_register move
    .set slot, 0
    .irp name, rax, rdx, rcx, rsi, rdi, r8, r9, r10, r11, rbx, rbp, r12, r13, r14, r15
    \move   mov, %\name, slot
    .set slot, slot + 8
    .endr
    .set slot, 16 * 8
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \move   movdqu, %xmm\number, slot
    .set slot, slot + 16
    .endr
.endm

.macro load instruction, register, slot
    \instruction given + \slot(%rip), \register
.endm

.macro store instruction, register, slot
    \instruction \register, seen + \slot(%rip)
.endm

#define STACK_POINTER (15 * 8)
#define SIZE (16 * 8 + 16 * 16)

// Each part has its own two structures, and a function that returns the address of the first.
.macro structures finder
FUNCTION(\finder)
    lea     given(%rip), %rax
    ret
END(\finder)
    .bss
    .balign 16
given:
    .skip   SIZE
seen:
    .skip   SIZE
.endm

#if IN_ONE
structures one_registers

FUNCTION(one_exchange)
    each_register store
    each_register load
    ret
END(one_exchange)

FUNCTION(one_exchange_with_stack)
    each_register store
    mov     8(%rsp), %rax
    each_register load
    ret
END(one_exchange_with_stack)

// It also leaves the stack pointer in the wrong place.
FUNCTION(one_exchange_and_pop)
    each_register store
    each_register load
    ret     $16
END(one_exchange_and_pop)
#endif

#if IN_MAIN
structures main_registers

FUNCTION(change_nothing)
    LONG_NOP
    ret
END(change_nothing)

.macro caller name, target:vararg
FUNCTION(\name)
    .irp saved, rbx, rbp, r12, r13, r14, r15, rax
    PUSH(%\saved)
    .endr
    mov     %rdi, pointer(%rip)
    mov     %rsp, given + STACK_POINTER(%rip)
    each_register load
    call    \target
    each_register store
    mov     %rsp, seen + STACK_POINTER(%rip)
    mov     given + STACK_POINTER(%rip), %rsp
    .irp saved, rax, r15, r14, r13, r12, rbp, rbx
    POP(%\saved)
    .endr
    ret
END(\name)
.endm

caller call_import, one_exchange@PLT
caller call_pointer, *pointer(%rip)
caller call_own, change_nothing

    .bss
pointer:
    .skip   8
#endif
