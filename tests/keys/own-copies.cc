// ./main ROUTE: libone and the program use the same templates, and each has its own copy of them.
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "tests/support/harness.h"

extern "C" void one_fill(char *place, const char *route);
extern "C" long one_keep();

template <typename T> NOINLINE void fill(T *place)
{
    *static_cast<volatile T *>(place) = 'x';
}

static long use_containers(std::vector<std::string> &names)
{
    names.emplace_back(100, 'n');
    return static_cast<long>(std::make_shared<std::string>(names.back())->size());
}

struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
    std::string detail = std::string(100, 'd');
};

extern "C" void one_catch(void (*thrower)());

#if IN_ONE
void one_catch(void (*thrower)())
{
    for (int round = 0; round < 2; round++) {
        try {
            round ? thrower() : throw Failure("failure");
        } catch (const Failure &failure) {
            CHECK(strcmp(failure.what(), "failure") == 0);
        }
    }
}

static std::vector<std::string> names;
static std::string lasting(100, 's');

void one_fill(char *place, const char *route)
{
    void (*volatile pointer)(char *) = fill<char>;
    if (strcmp(route, "pointer") == 0)
        pointer(place);
    else if (strcmp(route, "thread") == 0)
        std::thread(fill<char>, +place).join();
    else if (strcmp(route, "exit") == 0)
        exit(puts("reached") < 0);
    else
        fill(place);
    KEEP_FRAME();
}

// Its destructors are the C runtime's functions, or templates.
long one_keep()
{
    thread_local std::string own(100, 't');
    pthread_key_t key;
    CHECK(pthread_key_create(&key, free) == 0 && pthread_setspecific(key, malloc(1)) == 0);
    return use_containers(names) + static_cast<long>(own.size() + lasting.size());
}
#endif

#if IN_MAIN
int main(int count, char **words)
{
    static std::vector<std::string> own_names;
    static std::string own_text(100, 'm');
    static char secret, other;
    CHECK(count == 2 && use_containers(own_names) == 100);
    std::thread(fill<char>, &other).join();
    one_catch([] { throw Failure("failure"); });
    if (strcmp(words[1], "keep") == 0)
        std::thread([] { CHECK(one_keep() == 300); }).join();
    else
        one_fill(&secret, words[1]);
    puts(secret || strcmp(words[1], "keep") == 0 ? "reached" : "unchanged");
}
#endif
