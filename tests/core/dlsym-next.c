#include "tests/support/harness.h"

long layer(void);
void *one_next(void);
void *one_next_by_pointer(void);
void *one_tail_dlsym(void *library, const char *name);

#if IN_TWO
long layer(void)
{
    return 2;
}
#elif IN_ONE
long layer(void)
{
    long (*next)(void) = one_next();
    return 10 + next();
}
#endif

#if IN_ONE
void *one_next(void)
{
    void *next = dlsym(RTLD_NEXT, "layer");
    KEEP_FRAME();
    return next;
}

void *one_next_by_pointer(void)
{
    void *(*volatile find)(void *, const char *) = dlsym(RTLD_DEFAULT, "dlsym");
    void *next = find(RTLD_NEXT, "layer");
    KEEP_FRAME();
    return next;
}
#endif

#if IN_MAIN
static long call(void *function)
{
    CHECK(function);
    return ((long (*)(void))function)();
}

int main(void)
{
    CHECK(call(one_next()) == 2);
    CHECK(call(one_next_by_pointer()) == 2);
    CHECK(one_tail_dlsym(RTLD_NEXT, "layer") == look_up(RTLD_NEXT, "layer"));
    CHECK(call(one_tail_dlsym(RTLD_NEXT, "layer")) == 12);
}
#endif
