// libone, or the plugin, throws and catches. With an argument, its exception is not caught within
// it.
#include "tests/support/harness.h"

extern "C" long one_parse(const char *text);
extern "C" void one_interrupt(void (*callback)());

#if IN_ONE || IN_PLUGIN
#include <iostream>
#include <mutex>
#include <stdexcept>
#include <vector>

static std::string greeting(100, 'x');
static long cleanups;

namespace
{
struct cleanup {
    ~cleanup()
    {
        cleanups += std::uncaught_exceptions();
    }
};
thread_local cleanup at_thread_end;
} // namespace

static long parse(const char *text)
{
    cleanup on_the_way;
    try {
        return std::vector<long>(10, 1).at(std::stoul(text));
    } catch (const std::out_of_range &error) {
        throw std::runtime_error(greeting + error.what());
    }
}

long one_parse(const char *text)
{
    static std::once_flag once;
    std::call_once(once, [] { cleanups = 1000; });
    (void)at_thread_end;
    try {
        return parse(text);
    } catch (const std::runtime_error &error) {
        return cleanups + (long)strlen(error.what());
    }
}

void one_interrupt(void (*callback)())
{
    if (callback)
        callback();
    else
        __builtin_trap();
    KEEP_FRAME();
}
#endif

#if IN_MAIN
extern "C" void trap()
{
    __builtin_trap();
}

static void on_trap(int)
{
    throw 1L;
}

static void throw_from_alternate_stack(bool is_in_callback)
{
    static char stack[64 * KIB];
    const stack_t alternate = {stack, 0, sizeof stack};
    struct sigaction action = {};
    action.sa_handler = on_trap;
    action.sa_flags = SA_ONSTACK;
    CHECK(sigaltstack(&alternate, nullptr) == 0 && sigaction(SIGILL, &action, nullptr) == 0);
    one_interrupt(is_in_callback ? trap : nullptr);
}

int main(int count, char **arguments)
{
    try {
        if (count > 2)
            throw_from_alternate_stack(strcmp(arguments[2], "callback") == 0);
        if (count > 1)
            return one_parse(arguments[1]) < 0;
        printf("%ld\n", one_parse("1"));
        printf("%ld\n", one_parse("10"));
        throw 1;
    } catch (int) {
        printf("%ld\n", one_parse("10"));
    } catch (...) {
        puts("reached");
    }
}
#endif
