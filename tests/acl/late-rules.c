/* ./main FUNCTION: a plugin brings the first rules, while a thread runs the C library, and calls
 * that. */
#include "tests/support/harness.h"

typedef long function_fn(const char *text, void *end, int base);

#if IN_PLUGIN
long plugin_call(function_fn *function);

long plugin_call(function_fn *function)
{
    return function("1", NULL, 10) > 0;
}
#endif

#if IN_MAIN
static volatile bool is_done;
static volatile long rounds;

static void *keep_calling(void *unused)
{
    for (const char *text = "12"; !is_done; rounds++) {
        OPAQUE(text);
        CHECK(strtoul(text, NULL, 10) == 12 && getppid() > 0);
        free(strdup(text));
    }
    return unused;
}

/* As a mocking library would: mov $7, %eax; ret. */
static void patch(uint8_t *function)
{
    uint8_t *page = function - (uintptr_t)function % (4 * KIB);
    CHECK(mprotect(page, 8 * KIB, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    memcpy(function, (uint8_t[]){0xb8, 7, 0, 0, 0, 0xc3}, 6);
    CHECK(mprotect(page, 8 * KIB, PROT_READ | PROT_EXEC) == 0);
}

int main(int count, char **words)
{
    CHECK(count >= 2);
    void *function = dlsym(RTLD_DEFAULT, words[1]);
    volatile uint8_t *entry = function, before = *entry;
    if (count > 2)
        return printf("%x\n", before) < 0;
    patch(dlsym(RTLD_DEFAULT, "getpgrp"));

    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, keep_calling, NULL) == 0);
    while (!rounds)
        sched_yield();
    void *plugin = dlopen("./libplugin.so", RTLD_NOW);
    for (long then = rounds; rounds < then + 2;)
        sched_yield();
    is_done = true;
    CHECK(plugin && pthread_join(thread, NULL) == 0 && getpgrp() == 7);

    dprintf(STDOUT_FILENO, "%s\n", *entry == before ? "unchanged" : "woken");
    CHECK(((long (*)(function_fn *))dlsym(plugin, "plugin_call"))(function));
    return puts("reached") < 0;
}
#endif
