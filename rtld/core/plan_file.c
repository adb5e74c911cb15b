#include "rtld/core/plan_file.h"

#include "launch/helper.h"
#include "launch/prepared.h"
#include "rtld/core/code.h"
#include "rtld/core/process.h"

#define LONGEST_ENTRY_NAME 100

/* The loader's lock guards these; a thread's stack may be small. */
static char entry_path[PATH_MAX];
static char key_text[24];

/* Any change to a file moves its change time, which no program can set back. */
static uint64_t hash_identity(uint64_t hash, const struct stat *file)
{
    hash = hash_bytes(hash, &file->st_dev, sizeof file->st_dev);
    hash = hash_bytes(hash, &file->st_ino, sizeof file->st_ino);
    hash = hash_bytes(hash, &file->st_size, sizeof file->st_size);
    return hash_bytes(hash, &file->st_ctim, sizeof file->st_ctim);
}

/* A mapping that goes past the file's end would fault. Only the stamp vouches for the rows. */
static bool fits_its_file(const struct plan *plan, uint64_t file_size)
{
    for (size_t i = 0; i < PLAN_TABLE_COUNT; i++)
        if (!lies_within(plan->tables[i].offset, plan->tables[i].count, plan->tables_size))
            return false;
    return (plan->gates_offset | plan->tables_offset) % PAGE_BYTES == 0 &&
           lies_within(plan->gates_offset, plan->gates_size, file_size) &&
           lies_within(plan->tables_offset, plan->tables_size, file_size) &&
           plan->soname < plan->tables[PLAN_STRINGS].count &&
           plan->allocator_function < plan->tables[PLAN_STRINGS].count &&
           plan->head_size <= PLAN_HEAD_BYTES;
}

static bool read_plan(struct plan *plan, int fd, uint64_t key, struct stat *file)
{
    return sys(fstat, fd, file) == 0 && (size_t)file->st_size >= sizeof *plan &&
           sys_read_at(fd, plan, sizeof *plan, (size_t)file->st_size - sizeof *plan) ==
               sizeof *plan &&
           plan->magic == PLAN_MAGIC && plan->version == PLAN_VERSION && plan->key == key &&
           fits_its_file(plan, (uint64_t)file->st_size);
}

/* An entry is code that will run as us, so nobody else may have been able to write it. */
static int open_entry(struct plan *plan, uint64_t key, bool may_be_roots)
{
    struct stat file = {0};
    int fd = sys_open(entry_path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0 || (read_plan(plan, fd, key, &file) &&
                   ((may_be_roots && file.st_uid == 0) || file.st_uid == sys(geteuid)) &&
                   !(file.st_mode & (S_IWGRP | S_IWOTH)) &&
                   file.st_mtime == plan_stamp(key, (uint64_t)file.st_size)))
        return fd;
    sys(close, fd);
    return -1;
}

static int open_prepared(struct plan_file *file, const char *folder, int object_fd, size_t size)
{
    uint64_t key = prepared_key(object_fd, size, file->hooks_every_syscall);
    bool has_name = *folder && text_format(entry_path, sizeof entry_path, "%s/%lx" PREPARED_SUFFIX,
                                           folder, key);
    int fd = has_name ? open_entry(&file->plan, key, true) : -1;
    struct stat entry = {0};
    uint64_t offset = prepared_original_offset(&file->plan);
    if (fd < 0 || (sys(fstat, fd, &entry) == 0 &&
                   (uint64_t)entry.st_size == offset + size + sizeof file->plan &&
                   prepared_is_same(object_fd, size, fd, offset)))
        return fd;
    sys(close, fd);
    return -1;
}

static void name_entry(const char *path)
{
    if (!*session->cache ||
        !text_format(entry_path, sizeof entry_path, "%s/%s.plan.%.*s", session->cache, key_text,
                     LONGEST_ENTRY_NAME, text_file_name(path)))
        *entry_path = '\0';
}

/* Returns false if the helper has written the plan to `entry`, and not handed it over. */
static bool analyze(struct plan_file *file, int object_fd, const char *path, const char *entry)
{
    const char *variant = file->hooks_every_syscall ? EVERY_SYSCALL_WORD : NULL;
    const char *request[] = {"cloison-helper", "analyze", path, key_text, entry, variant, NULL};
    bytes_free(file->bytes);
    file->bytes = helper_run(session, request, object_fd);
    if (file->bytes.size < sizeof file->plan)
        return false;
    memcpy(&file->plan, file->bytes.start + file->bytes.size - sizeof file->plan,
           sizeof file->plan);
    if (file->plan.magic != PLAN_MAGIC || file->plan.version != PLAN_VERSION)
        refuse("the runtime and its helper are of different versions");
    return true;
}

void plan_file_open(struct plan_file *file, int object_fd, const char *path)
{
    struct stat object = {0};
    sys(fstat, object_fd, &object);
    uint64_t key = hash_identity(analyzer_id + file->hooks_every_syscall, &object) | KEY_TOP_BIT;
    text_format(key_text, sizeof key_text, "%lx", key);
    name_entry(path);
    file->bytes = (struct bytes){0};
    if ((file->fd = open_entry(&file->plan, key, false)) >= 0 ||
        (file->fd = open_prepared(file, session->cache, object_fd, (size_t)object.st_size)) >= 0 ||
        (file->fd = open_prepared(file, SYSTEM_CACHE, object_fd, (size_t)object.st_size)) >= 0)
        return;
    name_entry(path);
    if (analyze(file, object_fd, path, entry_path))
        return;
    /* Another process may have removed or replaced the new entry already. */
    file->fd = open_entry(&file->plan, key, false);
    if (file->fd < 0 && !analyze(file, object_fd, path, ""))
        refuse("%s: cannot be compartmentalized: the helper made no plan", path);
}

void plan_file_close(const struct plan_file *file)
{
    if (file->fd >= 0)
        sys(close, file->fd);
    bytes_free(file->bytes);
}

void *plan_file_map(const struct plan_file *file, uintptr_t address, size_t size, int protection,
                    uint64_t offset)
{
    int flags = MAP_PRIVATE | (address ? MAP_FIXED : 0);
    void *pages =
        file->fd >= 0 ? sys_map(address, size, protection, flags, file->fd, offset) : NULL;
    if (pages || (file->fd >= 0 && !(protection & PROT_EXEC)))
        return pages;
    /* There is no entry, or its mount is noexec. */
    char *mapped =
        file->fd >= 0 ? sys_map(0, size, PROT_READ, MAP_PRIVATE, file->fd, offset) : NULL;
    if (mapped || file->fd < 0)
        pages = sys_map(address, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
    if (pages)
        memcpy(pages, mapped ? mapped : file->bytes.start + offset, size);
    if (mapped)
        sys(munmap, mapped, size);
    return pages && code_finish((uintptr_t)pages, size, protection) ? pages : NULL;
}
