#include "tests/support/harness.h"

void one_mark(jmp_buf target);

static inline void mark(jmp_buf target)
{
    volatile char padding[4 * KIB];
    padding[0] = 0;
    if (setjmp(target))
        _exit(padding[0]);
}

#if IN_ONE
void one_mark(jmp_buf target)
{
    mark(target);
}
#endif

#if IN_MAIN
int main(UNUSED int argc, char **argv)
{
    jmp_buf target;
    (strcmp(argv[1], "library") == 0 ? one_mark : mark)(target);
    longjmp(target, 1);
}
#endif
