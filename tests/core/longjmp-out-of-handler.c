#include "tests/support/harness.h"

long two_read(long address);

#if IN_TWO
long two_read(long address)
{
    return *(volatile long *)address;
}
#endif

#if IN_MAIN
static sigjmp_buf target;

static void on_fault(UNUSED int number, siginfo_t *info, UNUSED void *context)
{
    CHECK(info->si_addr == (void *)8);
    siglongjmp(target, 1);
}

static long fault(UNUSED long unused)
{
    if (sigsetjmp(target, 1))
        return true;
    through_both(two_read, 8);
    return false;
}

int main(void)
{
    static char alternate[128 * KIB];
    use_alternate_stack(alternate, sizeof alternate);
    uintptr_t tops = stack_tops();
    for (int round = 0; round < 2; round++) {
        handle(SIGSEGV, on_fault, round ? SA_ONSTACK : 0);
        for (int i = 0; i < 100; i++)
            CHECK(call_with_marked_registers(fault, 0));
        CHECK(!is_blocked(SIGSEGV) && stack_tops() == tops);
    }
}
#endif
