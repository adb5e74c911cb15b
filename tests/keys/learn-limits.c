/* ./main CASE: what makes learning hard. */
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "tests/support/harness.h"

long one_generate(void);
void one_use_temporary(void);
long two_generate(void);
void two_store(long *place);
void one_leave(void **buffer);

#if IN_ONE
long one_generate(void)
{
    const unsigned char code[] = {0xb8, 7, 0, 0, 0, 0xc3}; // mov $7, %eax; ret
    void *page = mmap(NULL, sizeof code, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(page != MAP_FAILED);
    return ((long (*)(void))memcpy(page, code, sizeof code))();
}

void one_leave(void **buffer)
{
    __builtin_longjmp(buffer, 1);
}

void one_use_temporary(void)
{
    char name[] = "scratch.XXXXXX";
    CHECK(mkstemp(name) >= 0 && unlink(name) == 0);
}
#endif

#if IN_TWO
long two_generate(void)
{
    return one_generate() + 1;
}

void two_store(long *place)
{
    *place = getppid();
}
#endif

#if IN_MAIN
static void enter_sandbox(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_write, 3, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}) == 0);
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
          prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT(steps), steps}) ==
              0);
}

static long variable;

static NOINLINE void store_everywhere(long *block)
{
    long local;
    two_store(&local);
    two_store(&variable);
    two_store(block);
    CHECK(local == variable && local == *block);
}

int main(UNUSED int count, char **arguments)
{
    long *block = malloc(sizeof *block);
    if (strcmp(arguments[1], "generate") == 0)
        CHECK(two_generate() == 8);
    if (strcmp(arguments[1], "temporary") == 0)
        one_use_temporary();
    static void *buffer[5];
    if (strcmp(arguments[1], "jump") == 0 && !__builtin_setjmp(buffer))
        one_leave(buffer);
    if (strcmp(arguments[1], "sandbox") == 0)
        enter_sandbox();
    store_everywhere(block);
    store_everywhere(block);
    _exit(write(STDOUT_FILENO, "reached\n", strlen("reached\n")) < 0);
}
#endif
