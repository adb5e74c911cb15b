// Each call comes from a site that the heap knows, so the quarantine heap serves it with no
// crossing.
#include "tests/heap/churn.h"

#define SIZE 40

char *one_make(void);
void two_drop(char *block);

#if IN_ONE
char *one_make(void)
{
    char *volatile block = malloc(SIZE);
    return block;
}
#endif

#if IN_TWO
void two_drop(char *block)
{
    free(block);
    __asm__ volatile("");
}
#endif

#if IN_MAIN
int main(int count, char **words)
{
    char *earlier[20];
    for (int i = 0; i < 20; i++) {
        CHECK(is_filled(earlier[i] = one_make(), 0, SIZE));
        for (int k = 0; k < i; k++)
            CHECK(earlier[k] != earlier[i]);
        two_drop(memset(earlier[i], 1, SIZE));
        CHECK(is_filled(earlier[i], 0, SIZE));
    }
    two_drop(NULL);
    const char *fault = count > 1 ? words[1] : "";
    char *block = one_make();
    if (strcmp(fault, "overflow") == 0)
        block[SIZE] = 0;
    uint64_t canary = *(uint64_t *)(block + SIZE);
    // The canary is put where a free would look for it, so that only the other checks can object.
    if (strcmp(fault, "interior") == 0)
        *(uint64_t *)((block += 16) + SIZE) = canary;
    two_drop(block);
    if (strcmp(fault, "twice") == 0) {
        *(uint64_t *)(block + SIZE) = canary;
        two_drop(block);
    }
    puts("ok");
}
#endif
