/*
 * A confined library writes to more vaults than there are keys. The runtime then carries out an
 * xrstor for it from a vault that it may only read, and must take one of those keys for that.
 */
#include "tests/support/harness.h"

#define VAULTS 14

#if IS_VAULT
static _Alignas(64) char area[4096];

char *vault(void)
{
    return area;
}
#elif IS_WALKER
void walk(char *const *vaults)
{
    for (int i = 0; i < 4 * VAULTS; i++)
        *(volatile char *)vaults[1 + i % VAULTS] = 1;
    __asm__ volatile("xrstor (%0); movb $1, (%0)" : : "r"(vaults[0]), "a"(0), "d"(0) : "memory");
}
#else
int main(void)
{
    /* Thread-local storage is open to all. */
    static __thread char *vaults[VAULTS + 1];
    for (int i = 0; i <= VAULTS; i++) {
        char name[32];
        snprintf(name, sizeof name, "./libvault%d.so", i);
        vaults[i] = ((char *(*)(void))dlsym(dlopen(name, RTLD_NOW), "vault"))();
    }
    ((void (*)(char *const *))dlsym(dlopen("./libwalk.so", RTLD_NOW), "walk"))(vaults);
    puts(*vaults[0] ? "reached" : "unchanged");
}
#endif
