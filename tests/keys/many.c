/*
 * ./main [VICTIM]: four threads call 64 private libraries, each of which checks its own memory and
 * calls the next, while twelve more wait inside the first twelve. With VICTIM, the first library is
 * then shown that one's block; or, if it is "each", every other's. With CROWD in the environment,
 * the twelve hold on to their keys.
 */
#include <fcntl.h>

#include "tests/support/harness.h"

#define LIBRARY_COUNT 64
#define THREAD_COUNT 4
#define IDLE_THREAD_COUNT 12
#define ROUNDS 3

struct library {
    long (*visit)(int thread, int depth, long (*next)(int, int, int));
    long *(*block)(void);
    long (*peek)(const long *);
    void *(*idle)(void *);
};

#ifdef NUMBER
static long visits[THREAD_COUNT];
static long *blocks[THREAD_COUNT];

static long visit(int thread, int depth, long (*next)(int, int, int))
{
    volatile long local = NUMBER;
    if (!blocks[thread])
        blocks[thread] = calloc(2, sizeof(long));
    CHECK(blocks[thread][0]++ == visits[thread]++);
    long below = depth ? next(thread, depth - 1, NUMBER + 1) : 0;
    /* The kernel must find the key in place too. */
    int fd = open("/dev/zero", O_RDONLY);
    CHECK(read(fd, &blocks[thread][1], sizeof(long)) == sizeof(long) && close(fd) == 0);
    return below + local;
}

static long *block(void)
{
    return blocks[0];
}

static long peek(const long *word)
{
    return *word;
}

static void *idle(void *unused)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int ends[2];
    if (getenv("CROWD"))
        CHECK(pipe(ends) == 0 && read(ends[0], &visits[0], 1) == 1);
    pthread_mutex_lock(&lock);
    pthread_mutex_lock(&lock);
    return unused;
}

const struct library library = {visit, block, peek, idle};
#else

static struct library libraries[LIBRARY_COUNT];

static long next(int thread, int depth, int number)
{
    return libraries[number % LIBRARY_COUNT].visit(thread, depth, next);
}

static void *work(void *argument)
{
    int thread = (int)(intptr_t)argument;
    for (int step = 0; step < ROUNDS * LIBRARY_COUNT; step++) {
        int first = (step * (2 * thread + 1)) % LIBRARY_COUNT;
        CHECK(next(thread, 1, first) == first + (first + 1) % LIBRARY_COUNT);
    }
    return NULL;
}

/* The first library then has a key that it has just taken from one of the others. */
static int count_readable_blocks(void)
{
    long *blocks[LIBRARY_COUNT];
    for (int i = LIBRARY_COUNT - 1; i >= 0; i--)
        blocks[i] = libraries[i].block();
    int count = 0, status;
    for (int i = 1; i < LIBRARY_COUNT; i++) {
        if (fork() == 0)
            _exit(libraries[0].peek(blocks[i]) <= 0);
        CHECK(wait(&status) > 0);
        count += status == 0;
    }
    return count;
}

int main(int count, char **words)
{
    for (int i = 0; i < LIBRARY_COUNT; i++) {
        char name[32];
        snprintf(name, sizeof name, "./libvault%d.so", i);
        libraries[i] = *(const struct library *)dlsym(dlopen(name, RTLD_NOW), "library");
    }
    pthread_t threads[THREAD_COUNT];
    for (int i = 0; i < IDLE_THREAD_COUNT; i++)
        CHECK(pthread_create(threads, NULL, libraries[i].idle, NULL) == 0);
    for (intptr_t i = 0; i < THREAD_COUNT; i++)
        CHECK(pthread_create(&threads[i], NULL, work, (void *)i) == 0);
    for (int i = 0; i < THREAD_COUNT; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    if (count > 1 && strcmp(words[1], "each") == 0)
        return printf("%d\n", count_readable_blocks()) < 0;
    if (count > 1)
        CHECK(libraries[0].peek(libraries[strtol(words[1], NULL, 10)].block()) > 0);
    puts("reached");
}
#endif
