/* The program checks that it is on its stack, as an interpreter does to find an overflow. */
#include "tests/support/harness.h"

void one_store(long *place);

#if IN_ONE
void one_store(long *place)
{
    *place = 1;
}
#endif

#if IN_MAIN
static NOINLINE void evaluate(uintptr_t low, size_t size)
{
    long local;
    one_store(&local);
    CHECK((uintptr_t)&local - low < size);
}

int main(void)
{
    pthread_attr_t attributes;
    void *low;
    size_t size;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0 &&
          pthread_attr_getstack(&attributes, &low, &size) == 0);
    for (int round = 0; round < 2; round++)
        evaluate((uintptr_t)low, size);
    puts("reached");
}
#endif
