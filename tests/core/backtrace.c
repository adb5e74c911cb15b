#include "tests/support/harness.h"

#include <execinfo.h>
#include <unwind.h>

#if IN_MAIN
struct walk {
    void *returns[64];
    int count;
};

static _Unwind_Reason_Code collect(struct _Unwind_Context *context, void *argument)
{
    struct walk *walk = argument;
    CHECK(walk->count < COUNT(walk->returns));
    walk->returns[walk->count++] = (void *)_Unwind_GetIP(context);
    return _URC_NO_REASON;
}

// Frames with no exported name, such as Cloison's, are left out.
static void print(const struct walk *walk)
{
    Dl_info place;
    for (int i = 0; i < walk->count; i++)
        if (dladdr((char *)walk->returns[i] - 1, &place) && place.dli_sname)
            printf("%s ", place.dli_sname);
    puts("");
}

NOINLINE long walk(UNUSED long unused)
{
    struct walk by_libc, by_libgcc = {0};
    by_libc.count = backtrace(by_libc.returns, COUNT(by_libc.returns));
    CHECK(_Unwind_Backtrace(collect, &by_libgcc) == _URC_END_OF_STACK);
    print(&by_libc);
    print(&by_libgcc);
    void *first[2] = {0};
    CHECK(backtrace(first, 1) == 1 &&
          distance((uintptr_t)first[0], (uintptr_t)by_libc.returns[0]) < KIB && !first[1]);
    return 0;
}

static void on_signal(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    CHECK(walk(0) == 0);
}

NOINLINE long signal_self(UNUSED long unused)
{
    CHECK(raise(SIGUSR1) == 0);
    return 0;
}

NOINLINE long descend(long callback)
{
    CHECK(through_both((callback_fn *)callback, 0) == 0);
    return 0;
}

int main(void)
{
    handle(SIGUSR1, on_signal, 0);
    descend((long)walk);
    descend((long)signal_self);
    join_thread(start_thread(descend, (long)walk));
}
#endif
