#include "tests/support/harness.h"

callback_fn one_segv, one_illegal, one_divide, one_trap;

#if IN_MAIN
static void repair(int number, UNUSED siginfo_t *info, void *argument)
{
    ucontext_t *context = argument;
    greg_t *registers = context->uc_mcontext.gregs;
    CHECK(registers[REG_RDI] == 1000 && registers[REG_RSI] - registers[REG_RIP] <= 3);
    CHECK(*(long *)(registers[REG_RSP] - 128) == 1000);
    CHECK(context->uc_mcontext.fpregs->_xmm[9].element[0] == 1000);
    context->uc_mcontext.fpregs->_xmm[9].element[0] = 5000;
    registers[REG_RIP] = registers[REG_RSI];
    registers[REG_RDX] = two_add(number, use_stack(8 * KIB) - 8 * KIB);
    sigaddset(&context->uc_sigmask, SIGUSR1);
}

int main(void)
{
    const int numbers[] = {SIGSEGV, SIGILL, SIGFPE, SIGTRAP};
    callback_fn *const causes[] = {one_segv, one_illegal, one_divide, one_trap};
    for (int i = 0; i < COUNT(numbers); i++) {
        handle(numbers[i], repair, 0);
        CHECK(causes[i](1000) == 6000 + numbers[i] && is_blocked(SIGUSR1));
    }
}
#endif
