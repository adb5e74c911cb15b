#include "rtld/trace.h"

#include <sys/resource.h>

#include "base/text.h"
#include "rtld/object.h"
#include "rtld/runtime.h"
#include "rtld/violation.h"

/* Out of the way of the numbers that programs expect, and below the limit of select(2). */
#define HIGH_DESCRIPTOR 1000
#define DEEPEST_INDENT 32

bool trace_is_on;
static int trace_fd;
static struct stat trace_file;

static long open_trace(void)
{
    int fd = sys_open(session->trace, O_WRONLY | O_APPEND | O_CREAT);
    if (fd < 0)
        return fd;
    struct rlimit limit = {0};
    sys(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    rlim_t lowest = limit.rlim_cur > HIGH_DESCRIPTOR ? HIGH_DESCRIPTOR : limit.rlim_cur / 4 * 3;
    trace_fd = (int)sys(fcntl, fd, F_DUPFD_CLOEXEC, lowest);
    sys(close, fd);
    return trace_fd < 0 ? trace_fd : sys(fstat, trace_fd, &trace_file);
}

static void check(long error)
{
    trace_is_on = error >= 0;
    if (!trace_is_on)
        say("%s: the trace of process %d stops here: %s", session->trace, sys_pid(),
            text_error(error));
}

void trace_start(void)
{
    if (*session->trace)
        check(open_trace());
}

/* The program may have closed the descriptor, and opened a file of its own under that number. */
static bool is_still_open(void)
{
    struct stat file = {0};
    return sys(fstat, trace_fd, &file) == 0 && file.st_dev == trace_file.st_dev &&
           file.st_ino == trace_file.st_ino;
}

static PRINTF_LIKE(1) long write_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    long result = text_write_line(trace_fd, "", format, arguments);
    va_end(arguments);
    return result;
}

void trace_call(const struct context *context, const struct call *call,
                const struct compartment *callee)
{
    static const char spaces[2 * DEEPEST_INDENT + 1] = {[0 ... 2 * DEEPEST_INDENT - 1] = ' '};
    long depth = context_is_outside(context) ? 0 : context->top - context->bottom;
    char label[LABEL_BYTES];
    long result = is_still_open() ? 0 : open_trace();
    if (result == 0)
        result = write_line("[%d/%d] %.*s%s -> %s: %s", sys_pid(), sys_tid(),
                            2 * (int)(depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT), spaces,
                            call->caller->name, callee->name,
                            object_function_label(call->object, call->body, label, sizeof label));
    if (result < 0)
        check(result);
}
