/*
 * How a seccomp filter tells the runtime's system calls from the program's (libc-hooks/seccomp.c).
 * The upper half of the sixth argument holds the lower half of the address after the instruction,
 * plus one of these. So a mark holds through exec, and one left in the register fits no other call.
 */
#ifndef BASE_X86_64_MARKS_H
#define BASE_X86_64_MARKS_H

#define MARK_OF_OWN_CALL 0
/* The program's call, made under a lock of the runtime's. */
#define MARK_OF_LOCKED_CALL 1

#ifdef __ASSEMBLER__
/* clang-format off */
/* Loses r9, besides what any system call does. */
.macro  marked_syscall mark
        lea     .Lafter\@ + \mark(%rip), %r9
        shl     $32, %r9
        syscall
.Lafter\@:
.endm
/* clang-format on */
#endif

#endif
