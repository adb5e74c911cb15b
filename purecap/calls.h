/* What libc asks of the loader. Only macros, for assembly. Failures are negated errno values. */
#ifndef PURECAP_CALLS_H
#define PURECAP_CALLS_H

/* System calls, which a policy's `syscalls` know by Linux's names. */
#define CALL_WRITE 0
#define CALL_EXIT 1 /* The status, and whether to run destructors. */
#define CALL_SIGNAL 2
#define CALL_ALARM 3
#define SYSTEM_CALL_COUNT 4

/* The rest are the work of a C library's own, and only libc's code may make them. */
#define CALL_ALLOCATE 4 /* A count and a size. */
#define CALL_REALLOCATE 5
#define CALL_FREE 6
#define CALL_GET_TRUSTED_STACK 7
#define CALL_UNWIND_TRUSTED_STACK 8
#define CALL_IS_TRAMPOLINE 9
#define CALL_POP_TRUSTED_STACK 10
#define CALL_GET_TRAMPOLINE_TARGET 11
#define CALL_CURRENT 12
#define CALL_USES_FLOATING 13
#define CALL_DIE 14 /* Ends the run as that signal would. */
/* The system call in a row of formats/purecap/host_calls.h, which is the sixth argument. */
#define CALL_HOST 15
#define CALL_DESCRIBE_HEAP 16 /* In a message. */

/* Keys of the vector that a program's entry is given, as CheriBSD numbers them. */
#define AUXILIARY_BYTES 32
#define AUXILIARY_ARGC 28
#define AUXILIARY_ARGV 29
#define AUXILIARY_ENVC 30
#define AUXILIARY_ENVV 31

#endif
