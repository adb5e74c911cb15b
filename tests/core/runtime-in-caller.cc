/* ./main FUNCTION: says whether libone's call of it crosses, and how often the rights change. */
#include <list>
#include <math.h>
#include <string>

#include "tests/support/harness.h"

extern "C" void one_use(char initial, bool is_stepped);

/* What lies between these is stepped through. The second is a nop that nothing else uses. */
#define BEGIN() __asm__ volatile("int3" ::: "memory")
#define END() __asm__ volatile(".byte 0x0f, 0x1f, 0x40, 0x5a" ::: "memory")
#define END_BYTES "\x0f\x1f\x40\x5a"

#if IN_ONE
static int compare(const void *left, const void *right)
{
    return *(const char *)left - *(const char *)right;
}

void one_use(char initial, bool is_stepped)
{
    static char text[] = "42";
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static std::list<int> items(1), others;
    char *argument = text;
    OPAQUE(argument);
    if (is_stepped)
        BEGIN();
    if (initial == 's')
        CHECK(strtol(argument, NULL, 10) > 0);
    if (initial == 'p')
        CHECK(pthread_mutex_lock(&mutex) == 0 && pthread_mutex_unlock(&mutex) == 0);
    if (initial == 'e')
        CHECK(exp(*argument) > pow(*argument, 1.5) + fmod(*argument, 7) + atoi(argument));
    if (initial == 'l') {
        others.splice(others.end(), items);
        items.splice(items.end(), others);
    }
    if (initial == 'q')
        qsort(argument, 2, 1, compare);
    if (initial == 'r')
        CHECK(rand() >= 0);
    if (initial == 'm') {
        void *volatile block = malloc(10);
        free(block);
    }
    if (initial == 'n') {
        int *volatile number = new int;
        delete number;
    }
    if (initial == 'a')
        CHECK(std::string(40, 'x').append(100, *argument).compare(argument) != 0);
    if (initial == 'c')
        CHECK(pthread_once(&once, [] {}) == 0);
    if (is_stepped)
        END();
}
#endif

#if IN_MAIN
#include "tests/support/stepper.h"

static char initial;

/* The first rounds bind the calls, leave their verdicts, and use up a heap's early blocks. */
static void use_twice(void)
{
    for (int round = 0; round < 50; round++)
        one_use(initial, false);
    one_add(1, 2);
    if (initial == 'o') {
        BEGIN();
        one_add(1, 2);
        END();
    }
    if (initial == 'f') {
        CHECK(fileno(stdin) == 0);
        BEGIN();
        CHECK(fileno(stdout) == 1);
        END();
    }
    one_use(initial, true);
}

int main(int count, char **words)
{
    CHECK(count == 2);
    initial = *words[1];
    long at, changes = 0;
    bool crosses = false;
    pid_t child = start_child(use_twice, &at);
    for (; memcmp((char *)at, END_BYTES, 4) != 0; at = step(child)) {
        Dl_info place = {};
        dladdr((void *)at, &place);
        /* Only a crossing returns through the runtime. */
        crosses |=
            *(uint8_t *)at == 0xc3 && place.dli_fname && strstr(place.dli_fname, "cloison-rtld");
        changes += memcmp((char *)at, "\x0f\x01\xef", 3) == 0;
    }
    CHECK(kill(child, SIGKILL) == 0);
    printf("%s %ld\n", crosses ? "crosses" : "stays", changes);
}
#endif
