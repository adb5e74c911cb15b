/* pthread_once takes a callback, and so the general path. Nearly every call finds nothing to do. */
#include "gate.h"
#include "layout.h"
#include "registers.inc"

/* glibc's __PTHREAD_ONCE_DONE. */
#define ONCE_IS_DONE 2

        .hidden trampolines
        .text
/* From that function's gate. Stack, Current and Holds: as at the quick path's start. Rights: any. */
function arch_once
        .cfi_startproc
        testl   $TAG_IS_UNCHECKED | TAG_MAY_CALL_THREADS, %gs:CONTEXT_TAG
        jz      1f
        testb   $ONCE_IS_DONE, (%rdi)
        jz      1f
        xor     %eax, %eax
        ret
1:      jmp     *trampolines + TRAMPOLINES_REMEMBERED(%rip)
        .cfi_endproc
        .size   arch_once, . - arch_once

        .section .note.GNU-stack, "", @progbits
