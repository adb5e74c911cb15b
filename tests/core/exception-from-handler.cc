#include "tests/support/harness.h"

long two_read(long address);

#if IN_TWO
namespace
{
struct Guard {
    ~Guard()
    {
        one_add(1, 1);
    }
};
} // namespace

long two_read(long address)
{
    Guard guard;
    return *reinterpret_cast<volatile long *>(address);
}
#endif

#if IN_MAIN
static void on_fault(int, siginfo_t *info, void *)
{
    throw long(info->si_addr);
}

static long fault(long address)
{
    try {
        return through_both(two_read, address);
    } catch (long faulted) {
        return faulted;
    }
}

int main()
{
    static char alternate[128 * KIB];
    use_alternate_stack(alternate, sizeof alternate);
    uintptr_t tops = stack_tops();
    for (int round = 0; round < 2; round++) {
        handle(SIGSEGV, on_fault, SA_NODEFER | (round ? SA_ONSTACK : 0));
        for (long address = 8; address <= 80; address += 8)
            CHECK(call_with_marked_registers(fault, address) == address);
        CHECK(stack_tops() == tops);
    }
}
#endif
