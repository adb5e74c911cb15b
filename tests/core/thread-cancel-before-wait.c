#include "tests/support/harness.h"

#if IN_MAIN
static int silent[2], spoken[2];
static volatile bool is_about_to_wait;

static long wait_for_input(long input)
{
    char byte;
    is_about_to_wait = true;
    return read((int)input, &byte, 1);
}

static long wait_in_library(UNUSED long unused)
{
    return one_call(wait_for_input, silent[0]);
}

// The "c" makes a stream's reads no cancellation points.
static long read_stream(long stream)
{
    is_about_to_wait = true;
    return fgetc_unlocked((FILE *)stream);
}

static long read_in_library(long stream)
{
    return one_call(read_stream, stream);
}

static pthread_t start_waiter(callback_fn *body, long argument)
{
    is_about_to_wait = false;
    pthread_t thread = start_thread(body, argument);
    while (!is_about_to_wait)
        sched_yield();
    return thread;
}

int main(void)
{
    CHECK(pipe(silent) == 0 && pipe(spoken) == 0);
    alarm(60);
    // The delay sweeps the request over the way into the kernel. The last rounds find it waiting.
    for (long round = 0; round < 60; round++) {
        pthread_t thread = start_waiter(wait_in_library, 0);
        for (long spin = 0; spin < round * 50; spin++)
            KEEP_FRAME();
        if (round >= 57)
            usleep(5000);
        CHECK(pthread_cancel(thread) == 0 && join_thread(thread) == (long)PTHREAD_CANCELED);
    }

    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", spoken[0]);
    pthread_t thread = start_waiter(read_in_library, (long)fopen(path, "rc"));
    usleep(20000);
    CHECK(pthread_cancel(thread) == 0);
    usleep(20000);
    CHECK(write(spoken[1], "x", 1) == 1 && join_thread(thread) == 'x');
}
#endif
