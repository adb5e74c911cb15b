// ./main CASE: uses those of the C++ runtime's functions that run in a confined caller.
#include <new>
#include <stdexcept>
#include <string>

#include "tests/support/harness.h"

extern "C" {
void one_fill(char *place);
void one_fail(const char *how);
long one_use(const char *how, pthread_once_t *once);
}

#if IN_ONE
void one_fill(char *place)
{
    *(volatile char *)place = 'x';
}

void one_fail(const char *how)
{
    std::string text(100, 'x');
    size_t huge = strcmp(how, "length") == 0 ? SIZE_MAX - 10 : 1UL << 60;
    OPAQUE(huge);
    if (strcmp(how, "new") == 0)
        delete[] new char[huge];
    text.append(huge, 'y');
}

static void do_nothing()
{
}

long one_use(const char *how, pthread_once_t *once)
{
    return strcmp(how, "once") == 0 ? pthread_once(once, do_nothing) : strtol(how, nullptr, 10);
}
#endif

#if IN_MAIN
#ifdef REPLACES_NEW
void *operator new(size_t size)
{
    return malloc(size) ?: throw std::bad_alloc();
}

void operator delete(void *block) noexcept
{
    free(block);
}

void operator delete(void *block, size_t) noexcept
{
    free(block);
}
#endif

extern "C" NOINLINE void lend_text(std::string &text, const char *more)
{
    text.append(more);
    KEEP_FRAME();
}

extern "C" NOINLINE char *lend_block()
{
    char *volatile block = new char[20];
    return block;
}

// The second round finds each site known.
static void lend()
{
    for (int round = 0; round < 2; round++) {
        std::string text;
        lend_text(text, "more than a string holds in itself");
        one_fill(&text[0]);
        char *block = lend_block();
        one_fill(block);
        delete[] block;
    }
}

static void give_up()
{
    throw std::runtime_error("the handler gives up");
}

int main(int count, char **words)
{
    CHECK(count == 2);
    const char *how = words[1];
    if (strcmp(how, "coroutine") == 0) {
        static char stack[256 * KIB];
        ucontext_t coroutine, back;
        getcontext(&coroutine);
        coroutine.uc_stack = {stack, 0, sizeof stack};
        coroutine.uc_link = &back;
        makecontext(&coroutine, lend, 0);
        swapcontext(&back, &coroutine);
    } else if (strcmp(how, "sites") == 0 || strcmp(how, "another") == 0) {
        lend();
        if (strcmp(how, "another") == 0)
            one_fill(&std::string().append("more than a string holds in itself")[0]);
    } else if (strcmp(how, "once") == 0 || strcmp(how, "number") == 0) {
        static thread_local pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, [] {});
        one_use(how, &once);
    } else {
#ifdef SETS_HANDLER
        std::set_new_handler(give_up);
#endif
        (void)give_up;
        try {
            one_fail(how);
        } catch (const std::exception &error) {
            puts(error.what());
        }
        return 0;
    }
    puts("reached");
}
#endif
