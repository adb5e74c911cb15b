/* Offsets that the assembly of both targets uses. The C structures assert them. */
#ifndef FORMATS_PURECAP_LAYOUT_H
#define FORMATS_PURECAP_LAYOUT_H

#define CAPABILITY_BYTES 16

/* struct trampoline */
#define TRAMPOLINE_ENTRY 16
#define TRAMPOLINE_TARGET 32
#define TRAMPOLINE_UNSEALER 48
#define TRAMPOLINE_BYTES 64
/* So few that each trampoline is within one RISC-V jump of the code that they share. */
#define MOST_TRAMPOLINES 16000

/* struct lookup_entry */
#define ENTRY_THREAD_POINTER 16
#define ENTRY_BYTES 32

/* struct trusted_frame */
#define FRAME_FP 0
#define FRAME_PC 16
#define FRAME_OTHERS 32
#define FRAME_SP 208
#define FRAME_CALLEE 224
#define FRAME_CALLEE_TOP 240
#define FRAME_LINKS 256
#define FRAME_FLOATING 288
#define FRAME_BYTES 352

/* struct registers */
#define REGISTERS_PC 512
#define REGISTERS_FRAME 528
#define REGISTERS_SPECIAL 544
#define REGISTERS_STATUS 592
#define REGISTERS_CAUSE 600
#define REGISTERS_DETAIL 608

/* struct capability_facts */
#define FACTS_ADDRESS 0
#define FACTS_BASE 8
#define FACTS_LENGTH 16
#define FACTS_PERMISSIONS 24
#define FACTS_TYPE 32
#define FACTS_TAG 40

#endif
