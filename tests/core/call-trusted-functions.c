#include "tests/support/harness.h"

#if IN_MAIN
int main(void)
{
    for (int i = 0; i < 1000; i++) {
        char *text = malloc(16);
        CHECK(text);
        OPAQUE(text);
        memset(text, 0, 16);
        memcpy(text, "cloison", 8);
        memmove(text + 1, text, 8);
        CHECK(strlen(text) == 8 && strcmp(text, "ccloison") == 0);
        CHECK(strchr(text, 'l') == memchr(text, 'l', 8) && memcmp(text, "cc", 2) == 0);
        free(text);
    }
}
#endif
