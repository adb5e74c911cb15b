#include "tests/support/harness.h"

// Each returns where the stack is after that many calls, if its last argument has come along.
typedef uintptr_t hop_fn(long calls, void *next, void *after, long d, long e, long f, long last);
hop_fn one_hop, two_hop;

#define HOP(name)                                                                                  \
    uintptr_t name(long calls, void *next, void *after, long d, long e, long f, long last)         \
    {                                                                                              \
        uintptr_t sp;                                                                              \
        if (calls)                                                                                 \
            return ((hop_fn *)next)(calls - 1, after, next, d, e, f, last);                        \
        __asm__("mov %%rsp, %0" : "=r"(sp));                                                       \
        return last == 77 ? sp : 0;                                                                \
    }

#if IN_ONE
HOP(one_hop)
#endif

#if IN_TWO
HOP(two_hop)
#endif

#if IN_MAIN
static NOINLINE uintptr_t hop_under(long bytes, long calls)
{
    char *pad = alloca(bytes);
    OPAQUE(pad);
    uintptr_t sp = one_hop(calls, two_hop, one_hop, 0, 0, 0, 77);
    OPAQUE(pad);
    return sp;
}

int main(void)
{
    for (long bytes = 16; bytes < 1100; bytes += 16) {
        uintptr_t first = hop_under(bytes, 0), last = hop_under(bytes, 400);
        CHECK(first && last && distance(first, last) <= 2 * (uintptr_t)bytes + 128);
    }
}
#endif
