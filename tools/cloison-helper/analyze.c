/* Writes an object's plan (formats/plan.h). */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "launch/helper.h"
#include "tools/cloison-helper/cache.h"
#include "tools/cloison-helper/commands.h"
#include "tools/lib/analysis/tables.h"
#include "tools/lib/output.h"

/* The kernel caches a large write in large pages, and a process would then map 2 MiB at a touch. */
#define LARGEST_WRITE_BYTES (32 * 1024UL)

/* Pads with zeros first: the output is a pipe, which cannot seek. */
static bool write_at(int fd, uint64_t *written, uint64_t offset, const void *bytes, size_t size)
{
    static const char zeros[PAGE_BYTES];
    size_t gap = offset - *written;
    *written = offset + size;
    bool is_written = write_whole(fd, zeros, gap);
    for (size_t at = 0; is_written && at < size; at += LARGEST_WRITE_BYTES)
        is_written = write_whole(fd, (const char *)bytes + at,
                                 size - at < LARGEST_WRITE_BYTES ? size - at : LARGEST_WRITE_BYTES);
    return is_written;
}

static uint64_t plan_offset(const struct plan *plan)
{
    return align_up(plan->tables_offset + plan->tables_size, sizeof(uint64_t));
}

static bool write_plan(int fd, const struct draft *draft, size_t object_size)
{
    const struct plan *plan = &draft->plan;
    uint64_t written = 0;
    return write_at(fd, &written, 0, draft->rewrite.file, object_size) &&
           write_at(fd, &written, plan->gates_offset, draft->rewrite.gates.items,
                    draft->rewrite.gates.count) &&
           write_at(fd, &written, plan->tables_offset, draft->tables.items, draft->tables.count) &&
           write_at(fd, &written, plan_offset(plan), plan, sizeof *plan);
}

int command_analyze(char **words)
{
    const char *path = words[0], *cache_file = words[2];
    static struct elf_object object;
    static struct draft draft;
    object_read(&object, given_descriptor(HELPER_INPUT), path);
    draft_plan(&draft, &object, words[3] && strcmp(words[3], EVERY_SYSCALL_WORD) == 0);

    struct plan *plan = &draft.plan;
    plan->key = strtoull(words[1], NULL, 16);
    plan->gates_offset = align_up(object.file_size, PAGE_BYTES);
    plan->gates_size = (uint32_t)align_up(draft.rewrite.gates.count, PAGE_BYTES);
    plan->tables_offset = plan->gates_offset + plan->gates_size;
    plan->tables_size = (uint32_t)draft.tables.count;

    int entry = cache_begin(cache_file);
    if (entry >= 0 && write_plan(entry, &draft, object.file_size) &&
        cache_commit(entry, cache_file, plan_stamp(plan->key, plan_offset(plan) + sizeof *plan)))
        return 0;
    /* With no cache the program only starts more slowly. */
    if (!write_plan(given_descriptor(HELPER_OUTPUT), &draft, object.file_size))
        refuse("%s: cannot pass its gates on: %s", path, strerror(errno));
    return 0;
}
