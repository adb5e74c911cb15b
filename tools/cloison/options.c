#include "tools/cloison/options.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/sys.h"
#include "launch/cache_entry.h"
#include "launch/helper.h"
#include "tools/cloison/table_cache.h"
#include "tools/lib/cache_folder.h"
#include "tools/lib/has_keys.h"
#include "tools/lib/helper_words.h"

void *checked(void *memory)
{
    if (!memory)
        refuse("%s", strerror(ENOMEM));
    return memory;
}

/* The program may change its folder before the file is used. */
static void make_absolute(char *absolute, const char *path)
{
    if (*path != '/' && !getcwd(absolute, PATH_MAX))
        refuse("%s: the current folder: %s", path, strerror(errno));
    size_t used = *path == '/' ? 0 : strlen(absolute);
    if (!text_format(absolute + used, PATH_MAX - used, "%s%s", used ? "/" : "", path))
        refuse("%s: %s", path, strerror(ENAMETOOLONG));
}

void take_file(char *absolute, const char *option)
{
    if (!*optarg)
        refuse("%s needs the name of a file", option);
    if (*absolute)
        refuse("%s may be given only once", option);
    make_absolute(absolute, optarg);
}

int descriptor_named(const char *path)
{
    const char *number = text_after(path, "/dev/fd/") ? text_after(path, "/dev/fd/")
                                                      : text_after(path, "/proc/self/fd/");
    if (number)
        return (int)text_number(number);
    return strcmp(path, "/dev/stdout") == 0   ? STDOUT_FILENO
           : strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO
                                              : -1;
}

void refuse_option(int option, char **words)
{
    const char *word = words[optind - 1];
    if (option == ':')
        refuse("%s needs a value", word);
    if (optopt && text_after(word, "--") && strchr(word, '='))
        refuse("%s: this option takes no value", word);
    const char letter[] = {'-', (char)optopt, '\0'};
    refuse("unknown option '%s'; `cloison %s --help` lists them", optopt ? letter : word, words[0]);
}

/* Asking with prctl could itself be fatal, so that comes last. */
static bool is_under_seccomp(void)
{
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return prctl(PR_GET_SECCOMP) != 0;
    bool is_filtered = false;
    for (char line[128]; fgets(line, sizeof line, status);)
        is_filtered |= strcmp(line, "Seccomp:\t2\n") == 0;
    fclose(status);
    return is_filtered;
}

#define MOST_LINKS 40

static void add_own_path(struct session *session, const char *path)
{
    char *end = session->own_files;
    while (*end)
        end += strlen(end) + 1;
    if (!text_format(end, (size_t)(session->own_files + sizeof session->own_files - 1 - end), "%s",
                     path))
        refuse("%s: the paths of the policies take more than %lu bytes together", path,
               sizeof session->own_files);
}

void add_own_file(struct session *session, const char *name)
{
    char rest[PATH_MAX], found[PATH_MAX] = "", target[PATH_MAX];
    make_absolute(rest, name);
    for (int links = 0; *rest && links < MOST_LINKS;) {
        size_t used = strlen(found), length = strcspn(rest + 1, "/") + 1;
        text_format(found + used, sizeof found - used, "%.*s", (int)length, rest);
        memmove(rest, rest + length, strlen(rest + length) + 1);
        /* No link is left in what has been found, so ".." undoes its last step. */
        bool is_up = strcmp(found + used, "/..") == 0;
        if (is_up || strcmp(found + used, "/.") == 0 || length == 1) {
            found[used] = '\0';
            if (is_up && used)
                *strrchr(found, '/') = '\0';
            continue;
        }
        ssize_t size = readlink(found, target, sizeof target - 1);
        if (size <= 0)
            continue;
        links++;
        add_own_path(session, found);
        found[*target == '/' ? 0 : used] = '\0';
        text_format(target + size, sizeof target - (size_t)size, "%s", rest);
        text_format(rest, sizeof rest, "/%s", target);
    }
    if (*found)
        add_own_path(session, found);
}

bool filter_kills_for_keys(const struct session *session)
{
    /* The child sends no signal when it ends, and leaves no core file. */
    long child = session->has_foreign_filter ? sys(clone, 0) : -1;
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        sys_has_protection_keys();
        sys_exit(0);
    }
    int status = 0;
    return child > 0 && waitpid((pid_t)child, &status, __WALL) > 0 && WIFSIGNALED(status);
}

struct session *session_new(const char *home)
{
    struct session *session = checked(sys_allocate(sizeof *session));
    session->magic = SESSION_MAGIC;
    session->version = SESSION_VERSION;
    session->follow = true;
    session->has_seccomp_filter = session->has_foreign_filter = is_under_seccomp();
    text_format(session->home, sizeof session->home, "%s", home);
    if (strpbrk(home, ":$"))
        refuse("%s: the system's loader cannot load the runtime from a path with ':' or '$'", home);
    char cache[PATH_MAX];
    cache_folder(cache, sizeof cache);
    if (*cache) {
        make_absolute(session->cache, cache);
        add_own_file(session, cache);
    }
    add_own_file(session, SYSTEM_CACHE);
    add_own_file(session, USER_CACHE_PREFIX "*");
    session->is_roots = geteuid() == 0;
    static const char *const parts[] = {RUNTIME_PATH, AUDITING_RUNTIME_PATH,        TRIPWIRE_PATH,
                                        HELPER_PATH,  HELPERS_FOLDER POLICY_READER, FRONT_PATH};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (text_format(cache, sizeof cache, "%s%s", home, parts[i]))
            add_own_path(session, cache);
    return session;
}

/* Returns what cloison-policy makes of them. `folder` may be NULL. */
static struct bytes read_policies(struct session *session, const char *folder,
                                  const char *const *policies)
{
    size_t count = 0;
    struct stat file;
    for (; policies[count]; count++)
        if (stat(policies[count], &file) == 0 && S_ISREG(file.st_mode))
            add_own_file(session, policies[count]);
    const char **request = checked(calloc(count + 4, sizeof *request));
    request[0] = POLICY_READER;
    request[1] = folder ? READ_POLICY_FOLDER : READ_POLICY_FILES;
    request[2] = folder;
    memcpy(request + (folder ? 3 : 2), policies, count * sizeof *policies);
    struct bytes output =
        folder ? helper_run(session, request, -1) : table_cache_read(session, policies, request);
    free(request);
    return output;
}

static struct session *extend(struct session *session, const char *tables, size_t size)
{
    session->policy_size = size;
    session = memcpy(checked(malloc(sizeof *session + size)), session, sizeof *session);
    memcpy(session + 1, tables, size);
    return session;
}

struct session *session_with_policies(struct session *session, const char *const *policies)
{
    if (!*policies)
        return session;
    struct bytes table = read_policies(session, NULL, policies);
    return extend(session, table.start, table.size);
}

struct session *session_with_policy_folder(struct session *session, const char *const *policies,
                                           const char *folder)
{
    struct bytes output = read_policies(session, folder, policies);
    size_t size = output.size - sizeof(uint64_t);
    session->folder_size = size - *(const uint64_t *)output.start;
    add_own_file(session, folder);
    DIR *files = opendir(folder);
    char path[PATH_MAX];
    for (const struct dirent *entry; files && (entry = readdir(files));)
        if (entry->d_type == DT_LNK && fnmatch("*.json", entry->d_name, 0) == 0 &&
            text_format(path, sizeof path, "%s/%s", folder, entry->d_name))
            add_own_file(session, path);
    if (files)
        closedir(files);
    return extend(session, output.start + sizeof(uint64_t), size);
}
