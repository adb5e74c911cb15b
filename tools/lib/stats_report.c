#include "tools/lib/stats_report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "formats/session.h"
#include "policy/files/visible.h"
#include "tools/lib/list.h"
#include "tools/lib/output.h"

#define REPORT_VERSION 1

static int create_beside(const char *path, char *temporary)
{
    text_format(temporary, PATH_MAX, "%s.%d.part", path, getpid());
    return open(temporary, O_WRONLY | O_CREAT | O_EXCL, 0666);
}

static _Noreturn void cannot_write(const char *path)
{
    refuse("%s: cannot write the report: %s", path, strerror(errno));
}

void report_open(struct report *report, const char *pattern, const char *pid)
{
    char named[PATH_MAX] = "", temporary[PATH_MAX];
    for (const char *at = pattern; *at; at++) {
        bool is_pid = text_after(at, "%p");
        size_t used = strlen(named);
        errno = ENAMETOOLONG;
        if (!text_format(named + used, sizeof named - used, "%.*s", is_pid ? PATH_MAX : 1,
                         is_pid ? pid : at))
            cannot_write(pattern);
        at += is_pid;
    }
    /* Through a symbolic link, it is the target that is replaced. */
    if (!realpath(named, report->path))
        text_format(report->path, sizeof report->path, "%s", named);

    struct stat file;
    bool is_descriptor = text_after(named, "/dev/std") || text_after(named, "/dev/fd/") ||
                         text_after(named, "/proc/");
    bool is_stream = is_descriptor || (stat(named, &file) == 0 && !S_ISREG(file.st_mode));
    int fd = is_stream ? open(named, O_WRONLY | O_APPEND) : create_beside(report->path, temporary);
    if (fd < 0)
        cannot_write(named);
    report->stream = is_stream ? fd : -1;
    if (!is_stream) {
        close(fd);
        unlink(temporary);
    }
}

static int compare_edges(const void *left, const void *right)
{
    uint64_t a = ((const struct counters_edge *)left)->pair;
    uint64_t b = ((const struct counters_edge *)right)->pair;
    return (a > b) - (a < b);
}

/* A double would lose digits, and print large counts with an exponent. */
static void add_count(cJSON *object, const char *key, uint64_t count)
{
    char digits[24];
    text_format(digits, sizeof digits, "%lu", count);
    cJSON_AddRawToObject(object, key, digits);
}

/* The process can write anything to the counters, so every index in them is checked. */
static uint64_t add_edges(cJSON *list, const struct counters *counters, char *const *names,
                          size_t name_count)
{
    LIST(struct counters_edge) edges = {0};
    for (size_t i = 0; i < counters->edge_count && i < COUNT_OF(counters->edges); i++) {
        size_t index = counters->used_edges[i] - 1UL;
        if (index < COUNT_OF(counters->edges))
            list_add(&edges, counters->edges[index]);
    }
    if (edges.count)
        qsort(edges.items, edges.count, sizeof *edges.items, compare_edges);
    uint64_t total = 0;
    list_each (edge, &edges) {
        size_t caller = (edge->pair >> 16) - 1, callee = (edge->pair & 0xffff) - 1;
        total += edge->count;
        if (caller >= name_count || callee >= name_count)
            continue;
        cJSON *item = cJSON_CreateObject();
        cJSON_AddItemToObject(item, "caller", json_name(names[caller]));
        cJSON_AddItemToObject(item, "callee", json_name(names[callee]));
        add_count(item, "count", edge->count);
        cJSON_AddItemToArray(list, item);
    }
    free(edges.items);
    return total;
}

static void add_heap(cJSON *report, const struct counters_heap *counters)
{
    cJSON *heap = cJSON_AddObjectToObject(report, "heap");
    cJSON_AddStringToObject(heap, "mode",
                            counters->kind == HEAP_COLORED ? "colored" : "quarantine");
    add_count(heap, "allocations", counters->allocations);
    add_count(heap, "frees", counters->frees);
    add_count(heap, "sweeps", counters->sweeps);
    add_count(heap, "longest_pause_ns", counters->longest_pause_ns);
    add_count(heap, "peak_bytes", counters->peak_bytes);
}

static char *report_text(const struct counters *counters)
{
    cJSON *compartments = cJSON_CreateArray(), *edges = cJSON_CreateArray();
    LIST(char *) names = {0};
    for (size_t at = 0; names.count < counters->name_count && at < sizeof counters->names;) {
        char *name = strndup(counters->names + at, sizeof counters->names - at);
        cJSON *item = cJSON_CreateObject();
        cJSON_AddItemToObject(item, "name", json_name(name));
        cJSON_AddItemToArray(compartments, item);
        list_add(&names, name);
        at += strlen(name) + 1;
    }
    uint64_t listed = add_edges(edges, counters, names.items, names.count);
    list_each (name, &names)
        free(*name);
    free(names.items);

    cJSON *report = cJSON_CreateObject();
    cJSON_AddNumberToObject(report, "version", REPORT_VERSION);
    add_count(report, "transitions", listed + counters->unlisted_transitions);
    cJSON_AddItemToObject(report, "compartments", compartments);
    cJSON_AddItemToObject(report, "edges", edges);
    cJSON *traps = cJSON_AddObjectToObject(report, "traps");
#define ADD_TRAPS(cause, name) add_count(traps, name, counters->traps[TRAP_FOR_##cause]);
    TRAP_CAUSES(ADD_TRAPS)
    if (counters->heap.kind != HEAP_OF_LIBC)
        add_heap(report, &counters->heap);
    char *text = cJSON_Print(report);
    cJSON_Delete(report);
    /* cJSON lays its text out with tabs, even after a key. Those in names are escaped. */
    for (char *tab = text; tab && (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return text;
}

static bool replace(const char *path, const char *bytes, size_t size)
{
    char temporary[PATH_MAX];
    int fd = create_beside(path, temporary);
    if (fd < 0)
        return false;
    bool written = write_whole(fd, bytes, size);
    if (close(fd) == 0 && written && rename(temporary, path) == 0)
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

bool report_write_bytes(const struct report *report, const char *bytes, size_t size)
{
    return report->stream < 0 ? replace(report->path, bytes, size)
                              : write_whole(report->stream, bytes, size);
}

bool report_write(const struct report *report, const struct counters *counters)
{
    char *text = report_text(counters);
    if (!text)
        return false;
    size_t length = strlen(text);
    text[length] = '\n';
    bool written = report_write_bytes(report, text, length + 1);
    free(text);
    return written;
}

int command_report_static(char **words)
{
    static struct counters counters;
    struct report report;
    report_open(&report, words[0], words[1]);
    counters.name_count = 1;
    text_format(counters.names, sizeof counters.names, "%s", words[2]);
    if (!report_write(&report, &counters))
        cannot_write(report.path);
    return 0;
}
