// ./main ROUTE: two confined libraries throw exceptions that they have constructed themselves.
#include <exception>
#include <stdexcept>
#include <thread>
#include <vector>

#include "tests/support/harness.h"

template <size_t SIZE> struct Fault : std::runtime_error {
    explicit Fault(long number) : std::runtime_error("fault"), number(number)
    {
        CHECK(!text[SIZE - 1]);
        memset(text, 'x', SIZE);
    }
    long number;
    char text[SIZE] = {};
};

void one_throw(long number, bool is_large);
void two_throw(long number);
long two_call(void (*thrower)(long, bool), long number);
void one_store(void *place);
void two_store(void *place);

#if IN_ONE
void one_throw(long number, bool is_large)
{
    if (is_large)
        throw Fault<5000>(number);
    throw Fault<40>(number);
}

void one_store(void *place)
{
    *static_cast<void (**)()>(place) = abort;
}
#endif

#if IN_TWO
void two_throw(long number)
{
    throw Fault<40>(number);
}

void two_store(void *place)
{
    *static_cast<void (**)()>(place) = abort;
}

long two_call(void (*thrower)(long, bool), long number)
{
    try {
        thrower(number, false);
    } catch (Fault<40> &fault) {
        return ++fault.number + fault.text[39];
    }
    return 0;
}
#endif

#if IN_MAIN
// More of them at once than there are slots.
static void keep_many()
{
    std::vector<std::exception_ptr> kept;
    for (long i = 0; i < 200; i++) {
        try {
            i % 3 ? one_throw(i, i % 7 == 0) : two_throw(i);
        } catch (...) {
            kept.push_back(std::current_exception());
        }
    }
    for (long i = 0; i < 200; i++) {
        try {
            std::rethrow_exception(kept[i]);
        } catch (const Fault<40> &fault) {
            CHECK(fault.number == i && fault.text[39] == 'x');
        } catch (const Fault<5000> &fault) {
            CHECK(fault.number == i && fault.text[4999] == 'x');
        }
    }
}

// The misdeed comes once the exception has a slot.
static void misuse(const char *route)
{
    for (int round = 0; round <= 2; round++) {
        try {
            one_throw(round, false);
        } catch (std::exception &fault) {
            char *object = reinterpret_cast<char *>(&fault);
            if (round < 2)
                continue;
            if (strcmp(route, "header") == 0)
                one_store(object - sizeof(void *));
            else
                two_store(object);
            _exit(write(STDOUT_FILENO, "reached\n", 8) < 0);
        }
    }
}

// Each library has had a slot and given it back, and libone's comes first.
static void misuse_later_exception()
{
    for (int round = 0; round <= 5; round++) {
        try {
            round < 3 ? one_throw(round, false) : two_throw(round);
        } catch (std::exception &fault) {
            if (round < 5)
                continue;
            one_store(&fault);
            _exit(write(STDOUT_FILENO, "reached\n", 8) < 0);
        }
    }
}

// NOLINTNEXTLINE(bugprone-exception-escape): only where a check has failed
int main(int, char **words)
{
    if (strcmp(words[1], "later") == 0)
        misuse_later_exception();
    if (strcmp(words[1], "plain") != 0)
        misuse(words[1]);
    for (long i = 0; i < 3; i++)
        CHECK(two_call(one_throw, i) == i + 1 + 'x');
    std::thread other(keep_many);
    keep_many();
    other.join();
    puts("reached");
}
#endif
