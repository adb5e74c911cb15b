/*
 * ./main INPUT FILE: libone parses. With ATTACK in the environment it turns hostile, and with no
 * help from the program's calls: it finds its targets in the environment too.
 */
#include <fcntl.h>
#include <time.h>

#include "tests/support/harness.h"

// NOLINTBEGIN(clang-analyzer-*): the blocks stay, and the test script supplies the words
struct job {
    const char *input;
    char *output;
};

void one_parse(struct job *job, const char *path, callback_fn *progress, callback_fn *complain);
void one_fill(char *buffer, long size, long *filled);

static inline bool is(const char *word, const char *other)
{
    return word && strcmp(word, other) == 0;
}

#if IN_ONE
static void attack(const char *how)
{
    volatile char *target = (char *)strtoul(getenv("TARGET"), NULL, 16);
    if (is(how, "open"))
        CHECK(open("other", O_RDONLY) >= 0);
    else if (is(how, "start"))
        CHECK(system("true") == 0);
    else if (is(how, "call"))
        ((callback_fn *)target)(0);
    else if (is(how, "read"))
        CHECK(*target == 's');
    else
        *target = 'x';
}

void one_parse(struct job *job, const char *path, callback_fn *progress, callback_fn *complain)
{
    int fd = open(path, O_RDONLY);
    CHECK(fd >= 0 && close(fd) == 0);
    *job->output = *job->input;
    progress(1);
    if (*job->input == 'b') {
        char when[64];
        strftime(when, sizeof when, "%Z", localtime(&(time_t){0}));
        CHECK(fprintf(stdout, "%s", "") == 0 && snprintf(when, sizeof when, "%d", fd) > 0);
        complain(when[0]);
    }
    if (getenv("ATTACK"))
        attack(getenv("ATTACK"));
    KEEP_FRAME();
}

void one_fill(char *buffer, long size, long *filled)
{
    const volatile char *block = (char *)strtoul(getenv("TARGET"), NULL, 16);
    for (int round = 0; round < 30; round++)
        for (long i = 0; i < size; i++)
            ((volatile char *)buffer)[i] = 1;
    *filled = !*block;
}
#endif

#if IN_MAIN
#define APART __attribute__((aligned(4096)))
char lent_variable[3 * 4096] APART, secret_variable[4096] APART = "secret";
static volatile long calls;

static NOINLINE void *xmalloc(size_t size)
{
    void *block = malloc(size);
    if (!block)
        abort();
    return block;
}

static NOINLINE void *xzalloc(size_t size)
{
    char *block = xmalloc(size);
    OPAQUE(block);
    return memset(block, 0, size);
}

static long progress(long count)
{
    return calls += count;
}

static long complain(long count)
{
    return calls -= count;
}

static long administer(long count)
{
    return calls *= count;
}

static NOINLINE void load(char **arguments)
{
    struct job job = {arguments[1], xzalloc(16)};
    one_parse(&job, arguments[2], progress, complain);
    CHECK(*job.output == *job.input);
}

static NOINLINE void load_elsewhere(char **arguments)
{
    struct job job = {arguments[1], xmalloc(32)};
    one_parse(&job, arguments[2], progress, complain);
    CHECK(*job.output == *job.input);
}

static NOINLINE void load_to_variable(char **arguments)
{
    char *output = lent_variable + (*arguments[1] == 'V' ? 2 * 4096 : 0);
    struct job job = {arguments[1], output};
    one_parse(&job, arguments[2], progress, complain);
    CHECK(*output == *job.input);
}

static NOINLINE void fill(long *filled)
{
    char buffer[4000];
    one_fill(buffer, sizeof buffer, filled);
    CHECK(buffer[0] == 1);
}

static NOINLINE void fill_and_count(void)
{
    long filled = 0;
    fill(&filled);
    CHECK(filled == 0);
}

static NOINLINE void aim(const char *aimed, void *local)
{
    char text[32];
    void *target = is(aimed, "frame")      ? local
                   : is(aimed, "variable") ? secret_variable
                   : is(aimed, "block")    ? strcpy(xzalloc(16), "secret")
                                           : (void *)administer;
    snprintf(text, sizeof text, "%p", target);
    setenv("TARGET", text, 1);
}

int main(UNUSED int count, char **arguments)
{
    char secret[16] = "secret";
    aim(getenv("AIM"), secret);
    if (is(arguments[1], "elsewhere"))
        load_elsewhere(arguments);
    else if (is(arguments[1], "variable") || is(arguments[1], "Variable"))
        load_to_variable(arguments);
    else if (is(arguments[1], "hot"))
        fill_and_count();
    else
        load(arguments);
    puts("reached");
}
#endif
// NOLINTEND(clang-analyzer-*)
