#include "tests/support/harness.h"

void one_use(const char *name, jmp_buf target);

#if IN_ONE
static void *do_nothing(void *argument)
{
    return argument;
}

#define USE(function, ...) (void)(strcmp(name, #function) == 0 && function(__VA_ARGS__))

void one_use(const char *name, jmp_buf target)
{
    static ucontext_t context, saved;
    pthread_t thread;
    char *arguments[] = {"true", NULL};
    if (strcmp(name, "longjmp") == 0)
        longjmp(target, 1);
    USE(memcpy, &thread, name, 4);
    USE(swapcontext, &saved, &context);
    USE(pthread_create, &thread, NULL, do_nothing, NULL);
    USE(dlopen, "libm.so.6", RTLD_LAZY);
    USE(dlsym, RTLD_DEFAULT, "puts");
    USE(sigaction, SIGUSR1, NULL, NULL);
    USE(execve, "/bin/true", arguments, arguments + 1);
    USE(system, "true");
    if (strcmp(name, "fork") == 0 && fork() == 0)
        _exit(0);
}
#endif

#if IN_MAIN
int main(UNUSED int argc, char **argv)
{
    jmp_buf target;
    if (setjmp(target) == 0)
        one_use(argv[1], target);
    puts("reached");
}
#endif
