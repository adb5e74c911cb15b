#include "tools/lib/boot/host.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/numbers.h"
#include "formats/purecap/host_calls.h"
#include "policy/files/memory.h"
#include "tools/lib/machine/core.h"

#define ROW(name, arguments, size, command) {SYS_##name, arguments, size, command},

static const struct row {
    long number;
    const char *arguments;
    uint64_t structure_size;
    long command;
} rows[] = {HOST_CALLS(ROW)};

void host_start(struct host *host, int input, int output, int errors)
{
    const int standard[] = {input, output, errors};
    for (size_t i = 0; i < HOST_DESCRIPTORS; i++)
        host->descriptors[i] =
            i < COUNT_OF(standard) ? fcntl(standard[i], F_DUPFD_CLOEXEC, COUNT_OF(standard)) : -1;
}

static int own_descriptor(const struct host *host, int number)
{
    return number == AT_FDCWD                         ? number
           : number >= 0 && number < HOST_DESCRIPTORS ? host->descriptors[number]
                                                      : -1;
}

/* Through /proc a program could write the machine's memory, and so forge capabilities. */
static long adopt(struct host *host, int descriptor, int number)
{
    struct statfs system;
    long error = fstatfs(descriptor, &system) != 0 || system.f_type == PROC_SUPER_MAGIC ? -EACCES
                 : number >= HOST_DESCRIPTORS                                           ? -EMFILE
                                                                                        : 0;
    close(error ? descriptor : host->descriptors[number]);
    if (!error)
        host->descriptors[number] = descriptor;
    return error ?: number;
}

static int lowest_free(const struct host *host)
{
    int number = 0;
    while (number < HOST_DESCRIPTORS && host->descriptors[number] >= 0)
        number++;
    return number;
}

static long make_pipe(struct host *host, int *ends, int flags)
{
    int own[2];
    if (!ends)
        return -EFAULT;
    if (pipe2(own, flags) != 0)
        return -errno;
    for (size_t i = 0; i < COUNT_OF(own); i++)
        ends[i] = (int)adopt(host, own[i], lowest_free(host));
    if (ends[0] >= 0 && ends[1] < 0) {
        close(own[0]);
        host->descriptors[ends[0]] = -1;
    }
    return ends[1] < 0 ? ends[1] : 0;
}

static long make_child(const struct host *host)
{
    if (!host->may_fork)
        return -ENOSYS;
    pid_t child = fork();
    return child < 0 ? -errno : child;
}

static long make_call(struct host *host, long number, const long *values, const uint64_t *asked)
{
    if (number == SYS_pipe2)
        return make_pipe(host, (int *)values[0], (int)values[1]);
    if (number == SYS_clone)
        return make_child(host);
    int replaced = (int)asked[1];
    if (number == SYS_dup3 && (replaced < 0 || replaced >= HOST_DESCRIPTORS))
        return -EBADF;
    long result = syscall(number == SYS_dup3 ? SYS_dup : number, values[0], values[1], values[2],
                          values[3], values[4]);
    if (number == SYS_close && values[0] >= 0)
        host->descriptors[(int)asked[0]] = -1;
    if (result < 0)
        return -errno;
    if (number == SYS_openat || number == SYS_dup || number == SYS_dup3)
        return adopt(host, (int)result, number == SYS_dup3 ? replaced : lowest_free(host));
    return result;
}

void host_answer(struct host *host, struct machine *machine, uint64_t address)
{
    struct host_request request;
    if (!machine_read(machine, address, &request, sizeof request) || request.row >= COUNT_OF(rows))
        return;
    const struct row *row = &rows[request.row];
    char *copies[HOST_CALL_ARGUMENTS] = {0};
    long values[HOST_CALL_ARGUMENTS] = {0};
    bool is_sound = true;
    for (size_t i = 0; row->arguments[i] && is_sound; i++) {
        char kind = row->arguments[i];
        values[i] = kind == HOST_DESCRIPTOR ? own_descriptor(host, (int)request.values[i])
                    : kind == HOST_COMMAND  ? row->command
                                            : (long)request.values[i];
        if (kind == HOST_NUMBER || kind == HOST_DESCRIPTOR || kind == HOST_COMMAND)
            continue;
        /* An image need not hold our loader, so no size is believed. */
        uint64_t size = request.sizes[i];
        bool is_counted = kind == HOST_BYTES_IN || kind == HOST_BYTES_OUT;
        is_sound = size <= BOARD_RAM_BYTES &&
                   (kind == HOST_PATH ||
                    size == (is_counted ? request.values[i + 1] : row->structure_size));
        if (!is_sound)
            break;
        values[i] = (long)(copies[i] = allocate_zeroed(size + 1));
        if (size && kind != HOST_BYTES_OUT)
            is_sound = machine_read(machine, request.values[i], copies[i], size);
    }
    request.result = is_sound ? make_call(host, row->number, values, request.values) : -EFAULT;
    for (size_t i = 0; row->arguments[i]; i++) {
        if (request.result > 0 && row->arguments[i] == HOST_BYTES_OUT)
            memory_write(&machine->memory, request.values[i], copies[i], request.result);
        if (request.result >= 0 && row->arguments[i] == HOST_STRUCTURE)
            memory_write(&machine->memory, request.values[i], copies[i], request.sizes[i]);
        free(copies[i]);
    }
    memory_write(&machine->memory, address, &request, sizeof request);
}
