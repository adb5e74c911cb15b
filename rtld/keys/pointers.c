/*
 * The kernel answers EFAULT and raises no fault, so the buffers of a call must be known beforehand:
 * to give their keys back if those are parked, and for `cloison learn` to see them.
 */
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "keys_machine.h"
#include "rtld/core/memory.h"
#include "rtld/keys/faults.h"
#include "rtld/keys/syscalls.h"

/*
 * A letter for each argument: r is read and w written; b and B likewise, with a length next; R and
 * W are vectors of such buffers, with their count next; m and M are a message to send and one to
 * receive, and n and N several, with their count next; s is a list of strings.
 */
static const struct {
    int number;
    const char *arguments;
} calls[] = {
#define X(name, arguments) {SYS_##name, arguments},
    // clang-format off
    X(read, "-B") X(write, "-b") X(pread64, "-B") X(pwrite64, "-b") X(readv, "-W") X(writev, "-R")
    X(preadv, "-W") X(pwritev, "-R") X(preadv2, "-W") X(pwritev2, "-R") X(vmsplice, "-R")
    X(futex, "r") X(openat, "-r") X(openat2, "-rr") X(newfstatat, "-rw") X(fstat, "-w")
    X(statx, "-r--w") X(statfs, "rw") X(fstatfs, "-w") X(faccessat, "-r") X(faccessat2, "-r")
    X(readlinkat, "-rw") X(getdents64, "-w") X(getcwd, "w") X(chdir, "r") X(mkdirat, "-r")
    X(unlinkat, "-r") X(renameat, "-r-r") X(renameat2, "-r-r") X(linkat, "-r-r")
    X(symlinkat, "r-r") X(fchmodat, "-r") X(fchownat, "-r") X(utimensat, "-rr") X(truncate, "r")
    X(mknodat, "-r") X(getxattr, "rrw") X(lgetxattr, "rrw") X(fgetxattr, "-rw")
    X(setxattr, "rrr") X(fsetxattr, "-rr") X(listxattr, "rw") X(memfd_create, "r")
    X(inotify_add_watch, "-r") X(pipe2, "w") X(sendfile, "--w") X(copy_file_range, "-w-w")
    X(ppoll, "w-wr") X(pselect6, "-wwww") X(epoll_ctl, "---r") X(epoll_pwait, "-w--r")
    X(bind, "-r") X(connect, "-r") X(accept, "-ww") X(accept4, "-ww") X(socketpair, "---w")
    X(getsockname, "-ww") X(getpeername, "-ww") X(getsockopt, "---ww") X(setsockopt, "---r")
    X(sendto, "-b--b") X(recvfrom, "-B--ww") X(sendmsg, "-m") X(recvmsg, "-M")
    X(msgsnd, "-r") X(msgrcv, "-w") X(semop, "-r") X(semtimedop, "-r-r")
    X(nanosleep, "rw") X(clock_nanosleep, "--rw") X(clock_gettime, "-w") X(clock_getres, "-w")
    X(gettimeofday, "ww") X(setitimer, "-rw") X(getitimer, "-w") X(timer_create, "-rw")
    X(timer_settime, "--rw") X(timerfd_settime, "--rw") X(times, "w") X(getrusage, "-w")
    X(getrandom, "B") X(uname, "w") X(sysinfo, "w") X(getgroups, "-w") X(prlimit64, "--rw")
    X(sched_getaffinity, "--w") X(sched_setaffinity, "--r") X(wait4, "-w-w") X(waitid, "--w-w")
    X(rt_sigaction, "-rw") X(rt_sigprocmask, "-rw") X(rt_sigsuspend, "r") X(rt_sigpending, "w")
    X(rt_sigtimedwait, "rwr") X(sigaltstack, "rw") X(clone3, "r") X(mincore, "--w")
    X(set_tid_address, "w") X(set_robust_list, "w") X(rseq, "w")
    X(execve, "rss") X(execveat, "-rss")
    X(sendmmsg, "-n") X(recvmmsg, "-N--w") X(epoll_pwait2, "-w-rr") X(splice, "-w-w")
    X(signalfd4, "-r") X(timer_gettime, "-w") X(timerfd_gettime, "-w") X(clock_settime, "-r")
    X(settimeofday, "rr") X(adjtimex, "w") X(clock_adjtime, "-w") X(getcpu, "ww") X(syslog, "-B")
    X(getrlimit, "-w") X(setrlimit, "-r") X(getresuid, "www") X(getresgid, "www")
    X(setgroups, "-r") X(capget, "ww") X(capset, "wr") X(sethostname, "b") X(setdomainname, "b")
    X(chroot, "r") X(umount2, "r") X(lsetxattr, "rrr") X(llistxattr, "rw") X(flistxattr, "-w")
    X(removexattr, "rr") X(lremovexattr, "rr") X(fremovexattr, "-r") X(fanotify_mark, "----r")
    X(name_to_handle_at, "-rww") X(open_by_handle_at, "-r") X(sched_getparam, "-w")
    X(sched_setparam, "-r") X(sched_setscheduler, "--r") X(sched_rr_get_interval, "-w")
    X(sched_getattr, "-w") X(sched_setattr, "-r") X(get_mempolicy, "ww") X(set_mempolicy, "-r")
    X(mbind, "---r") X(move_pages, "--rrw") X(mq_open, "r--r") X(mq_unlink, "r")
    X(mq_timedsend, "-b--r") X(mq_timedreceive, "-B-wr") X(mq_notify, "-r") X(mq_getsetattr, "-rw")
    X(rt_sigqueueinfo, "--r") X(rt_tgsigqueueinfo, "---r") X(pidfd_send_signal, "--r")
    X(get_robust_list, "-ww") X(add_key, "rrb") X(request_key, "rrr")
    X(landlock_create_ruleset, "r") X(landlock_add_rule, "--r")
    OLD_SYSCALL_POINTERS(X)
    // clang-format on
};

/* Calls whose buffers depend on a command, which is the argument marked c. */
static const struct {
    int number, command;
    const char *arguments;
} commands[] = {
#define Y(name, command, arguments) {SYS_##name, command, arguments},
    // clang-format off
    Y(fcntl, F_GETLK, "-cw") Y(fcntl, F_SETLK, "-cr") Y(fcntl, F_SETLKW, "-cr")
    Y(fcntl, F_OFD_GETLK, "-cw") Y(fcntl, F_OFD_SETLK, "-cr") Y(fcntl, F_OFD_SETLKW, "-cr")
    Y(fcntl, F_GETOWN_EX, "-cw") Y(fcntl, F_SETOWN_EX, "-cr") Y(prctl, PR_GET_NAME, "cw")
    Y(prctl, PR_SET_NAME, "cr") Y(prctl, PR_GET_PDEATHSIG, "cw") Y(prctl, PR_SET_VMA, "c---r")
    Y(prctl, PR_GET_CHILD_SUBREAPER, "cw") Y(shmctl, IPC_STAT, "-cw") Y(shmctl, IPC_SET, "-cr")
    Y(msgctl, IPC_STAT, "-cw") Y(msgctl, IPC_SET, "-cr") Y(semctl, IPC_STAT, "--cw")
    Y(semctl, IPC_SET, "--cr") Y(semctl, GETALL, "--cw") Y(semctl, SETALL, "--cr")
    // clang-format on
};

static bool prepare(uintptr_t address, bool writes)
{
    return address < PAGE_BYTES || keys_prepare_access(address, writes);
}

static bool is_readable(const void *start, size_t size)
{
    return memory_is_readable((uintptr_t)start) && memory_is_readable((uintptr_t)start + size - 1);
}

static bool prepare_vector(const struct iovec *vector, size_t count, bool writes)
{
    bool is_allowed = prepare((uintptr_t)vector, false);
    if (!count || count > UIO_MAXIOV || !is_readable(vector, count * sizeof *vector))
        return is_allowed;
    for (size_t i = 0; is_allowed && i < count; i++)
        is_allowed = !vector[i].iov_len || prepare((uintptr_t)vector[i].iov_base, writes);
    return is_allowed;
}

static bool prepare_message(const struct msghdr *message, bool writes)
{
    return prepare((uintptr_t)message, writes) &&
           (!is_readable(message, sizeof *message) ||
            ((!message->msg_namelen || prepare((uintptr_t)message->msg_name, writes)) &&
             (!message->msg_controllen || prepare((uintptr_t)message->msg_control, writes)) &&
             prepare_vector(message->msg_iov, message->msg_iovlen, writes)));
}

static bool prepare_messages(const struct mmsghdr *messages, size_t count, bool writes)
{
    bool is_allowed = !count || prepare((uintptr_t)messages, true);
    for (size_t i = 0; is_allowed && i < least(count, UIO_MAXIOV); i++)
        is_allowed = prepare_message(&messages[i].msg_hdr, writes);
    return is_allowed;
}

static bool prepare_strings(const uintptr_t *strings)
{
    bool is_allowed = prepare((uintptr_t)strings, false);
    for (; is_allowed && memory_is_readable((uintptr_t)strings) && *strings; strings++)
        is_allowed = prepare(*strings, false);
    return is_allowed;
}

static bool prepare_argument(const struct registers *registers, int index, char letter)
{
    uintptr_t value = syscall_argument(registers, index);
    switch (letter) {
    case 'r':
    case 'w':
        return prepare(value, letter == 'w');
    case 'b':
    case 'B':
        return !syscall_argument(registers, index + 1) || prepare(value, letter == 'B');
    case 'R':
    case 'W':
        return prepare_vector((const struct iovec *)value, syscall_argument(registers, index + 1),
                              letter == 'W');
    case 'm':
    case 'M':
        return prepare_message((const struct msghdr *)value, letter == 'M');
    case 'n':
    case 'N':
        return prepare_messages((const struct mmsghdr *)value,
                                (unsigned)syscall_argument(registers, index + 1), letter == 'N');
    case 's':
        return prepare_strings((const uintptr_t *)value);
    default:
        return true;
    }
}

static bool prepare_arguments(const struct registers *registers, const char *letters, int command)
{
    for (int i = 0; letters[i]; i++) {
        if (letters[i] == 'c' && (int)syscall_argument(registers, i) != command)
            break;
        if (!prepare_argument(registers, i, letters[i]))
            return false;
    }
    return true;
}

bool keys_prepare_syscall(const struct registers *registers)
{
    int number = (int)registers->result;
    /* Whether this is a pointer depends on the request, so the kernel has the last word. */
    if (number == SYS_ioctl) {
        uintptr_t argument = syscall_argument(registers, 2);
        if (_IOC_DIR(syscall_argument(registers, 1)) == _IOC_WRITE || !prepare(argument, true))
            prepare(argument, false);
    }
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (calls[i].number == number)
            return prepare_arguments(registers, calls[i].arguments, 0);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i].number == number &&
            !prepare_arguments(registers, commands[i].arguments, commands[i].command))
            return false;
    return true;
}
