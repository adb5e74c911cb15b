// The first blocks of different sizes lie on pages whose addresses differ in their low 28 bits.
#include "tests/heap/churn.h"

int main(void)
{
    uintptr_t pages[32];
    size_t count = 0;
    for (size_t size = 24; size < 16 << 20; size *= 2, count++) {
        pages[count] = (uintptr_t)malloc(size) % (1 << 28) / 4096;
        for (size_t i = 0; i < count; i++)
            if (pages[i] == pages[count])
                return 1;
    }
    puts("ok");
}
