#include "tools/lib/analysis/traits.h"

#include <fnmatch.h>
#include <stdbool.h>
#include <stddef.h>

#include "gate.h"

// clang-format off
static const char *const stateless[] = {
    "read", "readv", "pread*", "recv*", "__read_chk", "__pread*_chk", "__recv*_chk", "*readlink*",
    "stat", "stat64", "statx", "statfs*", "statvfs*", "[fl]stat*", "getdents*", "getrandom",
    "getentropy", "pipe*", "socketpair", "accept*", "getsock*", "getpeername", "ioctl", "fcntl*",
    "poll", "ppoll", "__*poll_chk", "*select", "epoll_*wait*", "wait*", "uname", "sysinfo", "times",
    "getrusage", "getrlimit*", "prlimit*", "getgroups", "getres?id", "gethostname", "prctl",
    "*getxattr", "*listxattr", "msgrcv", "mincore", "sendfile*", "clock_get*", "*nanosleep",
    "getitimer", "setitimer", "sched_get*", "syscall", "sigaction", "sigaltstack", "sigprocmask",
    "sigpending", "sig*set", "sig*wait*", "pthread_sigmask", "pthread_mutex*", "pthread_cond*",
    "pthread_rwlock*", "pthread_spin_*", "pthread_barrier*", "sem_init", "sem_post", "sem_*wait",
    "sem_getvalue", "mtx_*", "cnd_*", "posix_memalign", "qsort*", "strtok_r", "strto[dfliqu]*",
    "__isoc23_strto*", "wcsto[dfliqu]*", "wc[sp]cpy", "wc[sp]ncpy", "wcs*cat", "wmem*", "swab",
    "*explicit_bzero*", "inet_[np]to[np]", "inet_aton", "rand_r", "frexp*", "modf*", NULL};

static const char *const stateless_but_for_locale[] = {
    "sprintf", "s[nw]printf", "vsprintf", "vs[nw]printf", "__s*printf_chk", "__vs*printf_chk",
    "*asprintf*", "*sscanf", "*swscanf", "strxfrm*", "wcsxfrm*", "strfrom*",
    "*mb*towc*", "*wc*tomb*", NULL};

static const char *const filling_first[] = {
    "fread*", "__fread*_chk", "*fgets", "*fgets_*", "*fgetws*", "strftime*", "wcsftime*", "*getcwd*",
    "fmemopen", "pthread_create", "pthread_key_create", "thrd_create", "tss_create", NULL};
// clang-format on

static const char *const taking_destructor[] = {"__cxa_atexit", "__cxa_thread_atexit_impl", NULL};

static bool is_among(const char *name, const char *const *globs)
{
    while (*globs && fnmatch(*globs, name, 0) != 0)
        globs++;
    return *globs;
}

uint8_t traits_of(const char *name)
{
    if (is_among(name, stateless_but_for_locale))
        return GATE_KEEPS_RIGHTS | GATE_LOADS_LOCALE;
    if (is_among(name, stateless))
        return GATE_KEEPS_RIGHTS;
    if (is_among(name, taking_destructor))
        return GATE_TAKES_DESTRUCTOR;
    return is_among(name, filling_first) ? GATE_FILLS_FIRST : 0;
}
