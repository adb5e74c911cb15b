/* Linux's system calls, in terms of the loader's services. Any other fails with ENOSYS. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "formats/purecap/host_calls.h"
#include "purecap/musl/loader.h"
#include "syscall.h"

#define ROW(name, arguments, size, command) {SYS_##name, command},

static const struct {
    unsigned short number, command;
} rows[] = {HOST_CALLS(ROW)};

static long ask_host(long number, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e)
{
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (rows[i].number == number && (!rows[i].command || rows[i].command == b))
            return loader_host(a, b, c, d, e, i);
    return number == SYS_ioctl   ? -ENOTTY
           : number == SYS_fcntl ? -EINVAL
                                 : signal_call(number, a, b, c);
}

/* Under an emulator there is no host, but there is the console. */
static long write_bytes(int descriptor, const void *bytes, size_t size)
{
    long result = ask_host(SYS_write, descriptor, (uintptr_t)bytes, size, 0, 0);
    return result == -ENOSYS ? loader_write(descriptor, bytes, size) : result;
}

static long write_vector(int descriptor, const struct iovec *parts, int count)
{
    long total = 0;
    for (const struct iovec *part = parts; part < parts + count; part++) {
        long done = part->iov_len ? write_bytes(descriptor, part->iov_base, part->iov_len) : 0;
        if (done < 0)
            return total ?: done;
        total += done;
        if (done < part->iov_len)
            break;
    }
    return total;
}

/* A second read might wait, when there is already something to return. */
static long read_vector(int descriptor, const struct iovec *parts, int count)
{
    long total = 0;
    for (const struct iovec *part = parts; part < parts + count; part++) {
        if (total && ask_host(SYS_lseek, descriptor, 0, SEEK_CUR, 0, 0) < 0)
            break;
        long done = ask_host(SYS_read, descriptor, (uintptr_t)part->iov_base, part->iov_len, 0, 0);
        if (done < 0)
            return total ?: done;
        total += done;
        if (done < part->iov_len)
            break;
    }
    return total;
}

static long make_child(void)
{
    long result = ask_host(SYS_clone, 0, 0, 0, 0, 0);
    if (result == 0)
        signal_start_child();
    return result;
}

static long await_child(int child, int *status, int options)
{
    int unwanted;
    return ask_host(SYS_wait4, child, (uintptr_t)(status ?: &unwanted), options, 0, 0);
}

long(__syscall6)(long number, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e,
                 uintptr_t f)
{
    switch (number) {
    case SYS_write:
        return write_bytes(a, (const void *)b, c);
    case SYS_writev:
        return write_vector(a, (const struct iovec *)b, c);
    case SYS_readv:
        return read_vector(a, (const struct iovec *)b, c);
    case SYS_clone:
        return a == SIGCHLD ? make_child() : -ENOSYS;
    case SYS_wait4:
        return d ? -ENOSYS : await_child(a, (int *)b, c);
    case SYS_exit_group:
        loader_exit(a, 0);
    default:
        return ask_host(number, a, b, c, d, e);
    }
}

long(__syscall_cp)(uintptr_t number, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d,
                   uintptr_t e, uintptr_t f)
{
    return __syscall6(number, a, b, c, d, e, f);
}

/* With one thread there is no lock to take. */
pid_t fork(void)
{
    return syscall(SYS_clone, SIGCHLD);
}

/* musl's own read a third argument that may not be there, and keep it in a long. */
int fcntl(int descriptor, int command, ...)
{
    va_list list;
    va_start(list, command);
    uintptr_t argument = list ? va_arg(list, uintptr_t) : 0;
    va_end(list);
    return syscall(SYS_fcntl, descriptor, command, argument);
}

int ioctl(int descriptor, int command, ...)
{
    va_list list;
    va_start(list, command);
    uintptr_t argument = list ? va_arg(list, uintptr_t) : 0;
    va_end(list);
    return syscall(SYS_ioctl, descriptor, command, argument);
}
