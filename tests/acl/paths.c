/* ./main ACTION PATH [PATH]: libone does that, and the program prints how it went. */
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "tests/support/harness.h"

int one_act(char **words);

#if IN_ONE
#define RACES 3000

static volatile int is_done;

static void *swap_link(void *words)
{
    for (int i = 0; !is_done; i++) {
        if (symlink(((char **)words)[i % 2], "out/next") == 0)
            rename("out/next", "out/link");
    }
    return NULL;
}

static void *swap_descriptor(void *unused)
{
    for (int fd = 0; !is_done; fd = (fd + 1) % 4)
        if (dup2(STDIN_FILENO, 3 + fd) >= 0)
            close(3 + fd);
    return unused;
}

// Truncating leaves a trace at once, even if the open were to be found out afterwards.
static int race(void *(*rival)(void *), char **words, const char *path)
{
    pthread_t thread;
    pthread_create(&thread, NULL, rival, words);
    for (int i = 0; i < RACES; i++)
        (void)!truncate(path, 0);
    is_done = 1;
    return pthread_join(thread, NULL);
}

static void *wait_in_open(void *path)
{
    open(path, O_RDONLY);
    return NULL;
}

// While a call is under way, and after it is cancelled, the descriptor that it holds is no bother.
static int close_around_wait(char *path)
{
    pthread_t thread;
    pthread_create(&thread, NULL, wait_in_open, path);
    usleep(50000);
    int result = close_range(3, ~0U, 0);
    pthread_cancel(thread);
    pthread_join(thread, NULL);
    for (int fd = 3; fd < 300; fd++)
        result |= dup2(STDIN_FILENO, fd) != fd ? -1 : 0;
    return result | close_range(3, ~0U, 0);
}

// As V8 and libffi do, to map their own code once more.
static int open_own_code(void)
{
    char name[PATH_MAX];
    uintptr_t low, high, code = (uintptr_t)open_own_code;
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[2 * PATH_MAX]; fgets(line, sizeof line, maps);)
        if (sscanf(line, "%lx-%lx %*s %*s %*s %*s %4095s", &low, &high, name) == 3 && low <= code &&
            code < high)
            return open(name, O_RDONLY);
    return -1;
}

int one_act(char **words)
{
    const char *action = words[0], *path = words[1];
#define IS(name) (strcmp(action, name) == 0)
    if (IS("at"))
        return openat(open(path, O_RDONLY | O_DIRECTORY), words[2], O_RDONLY);
    if (IS("self"))
        return open_own_code();
    if (IS("ring"))
        return (int)syscall(SYS_io_uring_setup, 0, NULL);
    if (IS("wait"))
        return close_around_wait(words[1]);
    if (IS("nameless"))
        return linkat(open(path, O_TMPFILE | O_WRONLY, 0666), "", AT_FDCWD, words[2],
                      AT_EMPTY_PATH);
    if (IS("overwrite"))
        return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0666);
    if (IS("lowest"))
        return close(0) == 0 && open(path, O_RDONLY) == 0 ? 0 : -1;
    return IS("read")       ? open(path, O_RDONLY)
           : IS("write")    ? open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666)
           : IS("new")      ? open(path, O_WRONLY | O_CREAT | O_EXCL, 0666)
           : IS("nofollow") ? open(path, O_RDONLY | O_NOFOLLOW)
           : IS("creat")    ? creat(path, 0666)
           : IS("stream")   ? fopen(path, "a") ? 0 : -1
           : IS("truncate") ? truncate(path, 0)
           : IS("mkdir")    ? mkdir(path, 0777)
           : IS("remove")   ? remove(path)
           : IS("rename")   ? rename(path, words[2])
           : IS("link")     ? link(path, words[2])
           : IS("symlink")  ? symlink(path, words[2])
           : IS("run")      ? -(system(path) != 0)
           : IS("links")    ? race(swap_link, words + 1, "out/link")
                            : race(swap_descriptor, NULL, path);
}
#endif

#if IN_MAIN
int main(int count, char **words)
{
    (void)count;
    dlopen("libgcc_s.so.1", RTLD_NOW); // Cancelling needs it.
    errno = 0;
    puts(one_act(words + 1) >= 0 ? "done" : errno ? strerror(errno) : "failed");
    return open("secret", O_RDONLY) < 0;
}
#endif
