#include "rtld/core/trace.h"

#include "launch/log_file.h"
#include "rtld/core/process.h"
#include "rtld/core/violation.h"

#define DEEPEST_INDENT 32

bool trace_is_on;

static void check(long error)
{
    trace_is_on = error >= 0;
    if (!trace_is_on)
        say("%s: the trace of process %d stops here: %s", session->trace.path, sys_pid(),
            text_error(error));
}

void trace_start(void)
{
    if (!*session->trace.path)
        return;
    check(log_file_descriptor(&session->trace));
    log_file_set_inherited(&session->trace, false);
}

static PRINTF_LIKE(1) long write_line(const char *format, ...)
{
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    size_t length = text_vformat_line(line, "", format, arguments);
    va_end(arguments);
    return log_file_write(&session->trace, line, length);
}

void trace_call(const struct context *context, const struct call *call,
                const struct compartment *callee)
{
    static const char spaces[2 * DEEPEST_INDENT + 1] = {[0 ... 2 * DEEPEST_INDENT - 1] = ' '};
    long depth = context_is_outside(context) ? 0 : context->top - context->bottom;
    char label[LABEL_BYTES];
    long result = write_line("[%d/%d] %.*s%s -> %s: %s", sys_pid(), sys_tid(),
                             2 * (int)(depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT), spaces,
                             call->caller->name, callee->name,
                             object_function_label(call->object, call->body, label, sizeof label));
    if (result < 0)
        check(result);
}
