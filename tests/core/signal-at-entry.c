#include "tests/support/harness.h"

#define LOAD_BYTES 2

int one_load(const int *address);

#if IN_MAIN
static greg_t entry;

static void repair(UNUSED int number, siginfo_t *info, void *context)
{
    static const int number_to_load = 41;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    CHECK(registers[REG_RIP] == entry);
    if (info->si_addr == NULL) {
        registers[REG_RDI] = (greg_t)&number_to_load;
    } else {
        registers[REG_RAX] = 99;
        registers[REG_RIP] += LOAD_BYTES;
    }
}

int main(void)
{
    entry = (greg_t)look_up(RTLD_DEFAULT, "one_load");
    handle(SIGSEGV, repair, 0);
    CHECK(one_load(NULL) == 42 && one_load((int *)8) == 100);
}
#endif
