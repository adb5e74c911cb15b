#include "tools/cloison-machine/crossings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "policy/files/memory.h"
#include "tools/lib/list.h"
#include "tools/lib/stats_report.h"

#define DEEPEST_INDENT 32

enum {
    DEPTH,
    CALLER,
    CALLEE,
    FUNCTION,
    FIELD_COUNT
};

struct crossings {
    char fields[FIELD_COUNT][LINE_BYTES];
    size_t field, length;
    int trace;      /* Or -1. */
    pid_t reporter; /* 0 if there is no report. A child of a fork writes none. */
    struct report report;
    struct counters counters;
};

static void add_name(struct counters *counters, const char *name)
{
    size_t size = strlen(name) + 1;
    if (counters->name_count == COUNTERS_MOST_NAMES ||
        size > sizeof counters->names - counters->name_bytes)
        return;
    memcpy(counters->names + counters->name_bytes, name, size);
    counters->name_bytes += size;
    counters->name_count++;
}

/* From 1. A name that was not announced gets a number that the report leaves out. */
static uint64_t number_of(const struct counters *counters, const char *name)
{
    uint64_t number = 1;
    for (const char *at = counters->names; number <= counters->name_count && strcmp(at, name) != 0;
         at += strlen(at) + 1)
        number++;
    return number;
}

static void count(struct counters *counters, const char *caller, const char *callee)
{
    uint64_t pair = number_of(counters, caller) << 16 | number_of(counters, callee);
    size_t index = 0;
    while (index < counters->edge_count && counters->edges[index].pair != pair)
        index++;
    if (index == COUNT_OF(counters->edges)) {
        counters->unlisted_transitions++;
        return;
    }
    if (index == counters->edge_count)
        counters->used_edges[index] = ++counters->edge_count;
    counters->edges[index].pair = pair;
    counters->edges[index].count++;
}

static PRINTF_LIKE(2) void write_line(struct crossings *crossings, const char *format, ...)
{
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    size_t length = text_vformat_line(line, "", format, arguments);
    va_end(arguments);
    if (write(crossings->trace, line, length) == (ssize_t)length)
        return;
    say("the trace stops here: %s", strerror(errno));
    crossings->trace = -1;
}

static void take_record(struct crossings *crossings)
{
    char(*fields)[LINE_BYTES] = crossings->fields;
    if (!*fields[DEPTH]) {
        add_name(&crossings->counters, fields[CALLER]);
        return;
    }
    count(&crossings->counters, fields[CALLER], fields[CALLEE]);
    if (crossings->trace < 0)
        return;
    char spaces[2 * DEEPEST_INDENT] = {[0 ... 2 * DEEPEST_INDENT - 1] = ' '};
    unsigned long depth = text_number(fields[DEPTH]);
    write_line(crossings, "[%d/%d] %.*s%s -> %s: %s", getpid(), getpid(),
               2 * (int)(depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT), spaces, fields[CALLER],
               fields[CALLEE], fields[FUNCTION]);
}

static ssize_t take(void *cookie, const char *bytes, size_t size)
{
    struct crossings *crossings = cookie;
    for (size_t i = 0; i < size; i++) {
        if (crossings->length < LINE_BYTES - 1)
            crossings->fields[crossings->field][crossings->length++] = bytes[i];
        if (bytes[i])
            continue;
        crossings->length = 0;
        crossings->field = (crossings->field + 1) % FIELD_COUNT;
        if (crossings->field == 0)
            take_record(crossings);
    }
    return (ssize_t)size;
}

static int finish(void *cookie)
{
    struct crossings *crossings = cookie;
    if (crossings->reporter == getpid() && !report_write(&crossings->report, &crossings->counters))
        refuse("%s: cannot write the report: %s", crossings->report.path, strerror(errno));
    return 0;
}

FILE *crossings_open(const char *stats, int trace)
{
    struct crossings *crossings = allocate_zeroed(sizeof *crossings);
    crossings->reporter = stats ? getpid() : 0;
    if (stats)
        report_open(&crossings->report, stats, policy_format("%d", getpid()));
    crossings->trace = trace;
    return policy_checked(
        fopencookie(crossings, "w", (cookie_io_functions_t){.write = take, .close = finish}));
}
