#include "machine.h"

#include <asm/hwcap2.h>
#include <cpuid.h>

#include "rtld/keys/keys.h"

#define AT(type, member, offset) _Static_assert(offsetof(struct type, member) == (offset), #offset)
AT(context, current, CONTEXT_CURRENT);
AT(context, current.tag, CONTEXT_TAG);
AT(context, top, CONTEXT_TOP);
AT(context, self, CONTEXT_SELF);
AT(context, role, CONTEXT_ROLE);
AT(role, flags, ROLE_FLAGS);
_Static_assert(sizeof(struct role) == ROLE_BYTES, "ROLE_BYTES");
AT(context, stacks[0].top, STACK_TOP);
AT(context, stacks[0].quick_limit, STACK_QUICK_LIMIT);
AT(context, stacks[0].low, STACK_LOW);
AT(gate_record, stack_bytes, RECORD_STACK_BYTES);
AT(gate_record, hook, RECORD_HOOK);
AT(gate_record, traits, RECORD_TRAITS);
AT(gate_record, keeps_scratch, RECORD_HOOK + 1);
_Static_assert(SHARED_STACK_OFFSETS == (STACK_NATIVE + 1) * STACK_WORDS, "SHARED_STACK_OFFSETS");
AT(saved_registers, return_address, SAVED_RETURN);
AT(saved_registers, others[4], SAVED_R15);
AT(trusted_frame, caller_sp, FRAME_CALLER_SP);
AT(trusted_frame, caller, FRAME_CALLER);
AT(trusted_frame, caller_top, FRAME_CALLER_TOP);
AT(trusted_frame, callee_sp, FRAME_CALLEE_SP);
AT(trusted_frame, callee, FRAME_CALLEE);
AT(trusted_frame, resting_top, FRAME_RESTING_TOP);
AT(trusted_frame, first_argument, FRAME_FIRST_ARGUMENT);
AT(trusted_frame, argument_bytes, FRAME_ARGUMENT_BYTES);
AT(trusted_frame, flags, FRAME_FLAGS);
AT(trusted_frame, caller_role, FRAME_CALLER_ROLE);
AT(trusted_frame, entered, FRAME_ENTERED);
AT(registers, arguments, REGISTERS_ARGUMENTS);
AT(registers, r10, REGISTERS_R10);
AT(registers, result, REGISTERS_RAX);
AT(registers, sp, REGISTERS_SP);
AT(registers, pc, REGISTERS_PC);
AT(registers, r11, REGISTERS_R11);
_Static_assert(sizeof(struct trusted_frame) == FRAME_BYTES, "FRAME_BYTES");
_Static_assert(sizeof(struct registers) == REGISTERS_BYTES, "REGISTERS_BYTES");
_Static_assert(FRAME_TAIL == FRAME_FLAG_TAIL && FRAME_TRANSPARENT == FRAME_FLAG_TRANSPARENT,
               "flags");

#define XCR0_SSE_AND_AVX 6U
#define POINTER_GUARD_WORD 6
#define MANGLE_ROTATION 17

enum jump_register {
    JUMP_RBX,
    JUMP_RBP,
    JUMP_R12,
    JUMP_RSP = 6,
    JUMP_PC
};

extern const struct trampolines trampolines_sse, trampolines_avx, trampolines_keyed_sse,
    trampolines_keyed_avx;
struct trampolines trampolines;
bool arch_can_write_gs;

static bool has_avx(void)
{
    unsigned eax, ebx, ecx, edx;
    __cpuid(1, eax, ebx, ecx, edx);
    if (!(ecx & bit_AVX) || !(ecx & bit_OSXSAVE))
        return false;
    __asm__("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
    return (eax & XCR0_SSE_AND_AVX) == XCR0_SSE_AND_AVX;
}

void arch_choose_trampolines(bool are_keyed)
{
    if (are_keyed)
        trampolines = has_avx() ? trampolines_keyed_avx : trampolines_keyed_sse;
    else
        trampolines = has_avx() ? trampolines_avx : trampolines_sse;
}

void arch_start(const Elf64_auxv_t *auxiliary)
{
    arch_choose_trampolines(false);
    for (; auxiliary->a_type != AT_NULL; auxiliary++)
        if (auxiliary->a_type == AT_HWCAP2)
            arch_can_write_gs = auxiliary->a_un.a_val & HWCAP2_FSGSBASE;
}

static uintptr_t pointer_guard(void)
{
    return ((const uintptr_t *)arch_thread_pointer())[POINTER_GUARD_WORD];
}

uintptr_t arch_demangle(uintptr_t value)
{
    return (value >> MANGLE_ROTATION | value << (64 - MANGLE_ROTATION)) ^ pointer_guard();
}

void jump_buffer_read(const struct jump_buffer *buffer, struct registers *registers)
{
    const uintptr_t *from = buffer->registers;
    *registers = (struct registers){
        .saved = {arch_demangle(from[JUMP_RBP]),
                  arch_demangle(from[JUMP_PC]),
                  {from[JUMP_RBX], from[JUMP_R12], from[JUMP_R12 + 1], from[JUMP_R12 + 2],
                   from[JUMP_R12 + 3]}},
        .sp = arch_demangle(from[JUMP_RSP]),
        .pc = arch_demangle(from[JUMP_PC]),
    };
}

void jump_buffer_set_sp(struct jump_buffer *buffer, uintptr_t sp)
{
    sp ^= pointer_guard();
    buffer->registers[JUMP_RSP] = sp << MANGLE_ROTATION | sp >> (64 - MANGLE_ROTATION);
}
