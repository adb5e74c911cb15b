#include "launch/log_file.h"

#include <time.h>

#include "base/sys.h"

/* Out of the way of the numbers that programs expect, and below the limit of select(2). */
#define HIGH_DESCRIPTOR 1000

static int move_high(int fd)
{
    size_t limit = sys_limit(RLIMIT_NOFILE);
    rlim_t lowest = limit > HIGH_DESCRIPTOR + 8 ? HIGH_DESCRIPTOR : limit / 4 * 3;
    int moved = (int)sys(fcntl, fd, F_DUPFD_CLOEXEC, lowest);
    sys(close, fd);
    return moved;
}

long log_file_adopt(struct log_file *log, int fd)
{
    struct stat file = {0};
    log->fd = move_high(fd);
    sys(fstat, log->fd, &file);
    log->device = file.st_dev;
    log->inode = file.st_ino;
    return log->fd < 0 ? log->fd : 0;
}

static bool is_same_file(const struct log_file *log, int fd)
{
    struct stat file = {0};
    return sys(fstat, fd, &file) == 0 && file.st_dev == log->device && file.st_ino == log->inode;
}

/* The program may have closed it, and opened a file of its own under that number. */
int log_file_descriptor(struct log_file *log)
{
    if (is_same_file(log, log->fd))
        return log->fd;
    int fd = sys_open(log->path, O_WRONLY | O_APPEND | O_NOCTTY);
    if (fd >= 0 && !is_same_file(log, fd)) {
        sys(close, fd);
        return -ENOENT;
    }
    return fd < 0 ? fd : (log->fd = move_high(fd));
}

void log_file_set_inherited(const struct log_file *log, bool is_inherited)
{
    if (*log->path && is_same_file(log, log->fd))
        sys(fcntl, log->fd, F_SETFD, is_inherited ? 0 : FD_CLOEXEC);
}

long log_file_write(struct log_file *log, const char *bytes, uint64_t size)
{
    int fd = log_file_descriptor(log);
    if (fd < 0)
        return fd;
    uint64_t raised = signal_bit(SIGPIPE) | signal_bit(SIGXFSZ);
    uint64_t mask = sys_mask_signals(SIG_BLOCK, raised);
    long result;
    while ((result = sys(write, fd, bytes, size)) == -EINTR)
        continue;
    if (result == -EPIPE || result == -EFBIG)
        sys(rt_sigtimedwait, &raised, NULL, &(struct timespec){0}, sizeof raised);
    sys_mask_signals(SIG_SETMASK, mask);
    return result;
}
