/*
 * System calls for code that cannot use the C library: the runtime loads before the program's libc
 * and must not touch its errno. A failure is a negated errno.
 */
#ifndef BASE_SYS_H
#define BASE_SYS_H

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/numbers.h"
#include "base/text.h"
#include "kernel.h"

/* From Linux 6.1 and 6.13; older headers lack them. */
#define MADVISE_COLLAPSE 25
#define MADVISE_GUARD_INSTALL 102
#define MADVISE_GUARD_REMOVE 103

/* From Linux 6.15. */
#define PIDFD_OF_THIS_THREAD (-10000)

#define SIGNAL_COUNT 64
/* glibc keeps these two for itself: programs cannot block, await or handle them. */
#define CANCEL_SIGNAL 32
#define SET_ID_SIGNAL 33

/* The error of the last call that failed to map or protect memory (rtld/core/shortage.h). */
__attribute__((weak)) long sys_memory_error;

static inline long sys_noted(long number, long result)
{
    if (result < 0 && (number == SYS_mmap || number == SYS_mremap || number == SYS_mprotect ||
                       number == SYS_pkey_mprotect || number == SYS_madvise))
        sys_memory_error = result;
    return result;
}

#define SYS_MARKED(number, a, b, c, d, e, ...)                                                     \
    arch_marked_syscall(MARK_OF_OWN_CALL, number, (long)(a), (long)(b), (long)(c), (long)(d),      \
                        (long)(e), 0)
#define SYS_PADDED(number, a, b, c, d, e, f, ...)                                                  \
    arch_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define SYS_IF_SIX(name, a, b, c, d, e, f, chosen, ...) chosen

/*
 * A call that the runtime makes for itself; docs/sandboxes.md lists them. One with six arguments
 * has no room for the mark, so a filter takes it for the program's.
 */
#define sys(name, ...)                                                                             \
    sys_noted(SYS_##name, SYS_IF_SIX(name, ##__VA_ARGS__, SYS_PADDED, SYS_MARKED, SYS_MARKED,      \
                                     SYS_MARKED, SYS_MARKED, SYS_MARKED, SYS_MARKED,               \
                                     0)(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0))
/* A call that the program asked for, and that its filter is to judge. */
#define sys_for_program(name, ...) SYS_PADDED(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

static inline int sys_pid(void)
{
    return (int)sys(getpid);
}

static inline int sys_tid(void)
{
    return (int)sys(gettid);
}

static inline int sys_open(const char *path, int flags)
{
    return (int)sys(openat, AT_FDCWD, path, flags | O_CLOEXEC, 0666);
}

/* Where a seccomp filter forbids the direct way, this and sys_read_at do as the loader does. */
static inline long sys_stat(const char *path, struct stat *status)
{
    long error = sys(newfstatat, AT_FDCWD, path, status, 0);
    if (error != -EFILTERED)
        return error;
    int fd = sys_open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    error = fd < 0 ? fd : sys(fstat, fd, status);
    sys(close, fd);
    return error;
}

/* NULL on failure. */
static inline void *sys_map(uintptr_t address, size_t size, int protection, int flags, int fd,
                            uint64_t offset)
{
    long result = flags & MAP_ANONYMOUS ? sys(mmap, address, size, protection, flags, -1)
                                        : sys(mmap, address, size, protection, flags, fd, offset);
    return result < 0 ? NULL : (void *)result;
}

static inline long sys_read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
    struct stat file = {0};
    long result = sys(pread64, fd, bytes, size, offset);
    if (result != -EFILTERED || sys(fstat, fd, &file) != 0 || offset >= (uint64_t)file.st_size)
        return result;
    const char *whole = sys_map(0, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (!whole)
        return result;
    size = least(size, (size_t)file.st_size - offset);
    __builtin_memcpy(bytes, whole + offset, size);
    sys(munmap, whole, file.st_size);
    return (long)size;
}

/* The protection key that guarded compartments can only read; 0 in a process that has none. */
__attribute__((weak)) int trusted_key;

/* Zeroed pages that are never open without that key; or a negated errno. */
static inline long sys_map_trusted(uintptr_t start, size_t size, int flags)
{
    const int usable = PROT_READ | PROT_WRITE;
    long at = sys(mmap, start, size, trusted_key ? PROT_NONE : usable, flags | MAP_ANONYMOUS, -1);
    long error = at >= 0 && trusted_key ? sys(pkey_mprotect, at, size, usable, trusted_key) : 0;
    if (error)
        sys(munmap, at, size);
    return error ?: at;
}

/* Such pages that cost nothing until they are touched, or NULL. */
static inline void *sys_allocate(size_t size)
{
    long at = sys_map_trusted(0, size, MAP_PRIVATE | MAP_NORESERVE);
    /* These are tables of which little is used, and a huge page would fill 2 MiB of one. */
    if (at >= 0 && size >= HUGE_PAGE_BYTES)
        sys(madvise, at, size, MADV_NOHUGEPAGE);
    return at < 0 ? NULL : (void *)at;
}

/* The soft limit on a resource. */
static inline size_t sys_limit(int resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    sys(prlimit64, 0, resource, NULL, &limit);
    return limit.rlim_cur;
}

/* Whether shared memory takes guard regions, as it does from Linux 6.15. */
static inline bool sys_has_shared_guards(void)
{
    void *page = sys_map(0, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    bool has_guards = page && sys(madvise, page, PAGE_BYTES, MADVISE_GUARD_INSTALL) == 0;
    if (page)
        sys(munmap, page, PAGE_BYTES);
    return has_guards;
}

static inline uint64_t signal_bit(int number)
{
    return 1ULL << (number - 1);
}

/* Returns the mask that was in force. */
static inline uint64_t sys_mask_signals(int how, uint64_t mask)
{
    uint64_t previous = 0;
    sys(rt_sigprocmask, how, &mask, &previous, sizeof mask);
    return previous;
}

static inline void sys_set_disposition(int number, __sighandler_t disposition)
{
    struct kernel_sigaction action = {.handler = (uintptr_t)disposition};
    sys(rt_sigaction, number, &action, NULL, sizeof action.mask);
}

static inline _Noreturn void sys_exit(int status)
{
    for (;;)
        sys(exit_group, status);
}

#define FAULT_SIGNALS                                                                              \
    (signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGILL) | signal_bit(SIGFPE) |          \
     signal_bit(SIGTRAP) | signal_bit(SIGSYS))

/* Whether the processor or the kernel raised it for the instruction that was running. */
static inline bool signal_is_fault(int number, const siginfo_t *info)
{
    return (FAULT_SIGNALS & signal_bit(number)) && info->si_code > 0;
}

/* Sends a signal to this thread once more, to be delivered when it is next unblocked. */
static inline void sys_send_again(int number, const siginfo_t *info)
{
    bool comes_again = signal_is_fault(number, info) && number != SIGTRAP && number != SIGSYS;
    sys_mask_signals(SIG_BLOCK, signal_bit(number));
    long error = sys(rt_tgsigqueueinfo, sys_pid(), sys_tid(), number, info);
    /* A filter that was installed before a fork admits that only for the parent's id. */
    if (error == -EFILTERED && sys(pidfd_send_signal, PIDFD_OF_THIS_THREAD, number, info) != 0 &&
        !comes_again)
        refuse("cannot pass signal %d on to the program: %s", number, text_error(error));
}

/* Whether a word is still mapped, and holds `value`. The kernel compares, and wakes nobody. */
static inline bool sys_word_holds(uintptr_t address, uint64_t value)
{
    long result = 0;
    for (size_t half = 0; half < 2 && result == 0; half++)
        result = arch_marked_syscall(MARK_OF_OWN_CALL, SYS_futex, (long)(address + 4 * half),
                                     FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, (long)address,
                                     (uint32_t)(value >> 32 * half));
    return result != -EAGAIN && result != -EFAULT;
}

/* The kernel's name for an open file, in `path`; empty if it does not say. */
static inline char *sys_path_of(int fd, char *path, size_t size)
{
    char link[40]; /* /proc/self is empty once the first thread has ended. */
    text_format(link, sizeof link, "/proc/thread-self/fd/%d", fd);
    long length = sys(readlinkat, AT_FDCWD, link, path, size - 1);
    path[length > 0 ? length : 0] = '\0';
    return path;
}

#endif
