// Functions with no room for a jump at their entry. Each takes a count, and returns a number.
#include "tests/support/assembly.h"

// Code with no place for an island: each few bytes are a branch's target.
#define CROWD(count) .rept count; jmp 9f; 9:; .endr
#define ADD(count) .rept count; inc %rax; .endr
#define UNDESCRIBED(name) .globl name; .type name, @function; name:

#if IN_ONE
FUNCTION(one_before)
    CROWD(80)
    ret
END(one_before)

// The loop's head is the second instruction, and there is no padding within reach.
FUNCTION(one_long_loop)
    xor     %eax, %eax
1:  ADD(60)
    dec     %rdi
    jne     1b
    CROWD(80)
    ret
END(one_long_loop)

// Not even a short jump fits before the head. A short branch, a long one and a jump lead there.
FUNCTION(one_after_push)
    PUSH(%rdi)
1:  addq    $3, (%rsp)
    dec     %rdi
    test    $1, %dil
    jne     1b
    test    %rdi, %rdi
    jle     2f
    CROWD(80)
    test    $2, %dil
    jne     1b
    jmp     1b
2:  POP(%rax)
    ret
END(one_after_push)

// The whole loop lies under the jump.
FUNCTION(one_tight_loop)
    PUSH(%rdi)
1:  dec     %edi
    jg      1b
    POP(%rax)
    CROWD(80)
    ret
END(one_tight_loop)

// Read as an entry of the first table, the second table's leads just past the function's entry.
FUNCTION(one_two_switches)
.Lswitches:
    PUSH(%rbx)
    lea     first(%rip), %rdx
    movslq  (%rdx), %rax
    add     %rdx, %rax
    jmp     *%rax
.Lfirst:
    lea     second(%rip), %rdx
    movslq  (%rdx), %rax
    add     %rdx, %rax
    jmp     *%rax
    .org    .Lswitches + 65, 0xcc
.Lsecond:
    lea     5(%rdi), %rax
    POP(%rbx)
    ret
END(one_two_switches)

// A compiler compares a pointer with the address just past the entry.
UNDESCRIBED(one_compared)
.Lcompared:
    push    %rbp
    mov     %rsp, %rbp
    lea     .Lcompared + 1(%rip), %rax
    mov     %rdi, %rax
    pop     %rbp
    ret

// As in a codec's assembly, there is no unwind table. The first has padding before it.
UNDESCRIBED(one_undescribed_before)
    CROWD(80)
    ret
    .fill   6, 1, 0x90
UNDESCRIBED(one_after_padding)
    xor     %eax, %eax
1:  inc     %rax
    CROWD(80)
    dec     %rdi
    jne     1b
    ret
UNDESCRIBED(one_without_padding)
    xor     %eax, %eax
1:  ADD(60)
    dec     %rdi
    jne     1b
    ret

    .section .rodata
    .balign 4
first:
    .rept   16
    .long   .Lfirst - first
    .endr
second:
    .long   .Lsecond - second
#endif
