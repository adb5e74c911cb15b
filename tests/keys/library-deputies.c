/* ./main ROUTE: libone, which is confined, has libtwo write to the program's secret or its own. */
#include <fcntl.h>

#include "tests/support/harness.h"

void one_ask(const char *route, char *secret);
void two_fill(char *place);
void two_pass_on(char *place);
void two_pass_on_or_own(char *place);
int two_count(void);
int two_open(void);
void (*two_callback(void))(char *);
void plugin_fill(char *place);
int __cxa_atexit(void (*destructor)(char *), char *argument, void *object);

#if IN_TWO
static int count;

void two_fill(char *place)
{
    *(volatile char *)place = 'x';
}

void two_pass_on(char *place)
{
    plugin_fill(place);
    __asm__ volatile("");
}

void two_pass_on_or_own(char *place)
{
    char own;
    plugin_fill(place ? place : &own);
}

int two_count(void)
{
    return ++count;
}

int two_open(void)
{
    return open("/dev/null", O_RDONLY) + 1;
}

static void count_privately(char *unused)
{
    (void)unused;
    count++;
}

void (*two_callback(void))(char *)
{
    return count_privately;
}
#endif

#if IN_ONE
// The frame of a function that only borrows libone's rights is not lent along with this one.
__attribute__((noipa)) static void lend_frame(bool gives_own)
{
    char own;
    two_pass_on_or_own(gives_own ? &own : NULL);
    KEEP_FRAME();
}

void one_ask(const char *route, char *secret)
{
    static char lasting;
    char own = 0;
    pthread_t thread;
    // Twice, so that the second call takes the path that remembers the first.
    for (int i = 0; i < 2; i++) {
        char *place = i && strcmp(route, "own") != 0 ? secret : &own;
        if (strcmp(route, "further") == 0)
            two_pass_on(place);
        else if (strcmp(route, "state") == 0)
            two_count();
        else if (strncmp(route, "lent", 4) == 0)
            lend_frame(!i || strcmp(route, "lent-own") == 0);
        else if (strcmp(route, "open") == 0)
            two_open();
        else if (strcmp(route, "callback") == 0)
            two_callback()(place);
        else if (strcmp(route, "thread") == 0)
            CHECK(pthread_create(&thread, NULL, (void *)two_fill, place) == 0 &&
                  pthread_join(thread, NULL) == 0);
        else if (strcmp(route, "handler") == 0)
            signal(SIGUSR1, (void *)two_count);
        else if (strcmp(route, "destructor") == 0)
            __cxa_atexit(two_fill, i ? &lasting : secret, NULL);
        else
            two_fill(place);
    }
}
#endif

#if IN_MAIN
static char secret;

int main(int count, char **words)
{
    CHECK(count == 2);
    // What the program's own calls leave remembered must not help libone.
    two_fill(&secret);
    if (strncmp(words[1], "lent", 4) != 0)
        two_pass_on(&secret);
    one_ask(words[1], &secret);
    two_fill(&secret);
    puts("reached");
}
#endif
