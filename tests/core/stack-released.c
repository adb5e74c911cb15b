#include "tests/support/harness.h"

#include <malloc.h>

#if IN_MAIN
enum ending {
    RETURNS,
    EXITS,
    IS_CANCELLED,
    IS_DETACHED,
    ENDINGS
};

static long end(long how)
{
    if (how == EXITS)
        pthread_exit(NULL);
    if (how == IS_CANCELLED)
        wait_forever(0);
    return 0;
}

static long body(long how)
{
    return through_both(end, how);
}

static void run_threads(int count)
{
    for (int i = 0; i < count; i++) {
        enum ending how = i % ENDINGS;
        pthread_t thread = start_thread(body, how);
        if (how == IS_CANCELLED)
            CHECK(pthread_cancel(thread) == 0);
        if (how == IS_DETACHED)
            CHECK(pthread_detach(thread) == 0);
        else
            join_thread(thread);
        while (process_status("Threads") > 1)
            sched_yield();
    }
}

int main(void)
{
    // An arena for a thread would add 64 MiB.
    mallopt(M_ARENA_MAX, 1);
    run_threads(20);
    long size = process_status("VmSize"), mappings = count_mappings();
    run_threads(200);
    CHECK(process_status("VmSize") < size + size / 2);
    CHECK(count_mappings() < mappings + 30);
}
#endif
