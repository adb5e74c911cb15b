// ./main ROUTE WHOSE: libone leaves work for later, on the program's block, libtwo's or its own.
#include <initializer_list>
#include <thread>
#include <threads.h>

#include "tests/support/harness.h"

extern "C" {
void one_leave(const char *route, char *block);
void two_start(const char *route, char *block);
char *two_block(void);
int __cxa_atexit(void (*destructor)(void *), void *argument, void *object) noexcept;
}

#define IS(name) (strcmp(route, name) == 0)

static inline void set_with_destructor(void (*destructor)(void *), void *value)
{
    pthread_key_t key;
    CHECK(pthread_key_create(&key, destructor) == 0 && pthread_setspecific(key, value) == 0);
}

#if IN_TWO
static void *fill(void *block)
{
    *static_cast<volatile char *>(block) = 1;
    return nullptr;
}

void two_start(const char *route, char *block)
{
    pthread_t thread;
    if (IS("thread"))
        CHECK(pthread_create(&thread, nullptr, fill, block) == 0 &&
              pthread_join(thread, nullptr) == 0);
    else
        std::thread([block] { fill(block); }).join();
}

// It has a key of that kind too, which must not serve others.
char *two_block()
{
    set_with_destructor(free, malloc(8));
    static char *block;
    return block = static_cast<char *>(malloc(8));
}
#endif

#if IN_ONE
void one_leave(const char *route, char *block)
{
    static char *own = static_cast<char *>(malloc(16));
    block = block ? block : own;
    auto *fill_two = reinterpret_cast<void (*)(void *)>(reinterpret_cast<void *>(pipe));
    tss_t key;
    if (IS("key"))
        set_with_destructor(free, block);
    else if (IS("c11-key"))
        CHECK(tss_create(&key, free) == thrd_success && tss_set(key, block) == thrd_success);
    else if (IS("exit"))
        __cxa_atexit(free, block, nullptr);
    else if (IS("other-key"))
        set_with_destructor(fill_two, block);
    else if (IS("other-exit"))
        __cxa_atexit(fill_two, block, nullptr);
    else if (IS("on-exit"))
        on_exit(reinterpret_cast<void (*)(int, void *)>(reinterpret_cast<void *>(clock_gettime)),
                block);
    else if (IS("many-keys"))
        // glibc allocates room for the values of later keys, and frees that itself.
        for (int i = 0; i < 40; i++)
            set_with_destructor(free, malloc(8));
    else if (IS("plain-exit"))
        atexit(tzset);
    else
        // The last thread is started by way of what the earlier ones have left remembered.
        for (char *each : {own, own, block})
            two_start(route, each);
    KEEP_FRAME();
}
#endif

#if IN_MAIN
static const char *route, *whose;

static long work(long)
{
    // At a fixed address, this makes a PLT entry the address of free.
    set_with_destructor(free, malloc(8));
    static char *block;
    block = *whose == 'm' ? static_cast<char *>(malloc(16)) : *whose == 't' ? two_block() : nullptr;
    one_leave(route, block);
    return 0;
}

int main(int count, char **words)
{
    CHECK(count == 3);
    route = words[1];
    whose = words[2];
    two_start("thread", static_cast<char *>(two_block()));
    join_thread(start_thread(work, 0));
    puts("reached");
}
#endif
