#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *execute(void *form)
{
    char *arguments[] = {"main", NULL};
    while (access("/proc/self/fd/1", F_OK) == 0)
        sched_yield();
    if (strcmp(form, "fexecve") == 0)
        fexecve(open("main", O_RDONLY | O_CLOEXEC), arguments, environ);
    else
        execveat(open(".", O_PATH | O_CLOEXEC), "main", arguments, environ, 0);
    perror(form);
    exit(1);
}

int main(int count, char **arguments)
{
    pthread_t thread;
    if (count == 1)
        return puts("started") < 0;
    pthread_create(&thread, NULL, execute, arguments[1]);
    pthread_exit(NULL);
}
