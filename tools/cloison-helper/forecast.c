#include "tools/cloison-helper/forecast.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <libgen.h>
#include <sched.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launch/cache_entry.h"
#include "tools/cloison-helper/cache.h"
#include "tools/cloison-helper/memory.h"

/* A worker takes about ten times its object's size in memory. */
#define MOST_WORKERS 16
/* Less than this is not worth another worker, which has to learn each form of instruction anew. */
#define BYTES_PER_WORKER (256 * 1024UL)

struct forecast {
    const char *folder, *system_folder;
    uint64_t analyzer, variant, bytes;
    void *names; /* A tree of those that have been looked for. */
    LIST(struct forecast_job) jobs;
    size_t *jobs_taken; /* Shared with the workers. */
    void (*work)(const struct forecast_job *job);
};

/* What the loader reads to find an object's libraries. */
struct needs {
    LIST(char *) names;
    char *search_path;
};

/* False if the loader would pass over the file. A damaged one needs nothing. */
static bool read_needs(int fd, struct needs *needs)
{
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    const Elf64_Ehdr *header = elf64_getehdr(elf);
    bool is_library = header && header->e_machine == ARCH_ELF_MACHINE && header->e_type == ET_DYN;
    for (Elf_Scn *section = NULL; is_library && (section = elf_nextscn(elf, section));) {
        const Elf64_Shdr *about = elf64_getshdr(section);
        Elf_Data *data = about && about->sh_type == SHT_DYNAMIC ? elf_getdata(section, NULL) : NULL;
        GElf_Dyn entry;
        for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
            const char *text = elf_strptr(elf, about->sh_link, entry.d_un.d_val);
            if (text && entry.d_tag == DT_NEEDED)
                list_add(&needs->names, policy_format("%s", text));
            else if (text && (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH))
                needs->search_path = policy_format("%s", text);
        }
    }
    elf_end(elf);
    return is_library;
}

static bool is_prepared_in(const char *folder, uint64_t key)
{
    char path[PATH_MAX];
    struct stat file;
    return text_format(path, sizeof path, "%s/%lx" PREPARED_SUFFIX, folder, key) &&
           stat(path, &file) == 0;
}

bool forecast_is_due(const struct forecast_job *job, int fd)
{
    struct stat file;
    return fstat(fd, &file) == 0 && cache_entry_key(job->analyzer, &file) == job->key &&
           !cache_has(job->entry, job->key);
}

static void add_needs(struct forecast *forecast, const char *needer, const struct needs *needs);

// NOLINTBEGIN(misc-no-recursion): once for each name
/* False if no library is there. One that has a plan was loaded before, and so were its own. */
static bool add_library(struct forecast *forecast, char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    char entry[PATH_MAX];
    uint64_t key = cache_entry_key(forecast->analyzer + forecast->variant, &file),
             size = (uint64_t)file.st_size;
    cache_entry_name(entry, forecast->folder, key, path);
    if (cache_has(entry, key))
        return true;
    struct needs needs = {0};
    int fd = open(path, O_RDONLY | O_NONBLOCK);
    bool is_library = fd >= 0 && read_needs(fd, &needs);
    uint64_t prepared = prepared_key(forecast->analyzer, fd, size);
    close(fd);
    if (!is_library || is_prepared_in(forecast->folder, prepared) ||
        is_prepared_in(SYSTEM_CACHE, prepared))
        return is_library;
    list_add(&forecast->jobs,
             {path, policy_format("%s", entry), forecast->analyzer + forecast->variant, key, size});
    forecast->bytes += size;
    add_needs(forecast, path, &needs);
    return true;
}

/* The helper has no environment. The needer's own folder stands in for LD_LIBRARY_PATH. */
static void search(struct forecast *forecast, const char *name, const char *origin,
                   const char *search_path)
{
    char *folders = policy_format("%s:$ORIGIN:%s", search_path ?: "", forecast->system_folder);
    for (const char *folder; (folder = strsep(&folders, ":"));) {
        const char *rest = text_after(folder, "$ORIGIN") ?: text_after(folder, "${ORIGIN}");
        if (*folder && add_library(forecast, policy_format("%s%s/%s", rest ? origin : "",
                                                           rest ?: folder, name)))
            return;
    }
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(left, right);
}

static void add_needs(struct forecast *forecast, const char *needer, const struct needs *needs)
{
    const char *origin = dirname(policy_format("%s", needer));
    list_each (name, &needs->names) {
        if (tfind(*name, &forecast->names, compare_names))
            continue;
        policy_checked(tsearch(*name, &forecast->names, compare_names));
        /* Which of its two plans the C library is to have, only the runtime knows. */
        if (strcmp(*name, "libc.so.6") != 0)
            search(forecast, *name, origin, needs->search_path);
    }
}
// NOLINTEND(misc-no-recursion)

static int compare_sizes(const void *left, const void *right)
{
    const struct forecast_job *a = left, *b = right;
    return (a->size < b->size) - (a->size > b->size);
}

static void add_worker(struct forecast *forecast)
{
    pid_t parent = getpid();
    if (*forecast->jobs_taken >= forecast->jobs.count || fork() != 0)
        return;
    cache_forget();
    /* The runtime reads the helper's output to its end. */
    closefrom(0);
    for (int standard = 0; standard <= STDERR_FILENO; standard++)
        open("/dev/null", O_RDWR);
    memory_expect(forecast->jobs.items->size);
    for (size_t i; getppid() == parent &&
                   (i = __atomic_fetch_add(forecast->jobs_taken, 1, __ATOMIC_RELAXED)) <
                       forecast->jobs.count;)
        forecast->work(&forecast->jobs.items[i]);
    _exit(0);
}

static size_t processor_count(void)
{
    cpu_set_t usable;
    return sched_getaffinity(0, sizeof usable, &usable) == 0 ? (size_t)CPU_COUNT(&usable)
                                                             : MOST_WORKERS;
}

struct forecast *forecast_start(const struct elf_object *object, const char *folder,
                                uint64_t analyzer, uint64_t variant,
                                void (*work)(const struct forecast_job *job))
{
    Dl_info libc;
    if (!dladdr(gnu_get_libc_version(), &libc))
        return NULL;
    struct forecast *forecast = allocate_zeroed(sizeof *forecast);
    *forecast = (struct forecast){.folder = policy_format("%s", folder),
                                  .system_folder = dirname(policy_format("%s", libc.dli_fname)),
                                  .analyzer = analyzer,
                                  .variant = variant,
                                  .work = work};
    struct needs needs = {.search_path = (char *)(object->runpath ?: object->rpath)};
    list_each (name, &object->needed)
        list_add(&needs.names, policy_format("%s", *name));
    /* A program's $ORIGIN is where its links lead. */
    const char *real_path =
        object_entry(object) != NO_ADDRESS ? realpath(object->path, NULL) : NULL;
    add_needs(forecast, real_path ?: object->path, &needs);
    if (!forecast->jobs.count)
        return NULL;
    forecast->jobs_taken =
        sys_map(0, sizeof(size_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (!forecast->jobs_taken)
        return NULL;
    /* The largest go first, so that the workers end together. */
    qsort(forecast->jobs.items, forecast->jobs.count, sizeof *forecast->jobs.items, compare_sizes);
    size_t wanted = least(forecast->bytes / BYTES_PER_WORKER + 1, forecast->jobs.count);
    for (size_t i = least(wanted, least(processor_count(), MOST_WORKERS) - 1); i > 0; i--)
        add_worker(forecast);
    return forecast;
}

size_t forecast_finish(struct forecast *forecast)
{
    add_worker(forecast);
    while (wait(NULL) > 0)
        continue;
    return forecast->jobs.count;
}
