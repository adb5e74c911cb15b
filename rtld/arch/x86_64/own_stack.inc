/*
 * Any code can jump to any instruction of the runtime, with any registers. So what follows each
 * change of rights depends only on the state at %gs, or is harmless with the rights of the role.
 */
#include "layout.h"

        .hidden thread_list, roles, arch_trap

/* As thread_self does. Loses rax. */
.macro  find_thread thread
        mov     %gs:CONTEXT_THREAD, \thread
        cmpb    $0, %gs:CONTEXT_IS_FLOATING
        je      .Lfound\@
        mov     %fs:0, %rax
        cmp     %gs:CONTEXT_THREAD_POINTER, %rax
        je      .Lfound\@
        lea     thread_list(%rip), \thread
.Lnext\@:
        mov     THREAD_NEXT(\thread), \thread
        cmp     THREAD_POINTER(\thread), %rax
        jne     .Lnext\@
        cmpb    $0, THREAD_IS_GUEST(\thread)
        jne     .Lnext\@
.Lfound\@:
.endm

/* Loses rax, rcx and rdx. If no change was needed, goes on at `unchanged`. */
.macro  take_all_rights unchanged
        xor     %ecx, %ecx
        rdpkru
        test    %eax, %eax
        jz      \unchanged
        xor     %eax, %eax
        wrpkru
.endm

/* Leaves the running role's rights in ecx. Loses rdx. */
.macro  read_role_rights
        mov     %gs:CONTEXT_ROLE, %ecx
        lea     roles(%rip), %rdx
        mov     (%rdx, %rcx, ROLE_BYTES), %ecx
.endm

/*
 * Loads the rights in ecx, and then whatever `reading` gives until the two agree: another thread
 * may have changed them meanwhile, and other code may have jumped here. Loses rax, rcx and rdx.
 */
.macro  load_rights reading=read_role_rights
.Lload\@:
        mov     %ecx, %eax
        xor     %ecx, %ecx
        xor     %edx, %edx
        wrpkru
        \reading
        cmp     %ecx, %eax
        jne     .Lload\@
.endm
