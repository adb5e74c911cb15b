#include "tests/support/harness.h"

#include <fcntl.h>
#include <sys/syscall.h>

#if IN_MAIN
enum form {
    EXECV,
    EXECVP,
    EXECVE,
    EMPTY,
    FEXECVE,
    EXECVEAT,
    SYSTEM_CALL,
    OWN_FILE,
    FORMS
};

static long become(long form)
{
    char *arguments[] = {"another name", under_cloison() ? "yes" : "no", "", NULL};
    char *environment[] = {"ONLY=this", "ODD", "LD_PRELOAD=", NULL};
    if (form == EXECV || form == EXECVP)
        CHECK(clearenv() == 0 && setenv("PATH", "/absent:.", 1) == 0);
    switch (form) {
    case EXECV:
        return execv("./main", arguments);
    case EXECVP:
        return execvp("main", arguments);
    case EXECVE:
        return execve("./main", arguments, environment);
    case EMPTY:
        return execve("./main", arguments, NULL);
    case FEXECVE:
        return fexecve(open("main", O_RDONLY | O_CLOEXEC), arguments, environment);
    case EXECVEAT:
        return execveat(open(".", O_PATH), "main", arguments, environment, 0);
    case SYSTEM_CALL:
        return syscall(SYS_execve, "./main", arguments, environment);
    default:
        return execve("/proc/self/exe", arguments, environment);
    }
}

static int describe(int argc, char **argv)
{
    CHECK(stacks_are_separate() == (strcmp(argv[1], "yes") == 0));
    CHECK(is_blocked(SIGUSR1) && !is_blocked(SIGUSR2) && signal(SIGHUP, SIG_DFL) == SIG_IGN);
    printf("%s, with %d arguments:", argv[0], argc);
    for (char **entry = environ; *entry; entry++)
        printf(" %s", *entry);
    puts("");
    return 42;
}

static long fail_to_become(UNUSED long unused)
{
    char *arguments[] = {"name", NULL};
    CHECK(execv("./absent", arguments) == -1 && errno == ENOENT);
    CHECK(execv("/", arguments) == -1 && errno == EACCES);
    int text = open("text", O_WRONLY | O_CREAT, 0755);
    CHECK(write(text, "text\n", 5) == 5 && close(text) == 0);
    CHECK(execv("./text", arguments) == -1 && errno == ENOEXEC);
    CHECK(syscall(SYS_execve, 8, arguments, environ) == -1 && errno == EFAULT);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return describe(argc, argv);
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR1);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    signal(SIGHUP, SIG_IGN);
    through_both(fail_to_become, 0);
    for (long form = 0; form < FORMS; form++) {
        pid_t child = fork();
        if (child == 0)
            _exit((int)through_both(become, form));
        CHECK(wait_for(child) == 42);
    }
}
#endif
