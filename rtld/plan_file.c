#include "rtld/plan_file.h"

#include "base/sys.h"
#include "base/text.h"
#include "launch/helper.h"
#include "rtld/runtime.h"

#define LONGEST_ENTRY_NAME 100

/* The loader's lock guards these; a thread's stack may be small. */
static char entry_path[PATH_MAX];
static char key_text[24];

/* Any change to a file moves its change time, which no program can set back. */
static uint64_t hash_identity(uint64_t hash, const struct stat *file)
{
    const uint64_t identity[] = {file->st_dev, file->st_ino, (uint64_t)file->st_size,
                                 (uint64_t)file->st_ctim.tv_sec, (uint64_t)file->st_ctim.tv_nsec};
    return hash_bytes(hash, identity, sizeof identity);
}

static uint64_t analyzer_hash(void)
{
    static uint64_t hash;
    if (!hash) {
        struct stat helper = {0};
        text_format(entry_path, sizeof entry_path, "%s" HELPER_PATH, session->home);
        sys_stat(entry_path, &helper);
        hash = hash_identity(HASH_START, &helper);
    }
    return hash;
}

static bool read_plan(struct plan *plan, int fd, uint64_t key, struct stat *file)
{
    return sys(fstat, fd, file) == 0 && (size_t)file->st_size >= sizeof *plan &&
           sys(pread64, fd, plan, sizeof *plan, (size_t)file->st_size - sizeof *plan) == sizeof *plan &&
           plan->magic == PLAN_MAGIC && plan->version == PLAN_VERSION && plan->key == key;
}

/* An entry is code that will run as us, so nobody else may have been able to write it. */
static int open_entry(struct plan *plan, uint64_t key)
{
    struct stat file = {0};
    int fd = sys_open(entry_path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0 || (read_plan(plan, fd, key, &file) && file.st_uid == sys(geteuid) &&
                   !(file.st_mode & (S_IWGRP | S_IWOTH)) &&
                   file.st_mtime == plan_seal(key, (uint64_t)file.st_size)))
        return fd;
    sys(close, fd);
    return -1;
}

int plan_file_open(struct plan *plan, int object_fd, const char *path)
{
    struct stat file = {0};
    sys(fstat, object_fd, &file);
    /* The top bit gives every key the same number of digits. */
    uint64_t key = hash_identity(analyzer_hash(), &file) | 1ULL << 63;
    text_format(key_text, sizeof key_text, "%lx", key);
    if (!*session->cache || !text_format(entry_path, sizeof entry_path, "%s/%s.plan.%.*s", session->cache,
                                         key_text, LONGEST_ENTRY_NAME, text_file_name(path)))
        *entry_path = '\0';
    int fd = open_entry(plan, key);
    if (fd >= 0)
        return fd;

    int output = (int)sys(memfd_create, "cloison-plan", MFD_CLOEXEC);
    if (output < 0)
        refuse("%s: cannot be compartmentalized: %s", path, text_error(output));
    const char *request[] = {"cloison-helper", "analyze", path, key_text, entry_path, NULL};
    helper_run(session, request, output, object_fd);
    if (read_plan(plan, output, key, &file))
        return output;
    sys(close, output);
    fd = open_entry(plan, key);
    if (fd < 0)
        refuse("%s: cannot be compartmentalized: %s was removed or changed", path, entry_path);
    return fd;
}
