#include "tests/support/harness.h"

#if IN_PLUGIN
static __thread long own = 40;

long plugin_answer(long value)
{
    return two_add(own++, value);
}
#endif

#if IN_MAIN
static pthread_barrier_t meeting;
static callback_fn *answer;

static long wait_and_call(long value)
{
    int key = pkey_alloc(0, PKEY_DISABLE_WRITE);
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    long result = answer(value);
    CHECK(key < 0 || pkey_get(key) == PKEY_DISABLE_WRITE);
    return result;
}

static long older_thread(long value)
{
    return one_call(wait_and_call, value);
}

int main(void)
{
    pthread_barrier_init(&meeting, NULL, 2);
    pthread_t thread = start_thread(older_thread, 2);
    pthread_barrier_wait(&meeting);
    answer = look_up(open_plugin(), "plugin_answer");
    pthread_barrier_wait(&meeting);
    CHECK(join_thread(thread) == 42);
}
#endif
