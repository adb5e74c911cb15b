#include "tests/support/harness.h"

#include <cloison.h>

#if IN_MAIN
// The entry starts with jmp *slot(%rip).
static void *read_slot(void)
{
    const unsigned char *entry;
    int32_t offset;
    __asm__("lea one_add@PLT(%%rip), %0" : "=r"(entry));
    CHECK(entry[0] == 0xff && entry[1] == 0x25);
    memcpy(&offset, entry + 2, sizeof offset);
    return *(void *const *)(entry + 6 + offset);
}

int main(void)
{
    CHECK(one_add(1, 2) == 3);
    char *function = look_up(RTLD_DEFAULT, "one_add"), *slot = read_slot();
    CHECK(dl_c18n_get_trampoline_target(slot) == (under_cloison() ? (uintptr_t)function : 0));
    const void *others[] = {NULL, (void *)8, function, &function, (void *)UINTPTR_MAX};
    for (int i = 0; i < COUNT(others); i++)
        CHECK(dl_c18n_get_trampoline_target(others[i]) == 0);
}
#endif
