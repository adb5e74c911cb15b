/*
 * Part of cross.inc, if KEYED: passes a confined role's call if it plainly writes nothing of the C
 * runtime's (rtld/keys/destinations.h), and leaves any other to C. A format may be another's secret,
 * so none of it is loaded into a register.
 */

        .hidden keys_plain_pages

.macro  on_letter target, letters:vararg
        .irp    letter, \letters
        cmpb    $\letter, (%r14)
        je      \target
        .endr
.endm

/*
 * From choose_role. Stack and Current: the caller's. Rights: all. Holds: arguments; r11; rbp, the
 * unpushed frame; rbx; r15. At the later labels r13 has a bit for each argument that is to be checked.
 */
.Lcheck_arguments:
        .cfi_def_cfa %rsp, 8
        .cfi_offset %rip, -8
        cfi_saved_at DWARF_RBP
        movzbl  RECORD_CHECKED - GATE_BODY(%r11), %r13d
        cmp     $GATE_CHECKS_IN_C, %r13d
        je      .Lundo
        test    $GATE_CHECKS_FORMAT | GATE_CHECKS_SCAN, %r13b
        jz      .Lcheck_destinations
        .set    bit, 1
        .irp    register, rdi, rsi, rdx, rcx, r8
        test    $bit, %r13b
        cmovnz  %\register, %r14
        .set    bit, bit << 1
        .endr
        sub     $1, %r14
        jc      .Lundo
        and     $GATE_CHECKS_FORMAT, %r13d
        jz      .Lin_scan
/* The same, with r14 just before the rest of the format. */
.Lin_text:
        inc     %r14
        on_letter .Lchecked_arguments, 0
        cmpb    $'%', (%r14)
        jne     .Lin_text
.Lin_conversion:
        inc     %r14
        on_letter .Lin_text, 's', 'd', 'u', 'x', 'X', 'c', 'f', 'g', 'i', 'p'
        on_letter .Lundo, 'n', 'w'
        on_letter .Lchecked_arguments, 0
        jmp     .Lin_conversion

/* The same. Each % with no * may take one more of the four registers that follow the format's. */
.Lin_scan:
        inc     %r14
        on_letter .Lcheck_destinations, 0
        on_letter .Lundo, '$'
        cmpb    $'%', (%r14)
        jne     .Lin_scan
        cmpb    $'*', 1(%r14)
        je      .Lin_scan
        lea     1 << 2(%r13, %r13), %r13d
        cmp     $1 << 6, %r13d
        jb      .Lin_scan
        jmp     .Lundo

/* Each must point into the caller's stack, or a page of keys_plain_pages. */
.Lcheck_destinations:
        lea     keys_plain_pages(%rip), %r12
        .irp    register, rdi, rsi, rdx, rcx, r8, r9
        shr     %r13d
        jnc     2f
        cmp     %rsp, %\register
        jb      1f
        cmp     FRAME_CALLER_TOP(%rbp), %\register
        jb      2f
1:      mov     %\register, %r14
        shr     $12, %r14
        and     $PLAIN_PAGE_ROWS - 1, %r14d
        mov     (%r12, %r14, 8), %r14
        shl     $12, %r14
        xor     %\register, %r14
        shr     $12, %r14
        jnz     .Lundo
2:
        .endr
.Lchecked_arguments:
        mov     %gs:CONTEXT_CURRENT, %r13
        mov     FRAME_CALLER_ROLE(%rbp), %r14d
        lea     roles + ROLE_FLAGS(%rip), %r12
        jmp     .Larguments_are_plain
