// System calls as Go makes them: with no unwind table and no symbol, and the number in a register.
#include "tests/support/assembly.h"

#if IN_MAIN
#define HIDDEN(name) .globl name; .hidden name; name:
#define RT_SIGACTION 13
#define RT_SIGRETURN 15
#define GETPID 39

        .text
        .p2align 4
// long on_stack(void (*function)(void), void *top)
HIDDEN(on_stack)
        push    %rbp
        mov     %rsp, %rbp
        mov     %rsi, %rsp
        call    *%rdi
        leave
        ret

// long raw(number, a, b, c, d). A vfork child would write over the return address.
        .p2align 4
HIDDEN(raw)
        mov     %rdi, %rax
        mov     %rsi, %rdi
        mov     %rdx, %rsi
        mov     %rcx, %rdx
        mov     %r8, %r10
        pop     %r9
        syscall
        push    %r9
        ret

// The rest take the arguments of sigaction, and make that call. Only a pointer leads to this one.
        .p2align 4
.Lby_pointer:
        mov     $8, %r10d
        mov     number(%rip), %eax
        jmp     2f
1:      syscall
        ret
2:      jmp     1b

// Free Pascal aligns with zeros. Read as an instruction, this one would swallow the call.
        .p2align 4
HIDDEN(after_zero)
        mov     $8, %r10d
        mov     number(%rip), %eax
        jmp     1f
        ret
        .byte   0
1:      syscall
        ret
        LONG_NOP

// Its handlers return to one of these, and not to libc's.
        .p2align 4
HIDDEN(restorer)
        mov     $RT_SIGRETURN, %rax
        syscall
        ret
FUNCTION(described_restorer)
        endbr64
        mov     $RT_SIGRETURN, %eax
        syscall
END(described_restorer)

// In the order of the bytes, these two seem to make another call.
FUNCTION(by_join)
        mov     $8, %r10d
        mov     $RT_SIGACTION, %eax
        test    %edi, %edi
        jnz     1f
        mov     $GETPID, %eax
1:      syscall
        ret
END(by_join)

FUNCTION(by_exchange)
        mov     $8, %r10d
        mov     $RT_SIGACTION, %ecx
        mov     $GETPID, %eax
        xchg    %eax, %ecx
        syscall
        ret
END(by_exchange)

// Constants among the code, which read as system calls.
        .p2align 4
HIDDEN(constants)
        .byte   0x0f, 0x05, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00
        .byte   0xc3, 0x74, 0x01, 0xc3, 0x0f, 0x05, 0x90, 0xc3
        .byte   0x48, 0x89, 0xf8, 0x0f, 0x05, 0x90, 0x90, 0xc3

        .data
number: .long   RT_SIGACTION
        .p2align 3
HIDDEN(by_pointer)
        .quad   .Lby_pointer
#endif
