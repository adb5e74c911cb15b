// Leaves a copy of the secret in each kind of memory, and prints where. libone is shown one of
// them, and then reads the one that PEEK names.
#include "tests/cheritree/reach.h"

extern char one_variable[64], two_variable[64];
void one_visit(void *shown);
void one_peek(const char *copy);
void two_keep(void (*put)(const char *, char *));

#if IN_TWO
char two_variable[64];

void two_keep(void (*put)(const char *, char *))
{
    put("other", malloc(70));
    KEEP_FRAME();
}
#endif

#if IN_ONE
char one_variable[64];

void one_peek(const char *copy)
{
    (void)*(const volatile char *)copy;
}

void one_visit(void *shown)
{
    OPAQUE(shown);
    if (getenv("ABORT"))
        abort();
}
#endif

#if IN_MAIN
#define MIB (1024 * KIB)

char variable[64];
__thread char per_thread[64];
static char *to_peek;

/* Byte by byte, so that no constant and no register holds the secret. */
__attribute__((noipa)) static void put(const char *name, char *copy)
{
    const char *shifted = "bcdef.tfdsfu.23456789:";
    for (volatile char *at = copy; *shifted;)
        *at++ = (char)(*shifted++ - 1);
    printf("%p %s\n", (void *)copy, name);
    fflush(stdout);
    if (getenv("PEEK") && strcmp(getenv("PEEK"), name) == 0)
        to_peek = copy;
}

__attribute__((noipa)) static void leave_on_stack(void)
{
    char deep[64 * KIB];
    put("dead", deep);
}

__attribute__((noipa)) static char *make_token(void)
{
    char *token = malloc(50);
    KEEP_FRAME();
    return token;
}

static char *map(size_t size)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                0);
}

int main(int count, char **words)
{
    char local[64], **shown = malloc(sizeof *shown);
    put("shown", *shown = make_token());
    char *large = malloc(MIB);
    put("large", large + 5000);
    put("variable", variable + 3);
    put("tls", per_thread);
    put("frame", local);
    put("borrowed", one_variable);
    put("foreign", two_variable);
    two_keep(put);

    /* Across a step of the search, in a mapping that is otherwise almost untouched. */
    char *sparse = map(1024 * MIB);
    memset(sparse + 100 * MIB, 1, 2 * MIB);
    put("sparse", sparse + 101 * MIB - 5);
    char *split = map(12 * KIB);
    put("split", split + 4 * KIB - 5);
    put("closed", split + 8 * KIB);
    mprotect(split + 4 * KIB, 4 * KIB, PROT_READ);
    mprotect(split + 8 * KIB, 4 * KIB, PROT_NONE);

    char *volatile freed = malloc(200);
    if (count > 1 && strcmp(words[1], "freed") == 0) {
        free(freed);
        put("freed", freed + 100);
    } else if (count > 1 && strcmp(words[1], "stale") == 0) {
        put("stale", freed + 100);
        free(freed);
    }
    leave_on_stack();
    CALL_CLEANLY(one_visit, shown);
    if (to_peek)
        one_peek(to_peek);
    _exit(0);
}
#endif
