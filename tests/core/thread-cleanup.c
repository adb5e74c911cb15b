// For thread-exit and thread-cancel: a thread ends two libraries deep, with a cleanup handler
// open in each frame and a key destructor in each part.
#include "tests/support/harness.h"

#include <semaphore.h>

long one_guard(callback_fn *callback);
long two_guard(callback_fn *callback);

// Each note calls another compartment, which shows where it ran.
#define DEFINE_GUARD(part, other_add, call)                                                        \
    static void part##_note(void *text)                                                            \
    {                                                                                              \
        printf("%s %ld\n", (char *)text, other_add(1, 2));                                         \
    }                                                                                              \
    long part##_guard(callback_fn *callback)                                                       \
    {                                                                                              \
        pthread_key_t key;                                                                         \
        CHECK(pthread_key_create(&key, part##_note) == 0);                                         \
        CHECK(pthread_setspecific(key, #part "'s key") == 0);                                      \
        pthread_cleanup_push(part##_note, #part "'s handler");                                     \
        call;                                                                                      \
        pthread_cleanup_pop(0);                                                                    \
        return 0;                                                                                  \
    }

#if IN_TWO
DEFINE_GUARD(two, one_add, callback(0))
#endif

#if IN_ONE
DEFINE_GUARD(one, two_add, two_guard(callback))
#endif

#if IN_MAIN
DEFINE_GUARD(main, two_add, one_guard(callback))

static sem_t is_deep;

static long leave(UNUSED long unused)
{
    pthread_exit((void *)42);
}

static long block(UNUSED long unused)
{
    sem_post(&is_deep);
    return wait_forever(0);
}

NORETURN static long spin(UNUSED long unused)
{
    sem_post(&is_deep);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (;;)
        KEEP_FRAME();
}

NORETURN static long poll_for_it(UNUSED long unused)
{
    sem_post(&is_deep);
    for (;;)
        pthread_testcancel();
}

static long body(long ending)
{
    return main_guard((callback_fn *)ending);
}

static long outlive(long first_thread)
{
    printf("the first thread gave %ld\n", join_thread(first_thread));
    return 0;
}

static void cancel(callback_fn *ending)
{
    pthread_t thread = start_thread(body, (long)ending);
    sem_wait(&is_deep);
    // Long enough, most times, for it to be asleep.
    usleep(10000);
    CHECK(pthread_cancel(thread) == 0 && join_thread(thread) == (long)PTHREAD_CANCELED);
}

int main(UNUSED int argc, char **argv)
{
    sem_init(&is_deep, 0, 0);
    if (strcmp(argv[1], "cancel") == 0) {
        cancel(block);
        cancel(spin);
        cancel(poll_for_it);
        return 0;
    }
    CHECK(join_thread(start_thread(body, (long)leave)) == 42);
    start_thread(outlive, (long)pthread_self());
    main_guard(leave);
    return 1;
}
#endif
