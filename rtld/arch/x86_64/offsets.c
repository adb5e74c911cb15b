/* What assembly needs to know of the structures of machine.h (layout.h). This is not linked. */
#include "machine.h"

ASSERT_OFFSET(gate_record, oddities, offsetof(struct gate_record, hook) + 1);
_Static_assert(sizeof(struct registers) == REGISTERS_BYTES, "REGISTERS_BYTES");

__attribute__((used)) static void tell_assembly(void)
{
    OFFSET(RECORD_STACK_BYTES, gate_record, stack_bytes);
    OFFSET(RECORD_HOOK, gate_record, hook);
    OFFSET(RECORD_ODDITIES, gate_record, oddities);
    OFFSET(RECORD_TRAITS, gate_record, traits);
    OFFSET(RECORD_CHECKED, gate_record, checked);
    OFFSET(RECORD_HIDES, gate_record, hides);
    OFFSET(RECORD_CLEARS, gate_record, clears);
    OFFSET(SAVED_RBP, saved_registers, frame_pointer);
    OFFSET(SAVED_RETURN, saved_registers, return_address);
    OFFSET(SAVED_RBX, saved_registers, others[0]);
    OFFSET(SAVED_R12, saved_registers, others[1]);
    OFFSET(SAVED_R13, saved_registers, others[2]);
    OFFSET(SAVED_R14, saved_registers, others[3]);
    OFFSET(SAVED_R15, saved_registers, others[4]);
    OFFSET(REGISTERS_RDI, registers, arguments[0]);
    OFFSET(REGISTERS_RSI, registers, arguments[1]);
    OFFSET(REGISTERS_RDX, registers, arguments[2]);
    OFFSET(REGISTERS_RCX, registers, arguments[3]);
    OFFSET(REGISTERS_R8, registers, arguments[4]);
    OFFSET(REGISTERS_R9, registers, arguments[5]);
    OFFSET(REGISTERS_R10, registers, r10);
    OFFSET(REGISTERS_RAX, registers, result);
    OFFSET(REGISTERS_CALLEE, registers, callee);
    OFFSET(REGISTERS_SP, registers, sp);
    OFFSET(REGISTERS_PC, registers, pc);
    OFFSET(REGISTERS_R11, registers, r11);
    OFFSET(TRAMPOLINES_REMEMBERED, trampolines, remembered);
    OFFSET(TRAMPOLINES_DEPART, trampolines, depart);
    OFFSET(UCONTEXT_R8, ucontext_t, uc_mcontext.gregs[REG_R8]);
    OFFSET(UCONTEXT_RSP, ucontext_t, uc_mcontext.gregs[REG_RSP]);
}
