/* ./main CASE: functions whose frames are lent behave as they do on one stack. */
#include <stdexcept>

#include "tests/support/harness.h"

extern "C" {
void one_store(long *place, long value);
void two_store(long *place, long value);
void one_store_on_thread(long *place);
long one_relay(callback_fn *callback, long argument);
}

#if IN_ONE
void one_store(long *place, long value)
{
    *place = value;
}

static void *store(void *place)
{
    *(long *)place = 1;
    return nullptr;
}

void one_store_on_thread(long *place)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, nullptr, store, place) == 0 &&
          pthread_join(thread, nullptr) == 0);
}

long one_relay(callback_fn *callback, long argument)
{
    return callback(argument) + 1;
}
#endif

#if IN_TWO
void two_store(long *place, long value)
{
    *place = value;
}
#endif

#if IN_MAIN
#define WHOLE extern "C" __attribute__((noipa))
static jmp_buf way_out;

WHOLE long lent_sum(long a, long b, long c, long d, long e, long f, long g, long h)
{
    long local;
    one_store(&local, a + b + c + d + e + f + g + h);
    return local;
}

WHOLE long lent_descend(long depth)
{
    long local;
    one_store(&local, depth);
    return depth ? lent_descend(depth - 1) + local : 0;
}

WHOLE long lent_leave(long how)
{
    long local;
    one_store_on_thread(&local);
    if (how == 1)
        throw std::runtime_error("out");
    if (how == 2)
        longjmp(way_out, 1);
    return local;
}

WHOLE long for_two(long *outer, bool gives_outer)
{
    long local, other;
    one_store(&other, 1);
    two_store(gives_outer ? outer : &local, 1);
    return other;
}

WHOLE long lent_outer(bool gives_outer)
{
    long local = 0;
    return for_two(&local, gives_outer) + local;
}

static void use_each_way_out(void)
{
    for (int round = 0; round < 3; round++) {
        CHECK(lent_sum(1, 2, 3, 4, 5, 6, 7, 8) == 36 && lent_descend(1000) == 500500);
        CHECK(one_relay(lent_leave, 0) == 2 && lent_outer(false) == 1);
        try {
            CHECK(!lent_leave(1));
        } catch (const std::runtime_error &) {
            CHECK(lent_descend(2) == 3);
        }
        if (!setjmp(way_out))
            CHECK(!lent_leave(2));
    }
}

// NOLINTNEXTLINE(bugprone-exception-escape): only where a check has failed
int main(int, char **arguments)
{
    if (strcmp(arguments[1], "older") == 0)
        lent_outer(true);
    use_each_way_out();
    pthread_t thread;
    auto body = [](void *) { return use_each_way_out(), (void *)nullptr; };
    CHECK(pthread_create(&thread, nullptr, body, nullptr) == 0 &&
          pthread_join(thread, nullptr) == 0);
    puts("reached");
}
#endif
