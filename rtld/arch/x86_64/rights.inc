/*
 * Part of cross.inc: what the trampolines add if KEYED. Each leg takes all rights before it writes
 * trusted state, and loads the running role's before any other code runs. A role with all rights
 * needs neither, so only a crossing that involves a guarded compartment executes wrpkru.
 */

#include "own_stack.inc"

        .hidden compartments, convention_reliances

/* Goes to `otherwise` unless %rsp is on Current's own stack. Leaves that stack's offset in r10. */
.macro  require_own_stack otherwise
        movzwl  %gs:CONTEXT_CURRENT, %r10d
        cmp     $SHARED_STACK_OFFSETS, %r10d
        jb      \otherwise
        cmp     %gs:STACK_LOW(, %r10, 8), %rsp
        jb      \otherwise
        cmp     %gs:STACK_TOP(, %r10, 8), %rsp
        jae     \otherwise
.endm

/* For a calling leg, which then uses the stack near %rsp. Leaves r10 as that macro does. */
.macro  open_rights_for_call
        require_own_stack .Lto_general
        mov     %rax, -24(%rsp)
        mov     %rcx, -32(%rsp)
        mov     %rdx, -40(%rsp)
        take_all_rights 8f
        require_own_stack arch_trap
        cld
8:      mov     -24(%rsp), %rax
        mov     -32(%rsp), %rcx
        mov     -40(%rsp), %rdx
.endm

/* The role cannot read the frame, so this comes last. It keeps rax, rcx and rdx in those places. */
.macro  close_rights for_rax=-24(%rsp), for_rcx=-32(%rsp), for_rdx=-40(%rsp)
        .if     KEYED
        mov     %rcx, \for_rcx
        mov     %rdx, \for_rdx
        read_role_rights
        jrcxz   9f
        mov     %rax, \for_rax
        movl    $0, %gs:CONTEXT_OPENED
        load_rights
        mov     \for_rax, %rax
9:      mov     \for_rcx, %rcx
        mov     \for_rdx, %rdx
        .endif
.endm

/*
 * As keys_would_lend, for a confined role and a callee that borrows rights. Holds: rbx, the callee's
 * word, which gets the role's stack; r12, the roles' flags; r13, Current; r14, the role; rbp.
 */
.macro  lend_role
        testb   $GATE_KEEPS_RIGHTS, RECORD_TRAITS - GATE_BODY(%r11)
        jz      2f
        testl   $ROLE_IS_CAGED, (%r12, %r14, ROLE_BYTES)
        jnz     .Lundo                          /* the function runs in it with no crossing */
        imul    $COMPARTMENT_BYTES / 2, %r14d
        lea     compartments(%rip), %r12
        cmp     (%r12, %r14), %r13w
        jne     .Lundo                          /* not on that compartment's own stack */
        mov     COMPARTMENT_OBJECT(%r12, %r14), %r14
        movslq  -GATE_BODY(%r11), %r12
        cmp     PART_OBJECT(%r11, %r12), %r14
        lea     roles + ROLE_FLAGS(%rip), %r12
        mov     FRAME_CALLER_ROLE(%rbp), %r14d
        je      2f
        mov     %r13w, %bx
        mov     %r14d, FRAME_CALLEE_ROLE(%rbp)
2:
.endm

/* Writes what every frame has with keys, and leaves the caller's role in r12. */
.macro  begin_role
        mov     %gs:CONTEXT_ROLE, %r12d
        movl    $0, FRAME_FLAGS(%rbp)
        mov     %r12d, FRAME_CALLER_ROLE(%rbp)
        mov     %r11, FRAME_ENTERED(%rbp)
.endm

/*
 * Holds: rbx, the callee's word; r13, the caller's; rbp, the unpushed frame. Leaves the callee's role
 * and the set to clear in the frame, and the caller's stack in the word of a callee that serves.
 * Loses r12 and r14.
 */
.macro  choose_role
        begin_role
        mov     %ebx, %r14d
        shr     $16, %r14d
        add     %r14d, %r14d
        mov     %r14d, FRAME_CALLEE_ROLE(%rbp)
        lea     roles + ROLE_FLAGS(%rip), %r12
        mov     (%r12, %r14, ROLE_BYTES), %r14d
        test    $ROLE_SERVES, %r14d
        jz      8f
        mov     %r13w, %bx
        mov     FRAME_CALLER_ROLE(%rbp), %r14d
        testl   $ROLE_IS_CONFINED, (%r12, %r14, ROLE_BYTES)
        jz      6f
        testl   $ROLE_IS_CAGED, (%r12, %r14, ROLE_BYTES)
        jnz     .Lundo                          /* its arguments must be checked */
        testb   $GATE_IS_CHECKED, RECORD_TRAITS - GATE_BODY(%r11)
        jnz     .Lcheck_arguments
.Larguments_are_plain:
        testb   $GATE_KEEPS_RIGHTS, RECORD_TRAITS - GATE_BODY(%r11)
        jnz     7f
6:      or      $1, %r14d
7:      mov     %r14d, FRAME_CALLEE_ROLE(%rbp)
        jmp     9f
8:      movzwl  SAVED_RETURN(%rbp), %r14d
        lea     convention_reliances(%rip), %r12
        cmpb    $0, (%r12, %r14)
        jne     .Lundo                          /* the caller may need a register that is cleared */
        lea     roles + ROLE_FLAGS(%rip), %r12
        mov     FRAME_CALLEE_ROLE(%rbp), %r14d
        testl   $ROLE_BORROWS_RIGHTS, (%r12, %r14, ROLE_BYTES)
        mov     FRAME_CALLER_ROLE(%rbp), %r14d
        jz      5f
        testl   $ROLE_IS_CONFINED, (%r12, %r14, ROLE_BYTES)
        jz      5f
        lend_role
5:      test    %r14d, %r14d
        jz      .Lundo                          /* the runtime's own call */
        testl   $ROLE_WRITES_STACKS, (%r12, %r14, ROLE_BYTES)
        jnz     .Lguard_frames
        mov     FRAME_CALLEE_ROLE(%rbp), %r14d
        testl   $ROLE_WRITES_STACKS, (%r12, %r14, ROLE_BYTES)
        mov     FRAME_CALLER_ROLE(%rbp), %r14d
        jnz     .Lguard_frames
.Lframes_guarded:
        test    $1, %r14b
        jz      9f
        testb   $GATE_HAS_COPIES, RECORD_TRAITS - GATE_BODY(%r11)
        jnz     .Lundo                          /* the C runtime's client may have its own */
/* r14 is the caller's role, or that of the C runtime working for it. */
9:      testl   $ROLE_IS_ISOLATED, (%r12, %r14, ROLE_BYTES)
        jnz     8f
        mov     FRAME_CALLEE_ROLE(%rbp), %r14d
        testl   $ROLE_IS_ISOLATED, (%r12, %r14, ROLE_BYTES)
8:      mov     RECORD_HIDES - GATE_BODY(%r11), %r14d
        jnz     7f
        movswl  RECORD_CLEARS - GATE_BODY(%r11), %r14d
        and     convention_clearable(%rip), %r14d
7:      test    $SET_SPARES_LOADER, %r14d
        jnz     .Lundo
        mov     %r14d, FRAME_CLEARED(%rbp)
.endm
