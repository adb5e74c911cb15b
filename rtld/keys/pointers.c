/*
 * The kernel answers EFAULT and raises no fault, so the buffers of a call must be known beforehand:
 * to give their keys back if those are parked, and for `cloison learn` to see them.
 */
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "base/syscalls.h"
#include "rtld/core/memory.h"
#include "rtld/keys/faults.h"
#include "rtld/keys/regions.h"
#include "rtld/keys/syscalls.h"

#define STRUCTURE_BYTES 128

/* Calls whose buffers depend on a command, the argument marked c. syscalls.txt has the letters. */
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

typedef void visit_function(uintptr_t address, bool writes);

/* Only data is shared by the page. Any other buffer lies in one region. */
static void visit_buffer(visit_function *visit, uintptr_t start, size_t size, bool writes)
{
    uintptr_t at = start;
    for (uint32_t region; at - start < size; at = align_up(at + 1, PAGE_BYTES)) {
        region = at == start ? NO_REGION : range_region_at(at);
        if (at != start && !(region_is_owned(region) && regions[region].kind == POLICY_REGION_DATA))
            return;
        visit(at, writes);
    }
}

static void visit_vector(visit_function *visit, const struct iovec *vector, size_t count,
                         bool writes)
{
    if (!count || count > UIO_MAXIOV)
        return;
    visit((uintptr_t)vector, false);
    if (!memory_range_is_readable(vector, count * sizeof *vector))
        return;
    for (size_t i = 0; i < count; i++)
        visit_buffer(visit, (uintptr_t)vector[i].iov_base, vector[i].iov_len, writes);
}

static void visit_message(visit_function *visit, const struct msghdr *message, bool writes)
{
    visit((uintptr_t)message, writes);
    if (!memory_range_is_readable(message, sizeof *message))
        return;
    if (message->msg_namelen)
        visit((uintptr_t)message->msg_name, writes);
    if (message->msg_controllen)
        visit((uintptr_t)message->msg_control, writes);
    visit_vector(visit, message->msg_iov, message->msg_iovlen, writes);
}

static void visit_argument(visit_function *visit, const struct registers *registers, int index,
                           char letter)
{
    uintptr_t value = syscall_argument(registers, index);
    uintptr_t next = index < 5 ? syscall_argument(registers, index + 1) : 0;
    if (letter == 'r' || letter == 'w' || syscall_letter_is_path(letter) || letter == 's')
        visit(value, letter == 'w');
    if (letter == 'b' || letter == 'B')
        visit_buffer(visit, value, next, letter == 'B');
    if (letter == 'R' || letter == 'W')
        visit_vector(visit, (const struct iovec *)value, next, letter == 'W');
    if (letter == 'm' || letter == 'M')
        visit_message(visit, (const struct msghdr *)value, letter == 'M');
    for (size_t i = 0; (letter == 'n' || letter == 'N') && i < least((unsigned)next, UIO_MAXIOV);
         i++) {
        visit(value, true);
        visit_message(visit, &((const struct mmsghdr *)value)[i].msg_hdr, letter == 'N');
    }
    for (; letter == 's' && memory_is_readable(value) && *(const uintptr_t *)value;
         value += sizeof value)
        visit(*(const uintptr_t *)value, false);
}

static void visit_arguments(visit_function *visit, const struct registers *registers,
                            const char *letters, int command)
{
    for (int i = 0;
         letters[i] && (letters[i] != 'c' || (int)syscall_argument(registers, i) == command); i++)
        visit_argument(visit, registers, i, letters[i]);
}

static void prepare(uintptr_t address, bool writes)
{
    if (address >= PAGE_BYTES)
        keys_prepare_access(address, writes);
}

/* The runtime's own state is in no region, so only trying shows whether the role may use it. */
static void explain(uintptr_t address, bool writes)
{
    prepare(address, writes);
    if (!session->audit && range_region_at(address) == NO_REGION &&
        (!writes ||
         sys(madvise, align_down(address, PAGE_BYTES), PAGE_BYTES, MADV_POPULATE_WRITE) == 0))
        rights_require(address, 1, writes);
}

/*
 * Only the kernel knows which words of a driver's or a socket's structure are pointers. Once the
 * call has failed, one that leads to forbidden memory is taken for the cause.
 */
static void explain_structure(uintptr_t start)
{
    for (int writes = 0; writes <= 1; writes++)
        for (uintptr_t at = align_up(start, sizeof at);
             at - start < STRUCTURE_BYTES && memory_is_readable(at) && keys_try_access(at, false);
             at += sizeof at)
            if (region_is_owned(range_region_at(*(const uintptr_t *)at)))
                prepare(*(const uintptr_t *)at, writes);
}

void keys_prepare_syscall(const struct registers *registers, bool has_failed)
{
    visit_function *visit = has_failed ? explain : prepare;
    int number = (int)registers->result;
    /* Whether ioctl's argument is a pointer, and is written, depends on the request. */
    if (number == SYS_ioctl) {
        uintptr_t argument = syscall_argument(registers, 2);
        bool may_write = _IOC_DIR(syscall_argument(registers, 1)) != _IOC_WRITE;
        if (has_failed || session->audit)
            visit(argument, may_write);
        else if (!may_write || !keys_try_access(argument, true))
            keys_try_access(argument, false);
    }
    if (known_syscall((size_t)number))
        visit_arguments(visit, registers, known_syscalls[number].buffers, 0);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i].number == number)
            visit_arguments(visit, registers, commands[i].arguments, commands[i].command);
    /* An audit tries the call again instead, so that no guess becomes a share. */
    if (has_failed && !session->audit &&
        (number == SYS_ioctl || number == SYS_setsockopt || number == SYS_getsockopt))
        explain_structure(syscall_argument(registers, number == SYS_ioctl ? 2 : 3));
}
