/* Each library has a thread that waits in it for input, until all of them do. */
#include "tests/support/harness.h"

#define LIBRARY_COUNT 16

typedef void waiting_function(int ready, int input);
waiting_function wait_for_input;

#if IN_PLUGIN
void wait_for_input(int ready, int input)
{
    char byte = 0;
    CHECK(write(ready, &byte, 1) == 1 && read(input, &byte, 1) == 1);
}
#endif

#if IN_MAIN
static int ready[2], input[2];

static void *enter(void *function)
{
    ((waiting_function *)function)(ready[1], input[0]);
    return NULL;
}

int main(void)
{
    pthread_t threads[LIBRARY_COUNT];
    char name[32];
    CHECK(pipe(ready) == 0 && pipe(input) == 0);
    for (int i = 0; i < LIBRARY_COUNT; i++) {
        snprintf(name, sizeof name, "./libwaiting%d.so", i);
        void *function = dlsym(dlopen(name, RTLD_NOW), "wait_for_input");
        CHECK(pthread_create(&threads[i], NULL, enter, function) == 0 &&
              read(ready[0], name, 1) == 1);
    }
    CHECK(write(input[1], name, LIBRARY_COUNT) == LIBRARY_COUNT);
    for (int i = 0; i < LIBRARY_COUNT; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    puts("reached");
}
#endif
