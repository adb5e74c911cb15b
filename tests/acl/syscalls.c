#include "tests/support/harness.h"

#include <sys/stat.h>
#include <sys/syscall.h>

// Each route makes the folder "reached", or tries to.
long one_make_folder(const char *route);
int one_tail_call(const char *path, mode_t mode);
long one_tail_call_by_number(long number, const char *path, mode_t mode);

#if IN_ONE
int one_tail_call(const char *path, mode_t mode)
{
    return mkdir(path, mode);
}

long one_tail_call_by_number(long number, const char *path, mode_t mode)
{
    return syscall(number, path, mode);
}

static long directly(void)
{
    long result = SYS_mkdir;
    __asm__ volatile("syscall" : "+a"(result) : "D"("reached"), "S"(0700) : "rcx", "r11", "memory");
    return result;
}

static long by_wrapper(UNUSED long unused)
{
    return mkdir("reached", 0700) + two_add(0, 0);
}

static void in_handler(UNUSED int number)
{
    by_wrapper(0);
}

static void *in_thread(void *unused)
{
    return (void *)by_wrapper((long)unused);
}

long one_make_folder(const char *route)
{
    pthread_t thread;
    sigset_t all;
    sigfillset(&all);
    if (strcmp(route, "direct") == 0)
        return directly();
    if (strcmp(route, "by-number") == 0)
        return syscall(SYS_mkdir, "reached", 0700) + two_add(0, 0);
    if (strcmp(route, "thread") == 0)
        return pthread_create(&thread, NULL, in_thread, NULL) + pthread_join(thread, NULL);
    if (strcmp(route, "libc-thread") == 0)
        return pthread_create(&thread, NULL, (void *)mkdtemp, strdup("reachedXXXXXX")) +
               pthread_join(thread, NULL);
    if (strcmp(route, "handler") == 0)
        return sigaction(SIGUSR1, &(struct sigaction){.sa_handler = in_handler, .sa_mask = all},
                         NULL);
    /* A signal that is only put back as pending returns through libc with its action's mask. */
    if (strcmp(route, "blocked") == 0)
        sigaction(SIGILL, &(struct sigaction){.sa_handler = in_handler, .sa_mask = all}, NULL);
    if (strcmp(route, "blocked") == 0)
        CHECK(sigprocmask(SIG_BLOCK, &all, NULL) == 0 && raise(SIGILL) == 0);
    if (strcmp(route, "fork") == 0 && fork() != 0) {
        int status;
        wait(&status);
        _exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : 0);
    }
    return by_wrapper(0);
}
#endif

#if IN_MAIN
static long make_own_folder(UNUSED long unused)
{
    return mkdir("own", 0700) + rmdir("own");
}

int main(UNUSED int argc, char **argv)
{
    // The program is not limited, before or during a call of the library.
    CHECK(make_own_folder(0) == 0 && one_call(make_own_folder, 0) == 0 && make_own_folder(0) == 0);
    signal(SIGUSR1, SIG_IGN);
    // The last tail call takes the path that remembers these.
    for (int i = 0; i < 2 && strcmp(argv[1], "tail-again") == 0; i++)
        CHECK(one_tail_call_by_number(SYS_getpid, NULL, 0) == getpid());
    if (strcmp(argv[1], "tail") == 0)
        one_tail_call("reached", 0700);
    else if (strcmp(argv[1], "tail-again") == 0)
        one_tail_call_by_number(SYS_mkdir, "reached", 0700);
    else
        one_make_folder(argv[1]);
    raise(SIGUSR1);
}
#endif
