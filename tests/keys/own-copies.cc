// ./main ROUTE: libone and the program use the same templates, and each has its own copy of them.
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "tests/support/harness.h"

extern "C" void one_fill(char *place, bool by_pointer);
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

#if IN_ONE
static std::vector<std::string> names;
static std::string lasting(100, 's');

void one_fill(char *place, bool by_pointer)
{
    void (*volatile pointer)(char *) = fill<char>;
    if (by_pointer)
        pointer(place);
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
    static char secret, other;
    CHECK(count == 2 && use_containers(own_names) == 100);
    fill(&other);
    if (strcmp(words[1], "keep") == 0)
        std::thread([] { CHECK(one_keep() == 300); }).join();
    else
        one_fill(&secret, strcmp(words[1], "pointer") == 0);
    puts(secret || strcmp(words[1], "keep") == 0 ? "reached" : "unchanged");
}
#endif
