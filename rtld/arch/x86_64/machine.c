#include "machine.h"

#include <asm/hwcap2.h>
#include <cpuid.h>

#define XCR0_SSE_AND_AVX 6U
#define XCR0_AVX512 0xe0U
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
uint32_t arch_avx512_set; /* For clear.inc: 0 unless the processor has those registers. */

/* Whether the kernel has turned on those parts of the state. */
static bool has_state(unsigned parts)
{
    unsigned eax, ebx, ecx, edx;
    __cpuid(1, eax, ebx, ecx, edx);
    if (!(ecx & bit_AVX) || !(ecx & bit_OSXSAVE))
        return false;
    __asm__("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
    return (eax & parts) == parts;
}

void arch_choose_trampolines(bool are_keyed)
{
    bool has_avx = has_state(XCR0_SSE_AND_AVX);
    arch_avx512_set = are_keyed && has_state(XCR0_AVX512) ? SET_AVX512 : 0;
    if (are_keyed)
        trampolines = has_avx ? trampolines_keyed_avx : trampolines_keyed_sse;
    else
        trampolines = has_avx ? trampolines_avx : trampolines_sse;
}

void arch_start(const Elf64_auxv_t *auxiliary)
{
    arch_choose_trampolines(false);
    for (; auxiliary->a_type != AT_NULL; auxiliary++)
        if (auxiliary->a_type == AT_HWCAP2)
            arch_can_write_gs = auxiliary->a_un.a_val & HWCAP2_FSGSBASE;
}

void ucontext_test_cancellation(ucontext_t *context)
{
    extern const char plain_call_test[], plain_call_end[], keyed_call_test[], keyed_call_end[];
    uintptr_t *pc = ucontext_pc(context);
    if (*pc > (uintptr_t)plain_call_test && *pc < (uintptr_t)plain_call_end)
        *pc = (uintptr_t)plain_call_test;
    if (*pc > (uintptr_t)keyed_call_test && *pc < (uintptr_t)keyed_call_end)
        *pc = (uintptr_t)keyed_call_test;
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
    };
    registers->pc = registers->saved.return_address;
}

void jump_buffer_set_sp(struct jump_buffer *buffer, uintptr_t sp)
{
    sp ^= pointer_guard();
    buffer->registers[JUMP_RSP] = sp << MANGLE_ROTATION | sp >> (64 - MANGLE_ROTATION);
}
