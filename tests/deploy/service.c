// ./main STEP...: takes the steps that a service does, in order. libone makes the forbidden calls.
#include "tests/support/harness.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "formats/mailbox.h"

#define NOBODY 65534

// Each returns 0, or an errno.
int one_syscall(long number, long first);
int one_open(const char *path);
int one_write(char *address);
int one_grow(void);
int one_map_code(void);

#if IN_ONE
int one_syscall(long number, long first)
{
    return syscall(number, first, 0L, 0L, 0L) == -1 ? errno : 0;
}

int one_open(const char *path)
{
    int fd = open(path, O_RDONLY);
    return fd < 0 ? errno : close(fd);
}

int one_write(char *address)
{
    *(volatile char *)address = *address;
    return 0;
}

int one_grow(void)
{
    return (intptr_t)sbrk(4 * KIB) == -1 ? errno : 0;
}

int one_map_code(void)
{
    return mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED ? errno : 0;
}
#endif

#if IN_MAIN
static struct mailbox *find_mailbox(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[512]; fgets(line, sizeof line, maps);)
        if (strstr(line, "/SYSV"))
            return (struct mailbox *)strtoul(line, NULL, 16);
    abort();
}

static void show(int error)
{
    puts(error ? strerrorname_np(error) : "done");
    fflush(stdout);
}

// The children take the remaining steps, all at once.
static void fork_workers(long count)
{
    for (; count > 0; count--)
        if (fork() == 0)
            return;
    while (wait(NULL) > 0)
        continue;
    exit(0);
}

static void await_file(const char *path)
{
    alarm(120); // A test that has failed leaves no daemon behind.
    while (access(path, F_OK) != 0)
        usleep(10000);
}

static void open_many(long count)
{
    static char path[32];
    for (long i = 0; i < count; i++) {
        sprintf(path, "file-%ld", i);
        CHECK(mknod(path, 0600, 0) == 0);
        one_open(path);
    }
}

static void free_twice(void)
{
    char *block = malloc(1), *again = block;
    OPAQUE(again);
    free(block);
    free(again);
}

int main(UNUSED int count, char **words)
{
    static char variable;
    for (const char *step; (step = *++words);) {
#define ON(name) if (strcmp(step, name) == 0)
        ON("getppid") show(one_syscall(SYS_getppid, 0));
        ON("getsid") show(one_syscall(SYS_getsid, 0));
        ON("exit") show(one_syscall(SYS_exit_group, 0));
        ON("free-key") show(one_syscall(SYS_pkey_free, -1));
        ON("map-code") show(one_map_code());
        ON("grow-library") show(one_grow());
        ON("grow-program") show(*(volatile char *)sbrk(4 * KIB));
        ON("open-variable") show(one_open(&variable));
        ON("open") show(one_open(*++words));
        ON("open-many") open_many(atol(*++words));
        ON("write-variable") show(one_write(&variable));
        ON("write-mailbox") show(one_write((char *)find_mailbox()));
        ON("attach-mailbox") show(one_syscall(SYS_shmat, find_mailbox()->id));
        ON("signal-collector") show(one_syscall(SYS_kill, find_mailbox()->collector));
        ON("show-collector") printf("%d\n", find_mailbox()->collector);
        ON("load") CHECK(dlopen(*++words, RTLD_NOW));
        ON("free-twice") free_twice();
        ON("close") CHECK(close_range(0, ~0U, 0) == 0);
        ON("drop") CHECK(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
        ON("chroot") CHECK(chroot(*++words) == 0);
        ON("strict") CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
        ON("daemon") CHECK(daemon(1, 0) == 0);
        ON("workers") fork_workers(atol(*++words));
        ON("touch") CHECK(mknod(*++words, 0666, 0) == 0);
        ON("await") await_file(*++words);
        ON("exec") CHECK(execv(words[1], words + 1) == 0);
    }
}
#endif
