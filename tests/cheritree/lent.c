// A secret lies in a frame and a variable that are lent to libone, and in others that are not.
#include "tests/cheritree/reach.h"

void one_visit(void *shown);

#if IN_ONE
void one_visit(void *shown)
{
    OPAQUE(shown);
}
#endif

#if IN_MAIN
_Alignas(4 * KIB) char input[4 * KIB], key[4 * KIB];

/* Byte by byte, so that no constant holds the secret. */
__attribute__((noipa)) static void put(volatile char *copy)
{
    for (const char *shifted = "bcdef.tfdsfu"; *shifted;)
        *copy++ = (char)(*shifted++ - 1);
}

__attribute__((noipa)) static void load(void)
{
    char buffer[64];
    put(buffer);
    one_visit(buffer);
    KEEP_FRAME();
}

int main(void)
{
    char kept[64];
    put(kept);
    put(input);
    put(key);
    load();
    KEEP_FRAME();
}
#endif
