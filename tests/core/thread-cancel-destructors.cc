#include "tests/support/harness.h"

long one_hold(callback_fn *callback);

#if IN_ONE
namespace
{
struct Guard {
    const char *name;
    ~Guard()
    {
        printf("%s %ld\n", name, two_add(1, 2));
    }
};
} // namespace

long one_hold(callback_fn *callback)
{
    thread_local Guard own{"thread-local"};
    Guard local{"local"};
    try {
        return two_call(callback, 0);
    } catch (...) {
        printf("passing %ld\n", two_add(3, 4));
        throw;
    }
}
#endif

#if IN_MAIN
namespace
{
struct Note {
    ~Note()
    {
        printf("program %ld\n", two_add(5, 6));
    }
};
} // namespace

static long cancel_self(long)
{
    Note note;
    pthread_cancel(pthread_self());
    return wait_forever(0);
}

static long body(long)
{
    Note note;
    return one_hold(cancel_self);
}

int main()
{
    CHECK(join_thread(start_thread(body, 0)) == long(PTHREAD_CANCELED));
}
#endif
