#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SPINS 3000000

static int shared = 1;

static int talk(void)
{
    int ends[2], status;
    char *block = strdup("parent"), text[32] = "";
    if (pipe(ends) != 0)
        return 1;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        shared = 2;
        memcpy(block, "child", sizeof "child");
        exit(write(ends[1], block, strlen(block)) > 0 ? 7 : 8);
    }
    close(ends[1]);
    long first = read(ends[0], text, sizeof text - 1), second = read(ends[0], text, 1);
    int is_child = waitpid(child, &status, 0) == child;
    printf("%ld %ld %s %s %d %d %d\n", first, second, text, block, shared, is_child,
           WEXITSTATUS(status));
    free(block);
    return 0;
}

/* The parent's timer would end the child before it has finished. */
static int outlast_timer(void)
{
    int status;
    fflush(stdout);
    ualarm(100000, 0);
    if (fork() == 0) {
        for (volatile int i = 0; i < SPINS; i++)
            continue;
        _exit(0);
    }
    ualarm(0, 0);
    wait(&status);
    printf("%d %d\n", status, wait(NULL));
    return 0;
}

int main(void)
{
    return talk() || outlast_timer();
}
