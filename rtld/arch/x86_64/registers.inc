/* Macros for the runtime's assembly: moving a struct registers, and describing it to unwinders. */
#include <asm/errno.h>

#include "layout.h"

#define DWARF_RBX 3
#define DWARF_RDI 5
#define DWARF_RBP 6
#define DWARF_RSP 7
#define DWARF_RIP 16

.macro  function name
        .globl  \name
        .hidden \name
        .type   \name, @function
\name:
.endm

/* GDB follows a backtrace onto a stack at a lower address only through a function of this name. */
.macro  call_on_other_stack target
        .type   __morestack, @function
__morestack:
        call    \target
        .size   __morestack, . - __morestack
.endm

.macro  store_saved base
        mov     %rbp, SAVED_RBP(\base)
        mov     %rbx, SAVED_RBX(\base)
        mov     %r12, SAVED_R12(\base)
        mov     %r13, SAVED_R13(\base)
        mov     %r14, SAVED_R14(\base)
        mov     %r15, SAVED_R15(\base)
.endm

/* rbp is last, so it may be the base. */
.macro  load_saved base
        mov     SAVED_RBX(\base), %rbx
        mov     SAVED_R12(\base), %r12
        mov     SAVED_R13(\base), %r13
        mov     SAVED_R14(\base), %r14
        mov     SAVED_R15(\base), %r15
        mov     SAVED_RBP(\base), %rbp
.endm

/* All but r11. */
.macro  store_scratch base
        mov     %rdi, REGISTERS_RDI(\base)
        mov     %rsi, REGISTERS_RSI(\base)
        mov     %rdx, REGISTERS_RDX(\base)
        mov     %rcx, REGISTERS_RCX(\base)
        mov     %r8, REGISTERS_R8(\base)
        mov     %r9, REGISTERS_R9(\base)
        mov     %r10, REGISTERS_R10(\base)
        mov     %rax, REGISTERS_RAX(\base)
.endm

.macro  load_scratch base
        mov     REGISTERS_RDI(\base), %rdi
        mov     REGISTERS_RSI(\base), %rsi
        mov     REGISTERS_RDX(\base), %rdx
        mov     REGISTERS_RCX(\base), %rcx
        mov     REGISTERS_R8(\base), %r8
        mov     REGISTERS_R9(\base), %r9
        mov     REGISTERS_R10(\base), %r10
        mov     REGISTERS_RAX(\base), %rax
.endm

/* Makes a system call, unless rbx points to a byte that is set. Can start again until it has. */
.macro  cancellable_syscall name
        .globl  \name\()_test, \name\()_end
        .hidden \name\()_test, \name\()_end
\name\()_test:
        test    %rbx, %rbx
        jz      .Lcall\@
        cmpb    $0, (%rbx)
        je      .Lcall\@
        mov     $-EINTR, %rax
        jmp     \name\()_end
.Lcall\@:
        syscall
\name\()_end:
.endm

/* The caller's `register` is stored at `base` + `offset`. DW_CFA_expression, DW_OP_breg. */
.macro  cfi_stored register, base, offset
        .cfi_escape 0x10, \register, 3, 0x70 + \base, (\offset & 0x7f) | 0x80, \offset >> 7
.endm

.macro  cfi_saved_at base
        cfi_stored DWARF_RBP, \base, SAVED_RBP
        cfi_stored DWARF_RBX, \base, SAVED_RBX
        cfi_stored 12, \base, SAVED_R12
        cfi_stored 13, \base, SAVED_R13
        cfi_stored 14, \base, SAVED_R14
        cfi_stored 15, \base, SAVED_R15
.endm

/* The caller is the one that the trusted frame at `base` describes. */
.macro  cfi_trusted_frame base
        /* DW_CFA_def_cfa_expression: DW_OP_breg, DW_OP_deref, DW_OP_plus_uconst 8 */
        .cfi_escape 0x0f, 5, 0x70 + \base, FRAME_CALLER_SP, 0x06, 0x23, 8
        cfi_stored DWARF_RIP, \base, SAVED_RETURN
        cfi_saved_at \base
.endm

/* Starts the unwind table of code that a signal's handler returns to, with %rsp at the ucontext_t. */
.macro  cfi_start_signal_return
        .cfi_startproc simple
        .cfi_signal_frame
        .cfi_escape 0x0f, 4, 0x70 + DWARF_RSP, (UCONTEXT_RSP & 0x7f) | 0x80, UCONTEXT_RSP >> 7, 0x06
        .set    place, UCONTEXT_R8
        .irp    number, 8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7, DWARF_RIP
        cfi_stored \number, DWARF_RSP, place
        .set    place, place + 8
        .endr
        nop                                     /* unwinders look one byte before a return address */
.endm

.macro  cfi_saved_in_place
        .cfi_same_value %rbp
        .cfi_same_value %rbx
        .cfi_same_value %r12
        .cfi_same_value %r13
        .cfi_same_value %r14
        .cfi_same_value %r15
.endm
