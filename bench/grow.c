/* usage: grow COUNT WHAT [FOLDER]. Does one thing COUNT times over, for bench/scale. */
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

#include "bench/driver.h"

#define THREAD_STACK_BYTES (256 * 1024)
#define FRAME_BYTES 64
/* Enough for about twenty sweeps of a small heap. */
#define CHURN_BLOCKS 20000
#define CHURN_BYTES 1000

long call_back(long (*callback)(long), long argument);

static pthread_barrier_t barrier;

static void require(int is_done, const char *what)
{
    if (!is_done) {
        fprintf(stderr, "grow: cannot %s\n", what);
        exit(1);
    }
}

/* Each step is two crossings. */
static long descend(long crossings)
{
    return crossings > 0 ? call_back(descend, crossings - 2) + 1 : 0;
}

static void *descend_on_thread(void *crossings)
{
    require(descend((long)crossings) >= (long)crossings, "come back");
    return NULL;
}

static void *cross_and_wait(void *unused)
{
    descend(2);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

static pthread_t start(void *(*body)(void *), long argument, size_t stack_size)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    require(pthread_create(&thread, &attributes, body, (void *)argument) == 0, "start a thread");
    return thread;
}

/* All are alive at once, while the first allocates and frees. */
static void run_threads(long count, long blocks)
{
    pthread_t *threads = calloc(count, sizeof *threads);
    pthread_barrier_init(&barrier, NULL, count + 1);
    for (long i = 0; i < count; i++)
        threads[i] = start(cross_and_wait, 0, THREAD_STACK_BYTES);
    pthread_barrier_wait(&barrier);
    for (long i = 0; i < blocks; i++) {
        void *volatile block = malloc(CHURN_BYTES);
        free(block);
    }
    pthread_barrier_wait(&barrier);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}

/* Those that the program is linked with are only found, and not loaded again. */
static void call_libraries(long count, const char *folder)
{
    for (long i = 0; i < count; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/lib%ld.so", folder, i);
        void *library = dlopen(path, RTLD_NOW);
        void (*empty)(void) = library ? (void (*)(void))dlsym(library, "empty") : NULL;
        require(empty != NULL, "load a library");
        empty();
    }
}

int main(int argument_count, char **arguments)
{
    long count = count_argument(argument_count, arguments);
    require(argument_count > 2, "tell what to do");
    if (strcmp(arguments[2], "libraries") == 0)
        call_libraries(count, arguments[3]);
    else if (strcmp(arguments[2], "depth") == 0)
        pthread_join(start(descend_on_thread, count, THREAD_STACK_BYTES + count * FRAME_BYTES),
                     NULL);
    else
        run_threads(count, strcmp(arguments[2], "sweeps") == 0 ? CHURN_BLOCKS : 0);
}
