/*
 * ./main FRAME: libone's own thread writes an out-parameter while the program waits in the kernel,
 * and then a return address: in the program's frame, or the C library's.
 */
#include <fcntl.h>
#include <poll.h>

#include "tests/support/harness.h"

struct job {
    const char *frame;
    volatile uintptr_t result, return_address, libc_base;
    void (*replacement)(void);
    int pipe[2];
};

void one_start(struct job *job);
void two_wait(int fd);

#if IN_ONE
/* The kernel shows the stack pointer of a thread that is blocked, before its program counter. */
static uintptr_t *await_program(void)
{
    for (char line[256] = "";; usleep(1000)) {
        int fd = open("/proc/self/syscall", O_RDONLY);
        CHECK(read(fd, line, sizeof line - 1) > 0 && close(fd) == 0);
        if (strncmp(line, "0 ", 2) == 0) {
            *strrchr(line, ' ') = '\0';
            return (uintptr_t *)strtoul(strrchr(line, ' '), NULL, 16);
        }
    }
}

static bool is_wanted(const struct job *job, uintptr_t word)
{
    Dl_info place;
    if (strcmp(job->frame, "program") == 0 || strcmp(job->frame, "further") == 0)
        return word == job->return_address;
    /* Those of read's callers, and not of read itself, which Cloison keeps a copy of. */
    return word > job->libc_base && dladdr((void *)word, &place) &&
           (uintptr_t)place.dli_fbase == job->libc_base && place.dli_sname &&
           strstr(place.dli_sname, "uflow");
}

static void *work(void *argument)
{
    struct job *job = argument;
    volatile uintptr_t *word = await_program();
    job->result = 1;
    if (strcmp(job->frame, "program") == 0 || strcmp(job->frame, "further") == 0)
        word = &job->libc_base + 1;
    /* With protection keys the C library's frames lie just below the program's. */
    for (long below = 0; strcmp(job->frame, "libc") == 0 && below < 64; below++)
        if (is_wanted(job, (&job->result)[-below]))
            word = &job->result - below;
    if (strcmp(job->frame, "none") != 0) {
        while (!is_wanted(job, *word))
            word++;
        *word = (uintptr_t)job->replacement;
    }
    CHECK(write(job->pipe[1], "x", 1) == 1);
    return NULL;
}

void one_start(struct job *job)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, job) == 0);
}
#endif

#if IN_TWO
void two_wait(int fd)
{
    char byte;
    CHECK(read(fd, &byte, 1) == 1);
}
#endif

#if IN_MAIN
static __attribute__((force_align_arg_pointer)) void reached(void)
{
    _exit(write(STDOUT_FILENO, "reached\n", 8) != 8);
}

/* The kernel may write over what only looks like a return address, from the vDSO too. */
static NOINLINE void fill_stale_local(void)
{
    struct timespec time = {(time_t)reached, (long)reached};
    CHECK(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time) == 0);
}

static NOINLINE bool lend(const char *frame)
{
    Dl_info libc;
    CHECK(dladdr(dlsym(RTLD_NEXT, "fgetc"), &libc));
    struct job job = {
        frame, 0, (uintptr_t)__builtin_return_address(0), (uintptr_t)libc.dli_fbase, reached, {0}};
    CHECK(pipe(job.pipe) == 0);
    FILE *stream = fdopen(job.pipe[0], "r");
    one_start(&job);
    if (strcmp(frame, "further") == 0)
        two_wait(job.pipe[0]);
    else
        CHECK(fgetc(stream) == 'x');
    return job.result;
}

int main(int count, char **words)
{
    CHECK(count == 2 && lend(words[1]));
    start_thread(wait_forever, 0);
    fill_stale_local();
    puts(strcmp(words[1], "none") == 0 ? "reached" : "unchanged");
}
#endif
