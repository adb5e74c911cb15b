#include "rtld/core/plan_file.h"

#include "launch/cache_entry.h"
#include "launch/helper.h"
#include "rtld/core/code.h"
#include "rtld/core/process.h"

/* The loader's lock guards these; a thread's stack may be small. */
static char entry_path[PATH_MAX];
static char key_text[24], analyzer_text[24];

static int open_prepared(struct plan_file *file, const char *folder, int object_fd, size_t size)
{
    if (file->variant & VARIANT_GATES_ALL)
        return -1;
    bool is_second = VARIANT_WITHOUT_ADDITIONS(file->variant) == VARIANT_EVERY_SYSCALL;
    uint64_t key = prepared_key(analyzer_id + is_second, object_fd, size);
    bool has_name = *folder && text_format(entry_path, sizeof entry_path, "%s/%lx" PREPARED_SUFFIX,
                                           folder, key);
    int fd = has_name ? cache_entry_open(entry_path, &file->plan, key, true) : -1;
    struct stat entry = {0};
    uint64_t offset = prepared_original_offset(&file->plan);
    if (fd < 0 || (sys(fstat, fd, &entry) == 0 &&
                   (uint64_t)entry.st_size == offset + size + sizeof file->plan &&
                   prepared_is_same(object_fd, size, fd, offset)))
        return fd;
    sys(close, fd);
    return -1;
}

static bool has_no_capability(void)
{
    struct bytes status = {0};
    int fd = sys_open("/proc/self/status", O_RDONLY);
    bool has_none = fd >= 0 && bytes_read(&status, fd) == 0 &&
                    *text_find(status.start, "\nCapPrm:\t0000000000000000\n");
    sys(close, fd);
    bytes_free(status);
    return has_none;
}

/*
 * Root's cache is closed to other users, so a program that starts as one uses that user's own. It
 * must have no right that the user lacks, since the user can write its plans. A process that gives
 * up its rights later may keep secrets or a way back, and so the choice is made once. In a user
 * namespace that does not map root, other users' files could pass for ours.
 */
static const char *own_folder(void)
{
    static const char *folder;
    static char users[sizeof USER_CACHE_PREFIX + 10];
    if (folder)
        return folder;
    struct stat status = {0};
    long user = session->is_roots ? sys(geteuid) : 0;
    bool needs_own =
        user > 0 && (sys_stat(session->cache, &status) != 0 || status.st_uid != user) &&
        sys_stat(USER_CACHE_PARENT, &status) == 0 && status.st_uid == 0 && has_no_capability();
    text_format(users, sizeof users, USER_CACHE_PREFIX "%lu", user);
    return folder = needs_own ? users : session->cache;
}

static int open_own(struct plan_file *file, uint64_t key, const char *path)
{
    cache_entry_name(entry_path, own_folder(), key, path);
    return cache_folder_is_genuine(own_folder())
               ? cache_entry_open(entry_path, &file->plan, key, false)
               : -1;
}

/* Returns false if the helper has written the plan to `entry`, and not handed it over. */
static bool analyze(struct plan_file *file, int object_fd, const char *path, const char *entry)
{
    const char variant[] = {(char)('0' + file->variant / 10), (char)('0' + file->variant % 10), 0};
    const char *request[] = {"cloison-helper", "analyze",     path, key_text, entry,
                             variant,          analyzer_text, NULL};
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
    uint64_t key = cache_entry_key(analyzer_id + file->variant, &object);
    text_format(key_text, sizeof key_text, "%lx", key);
    file->bytes = (struct bytes){0};
    if ((file->fd = open_own(file, key, path)) >= 0 ||
        (file->fd = open_prepared(file, session->cache, object_fd, (size_t)object.st_size)) >= 0 ||
        (file->fd = open_prepared(file, SYSTEM_CACHE, object_fd, (size_t)object.st_size)) >= 0)
        return;
    cache_entry_name(entry_path, own_folder(), key, path);
    text_format(analyzer_text, sizeof analyzer_text, "%lx", analyzer_id);
    if (analyze(file, object_fd, path, entry_path))
        return;
    /* Another process may have removed or replaced the new entry already. */
    file->fd = open_own(file, key, path);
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
    /* perf takes the lowest mapping of a file for the object's, so it must see no gate or table. */
    bool is_mapped = file->fd >= 0 && !(session->profile && offset >= file->plan.gates_offset);
    void *pages = is_mapped ? sys_map(address, size, protection, flags, file->fd, offset) : NULL;
    if (pages || (is_mapped && !(protection & PROT_EXEC)))
        return pages;
    /* Or there is no entry, or its mount is noexec. */
    long at = sys_map_trusted(address, size, flags);
    pages = at < 0 ? NULL : (void *)at;
    if (pages && file->fd < 0)
        memcpy(pages, file->bytes.start + offset, size);
    else if (pages && sys_read_at(file->fd, pages, size, offset) != (long)size)
        return NULL;
    return pages && code_finish((uintptr_t)pages, size, protection) ? pages : NULL;
}
