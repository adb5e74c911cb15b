#include "tests/support/harness.h"

#if IN_MAIN
static long fill_stacks(long bytes)
{
    return use_stack(bytes) + one_use_stack(bytes) + two_use_stack(bytes) - 3 * bytes;
}

static void *fill_thread(void *bytes)
{
    return (void *)fill_stacks((long)bytes);
}

static void fill_thread_of_size(long size, long used)
{
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, size) == 0);
    CHECK(pthread_create(&thread, &attributes, fill_thread, (void *)used) == 0);
    CHECK(join_thread(thread) == 0);
}

int main(UNUSED int argc, char **argv)
{
    long most = atol(argv[1]) * KIB - 128 * KIB;
    CHECK(fill_stacks(most) == 0);
    CHECK(join_thread(start_thread(fill_stacks, most)) == 0);
    // The small one is first: the C library would give it the large one's stack again.
    fill_thread_of_size(PTHREAD_STACK_MIN, 4 * KIB);
    fill_thread_of_size(24 * MIB, 24 * MIB - 32 * KIB);
}
#endif
