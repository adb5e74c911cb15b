#include "libc-hooks/held_descriptors.h"

#include <time.h>

#include "rtld/core/lock.h"

#define MOST_ROWS 4096
/* Above the numbers that programs choose for dup2. */
#define USUAL_NUMBER 200
#define WAIT_NS 1000000

/* Under the runtime's lock. A child has descriptors of its own, so each row names its process. */
static struct row {
    int pid, tid;
    unsigned first, last;
    bool is_closing; /* Otherwise it is one descriptor, which is held. */
} rows[MOST_ROWS];
static size_t row_count;

static struct row *add(struct row row)
{
    size_t index = 0;
    while (index < row_count && rows[index].pid)
        index++;
    if (index == MOST_ROWS)
        return NULL;
    row_count += index == row_count;
    rows[index] = row;
    return &rows[index];
}

/* The lowest row of that kind which overlaps the range, or NULL. */
static struct row *find(unsigned first, unsigned last, bool is_closing)
{
    struct row *found = NULL;
    for (struct row *row = rows; row < rows + row_count; row++)
        if (row->pid && row->is_closing == is_closing && row->first <= last && row->last >= first &&
            (!found || row->first < found->first) && row->pid == sys_pid())
            found = row;
    return found;
}

/* The program's own call must still get the lowest number, so the descriptor moves up. */
static int move_up(int fd)
{
    int moved = (int)sys(fcntl, fd, F_DUPFD_CLOEXEC, fd < USUAL_NUMBER ? USUAL_NUMBER : fd + 1);
    moved = moved < 0 ? (int)sys(fcntl, fd, F_DUPFD_CLOEXEC, fd + 1) : moved;
    if (moved >= 0)
        sys(close, fd);
    return moved < 0 ? fd : moved;
}

int held_descriptor_take(int fd)
{
    for (;;) {
        uint64_t mask = runtime_lock();
        /* If so, another thread has closed ours, and the number has been used again. */
        bool is_lost = find((unsigned)fd, (unsigned)fd, false);
        fd = is_lost ? -EBADF : move_up(fd);
        bool must_wait = !is_lost && find((unsigned)fd, (unsigned)fd, true);
        if (!is_lost && !must_wait &&
            !add((struct row){sys_pid(), sys_tid(), (unsigned)fd, (unsigned)fd, false})) {
            sys(close, fd);
            fd = -EMFILE;
        }
        runtime_unlock(mask);
        if (!must_wait)
            return fd;
        sys(nanosleep, &(struct timespec){.tv_nsec = WAIT_NS}, NULL);
    }
}

void held_descriptor_release(int fd)
{
    uint64_t mask = runtime_lock();
    struct row *row = find((unsigned)fd, (unsigned)fd, false);
    if (row)
        row->pid = 0;
    sys(close, fd);
    runtime_unlock(mask);
}

void held_descriptors_forget_thread(void)
{
    for (const struct row *row = rows; row < rows + row_count; row++)
        if (row->pid && row->tid == sys_tid() && row->pid == sys_pid())
            held_descriptor_release((int)row->first);
}

/* A close may wait for long, so it is announced under the lock and made outside it. */
long held_descriptors_spare(const struct registers *registers, unsigned first, unsigned last)
{
    struct registers call = *registers;
    bool is_range = (int)call.result == SYS_close_range;
    uint64_t mask = runtime_lock();
    struct row *closing = add((struct row){sys_pid(), 0, first, last, true});
    long result = closing ? 0 : -ENOMEM;
    for (uint64_t next = first; result == 0 && (next <= last || next == first);) {
        const struct row *held = find((unsigned)next, last, false);
        uint64_t end = held ? held->first : last + 1UL;
        if (held && !is_range) {
            result = (int)call.result == SYS_close ? -EBADF : -EBUSY;
        } else if (!held || next < end) {
            if (is_range) {
                call.arguments[0] = next;
                call.arguments[1] = end - 1;
            }
            runtime_unlock(~0ULL);
            result = syscall_perform_locked(&call);
            runtime_lock();
        }
        next = held ? end + 1 : UINT64_MAX;
    }
    if (closing)
        closing->pid = 0;
    runtime_unlock(mask);
    return result;
}
