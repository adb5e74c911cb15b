/* Writes an object's plan (formats/plan.h). */
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "launch/helper.h"
#include "launch/prepared.h"
#include "tools/cloison-helper/cache.h"
#include "tools/cloison-helper/commands.h"
#include "tools/cloison-helper/forecast.h"
#include "tools/lib/analysis/tables.h"
#include "tools/lib/output.h"

/* The kernel caches a large write in large pages, and a process would then map 2 MiB at a touch. */
#define LARGEST_WRITE_BYTES (32 * 1024UL)

struct output {
    int fd;
    bool is_pipe;
    uint64_t written;
};

/* Fills a gap with zeros, or in a file with a hole, which takes neither memory nor disk. */
static bool skip_to(struct output *output, uint64_t offset)
{
    static const char zeros[PAGE_BYTES];
    if (!output->is_pipe && output->written != offset)
        return lseek(output->fd, (off_t)offset, SEEK_SET) >= 0;
    for (uint64_t at = output->written; at < offset; at += sizeof zeros)
        if (!write_whole(output->fd, zeros, least(offset - at, sizeof zeros)))
            return false;
    return true;
}

static bool write_at(struct output *output, uint64_t offset, const void *bytes, size_t size)
{
    bool is_written = skip_to(output, offset);
    output->written = offset + size;
    for (size_t at = 0; is_written && at < size; at += LARGEST_WRITE_BYTES)
        is_written = write_whole(output->fd, (const char *)bytes + at,
                                 least(size - at, LARGEST_WRITE_BYTES));
    return is_written;
}

static struct elf_object object;
static struct draft draft;
static bool is_prepared;
static enum plan_variant variant_ahead;

static uint64_t plan_offset(const struct plan *plan)
{
    return is_prepared ? prepared_original_offset(plan) + object.file_size
                       : align_up(plan->tables_offset + plan->tables_size, sizeof(uint64_t));
}

static bool write_plan(int fd, bool is_pipe)
{
    const struct plan *plan = &draft.plan;
    struct output output = {fd, is_pipe, 0};
    size_t at = 0;
    list_each (pages, &object.data_pages) {
        if (!write_at(&output, at, draft.rewrite.file + at, pages->start - at))
            return false;
        at = pages->end;
    }
    return write_at(&output, at, draft.rewrite.file + at, object.file_size - at) &&
           write_at(&output, plan->gates_offset, draft.rewrite.gates.items,
                    draft.rewrite.gates.count) &&
           write_at(&output, plan->tables_offset, draft.tables.items, draft.tables.count) &&
           (!is_prepared ||
            write_at(&output, prepared_original_offset(plan), object.file, object.file_size)) &&
           write_at(&output, plan_offset(plan), plan, sizeof *plan);
}

static enum plan_variant variant_in(char **words)
{
    return words[3] ? (enum plan_variant)text_number(words[3]) : VARIANT_USUAL;
}

static bool narrows_shares(enum plan_variant variant)
{
    return VARIANT_WITHOUT_ADDITIONS(variant) == VARIANT_NARROWS_SHARES;
}

static void make_plan(uint64_t key, enum plan_variant variant)
{
    draft_plan(&draft, &object, variant | (is_prepared ? VARIANT_FOR_CAGES : 0),
               is_prepared || narrows_shares(variant));

    struct plan *plan = &draft.plan;
    plan->key = key;
    plan->gates_offset = align_up(object.file_size, PAGE_BYTES);
    plan->gates_size = (uint32_t)align_up(draft.rewrite.gates.count, PAGE_BYTES);
    plan->tables_offset = plan->gates_offset + plan->gates_size;
    plan->tables_size = (uint32_t)draft.tables.count;
}

static bool commit_plan(int entry, const char *path, uid_t owner)
{
    const struct plan *plan = &draft.plan;
    return cache_commit(entry, path, plan_stamp(plan->key, plan_offset(plan) + sizeof *plan),
                        owner);
}

/* One of the libraries that the runtime is likely to ask for next. */
static void analyze_ahead(const struct forecast_job *job)
{
    int fd = open(job->path, O_RDONLY | O_NONBLOCK);
    if (fd >= 0 && cache_lock(job->entry, false) && forecast_is_due(job, fd)) {
        draft_free(&draft);
        object_free(&object);
        object_read(&object, fd, job->path);
        make_plan(job->key, variant_ahead);
        int entry = cache_begin(job->entry);
        if (entry >= 0 && write_plan(entry, false))
            commit_plan(entry, job->entry, geteuid());
        close(entry);
    }
    cache_end();
    close(fd);
}

/*
 * The entry gets its name last. So processes that start together wait for this one, and then find
 * all that they need.
 */
int command_analyze(char **words)
{
    if (narrows_shares(variant_in(words)))
        variant_ahead = variant_in(words) & ~(unsigned)VARIANT_GATES_ALL;
    atexit(cache_end);
    cache_lock(words[2], true);
    if (cache_has(words[2], strtoull(words[1], NULL, 16)))
        return 0;
    object_read(&object, given_descriptor(HELPER_INPUT), words[0]);
    int entry = cache_begin(words[2]);
    struct forecast *forecast =
        entry >= 0 && words[3] && words[4]
            ? forecast_start(&object, dirname(strdupa(words[2])), strtoull(words[4], NULL, 16),
                             variant_ahead, analyze_ahead)
            : NULL;
    make_plan(strtoull(words[1], NULL, 16), variant_in(words));
    bool is_written = entry >= 0 && write_plan(entry, false);
    size_t added = 1 + (forecast ? forecast_finish(forecast) : 0);
    if (is_written && commit_plan(entry, words[2], geteuid())) {
        cache_prune(words[2], draft.plan.key, added);
        return 0;
    }
    /* With no cache the program only starts more slowly. */
    cache_end();
    if (!write_plan(given_descriptor(HELPER_OUTPUT), true))
        refuse("%s: cannot pass its gates on: %s", words[0], strerror(errno));
    return 0;
}

/*
 * Describes, as one file, who may read the object: it or a folder on the way may keep others out.
 * A folder that holds the cache too guards the entry as well as the object.
 */
static bool find_readers(struct stat *readers, const char *entry_path)
{
    char path[PATH_MAX], cache[PATH_MAX], *slash;
    if (fstat(given_descriptor(HELPER_INPUT), readers) != 0 || !realpath(object.path, path) ||
        !realpath(dirname(strdupa(entry_path)), cache))
        return false;
    while ((slash = strrchr(path, '/'))) {
        *slash = '\0';
        const char *rest = text_after(cache, path);
        struct stat folder;
        if (rest && (!*rest || *rest == '/'))
            break;
        if (stat(path, &folder) != 0)
            return false;
        if (folder.st_mode & S_IXOTH)
            continue;
        if (readers->st_mode & S_IROTH)
            *readers =
                (struct stat){.st_uid = folder.st_uid, .st_gid = folder.st_gid, .st_mode = S_IRGRP};
        if (folder.st_gid != readers->st_gid || !(folder.st_mode & S_IXGRP))
            readers->st_mode = 0;
    }
    return true;
}

/* A closed copy of an object must not take the entry away from the users of an open one. */
static bool is_open_already(int copy, const char *entry_path)
{
    int entry = open(entry_path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    struct stat file;
    bool is_open =
        entry >= 0 && fstat(entry, &file) == 0 && (file.st_mode & S_IROTH) &&
        (uint64_t)file.st_size == plan_offset(&draft.plan) + sizeof draft.plan &&
        prepared_is_same(copy, object.file_size, entry, prepared_original_offset(&draft.plan));
    close(entry);
    return is_open;
}

/* An entry holds a copy of its object, so only those who may read the object may read it. */
static bool open_to_readers(int entry, const char *entry_path, int copy, uid_t *owner)
{
    struct stat readers;
    if (!find_readers(&readers, entry_path))
        return false;
    if ((readers.st_mode & S_IROTH) || is_open_already(copy, entry_path))
        return fchmod(entry, 0644) == 0;
    if (*owner != 0)
        return true;
    *owner = readers.st_uid;
    return fchown(entry, readers.st_uid, readers.st_gid) == 0 &&
           fchmod(entry, 0600 | (readers.st_mode & S_IRGRP)) == 0;
}

/* The file's owner could otherwise have one thing analysed, and another recorded. */
static int snapshot(int fd, const char *path)
{
    int copy = memfd_create("object", 0);
    ssize_t count = copy;
    for (off_t at = 0; copy >= 0 && (count = sendfile(copy, fd, &at, INT32_MAX)) > 0;)
        continue;
    if (count < 0)
        refuse("%s: cannot copy it to analyse it: %s", path, strerror(errno));
    return copy;
}

int command_prepare(char **words)
{
    is_prepared = true;
    int copy = snapshot(given_descriptor(HELPER_INPUT), words[0]);
    object_read(&object, copy, words[0]);
    make_plan(strtoull(words[1], NULL, 16), variant_in(words));
    atexit(cache_end);
    uid_t owner = geteuid();
    int entry = cache_begin(words[2]);
    if (entry >= 0 && open_to_readers(entry, words[2], copy, &owner) && write_plan(entry, false) &&
        commit_plan(entry, words[2], owner)) {
        cache_prune(words[2], draft.plan.key, 1);
        return 0;
    }
    /* Not by refuse, which would leave the unfinished entry behind. */
    say("%s: cannot write %s: %s", words[0], words[2], strerror(errno));
    return EXIT_CLOISON_FAILED;
}
