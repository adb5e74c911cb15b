/* Fills a cache ahead of time (launch/prepared.h). */
#include "tools/cloison-inspect/prepare.h"

#include <ftw.h>
#include <getopt.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launch/helper.h"
#include "launch/prepared.h"
#include "launch/stand_ins.h"
#include "policy/files/memory.h"
#include "tools/cloison-inspect/model.h"
#include "tools/lib/cache_folder.h"
#include "tools/lib/helper_words.h"
#include "tools/lib/path.h"

#define OPEN_FOLDERS 16

static const char help[] =
    "usage: cloison prepare [--cache PATH] PROGRAM|LIBRARY|FOLDER...\n"
    "\n"
    "Analyses programs and libraries ahead of time, without running any of their code, for runs\n"
    "that cannot do it or keep the result: in a sandbox, in a chroot or on a read-only root.\n"
    "A PROGRAM or LIBRARY is taken with the libraries that it needs. Name those that it opens\n"
    "later too. A FOLDER stands for every program and library under it.\n"
    "\n"
    "The results hold for any copy of those files, and root's hold for every user.\n"
    "\n"
    "  --cache PATH  the folder to fill; by default $CLOISON_CACHE, else " SYSTEM_CACHE "\n"
    "                for root, else the user's own cache\n"
    "\n"
    "Exits with 0 if all was prepared, and otherwise with 125 to 127.\n";

static char cache[PATH_MAX];
static const char *home, *helper;
static LIST(struct {
    uint64_t key;
    const char *path;
}) seen;
static size_t prepared_count, failed_count;

static void fail(const char *path, const char *cause)
{
    say("%s: %s", path, cause);
    failed_count++;
}

static const char *entry_path(uint64_t key)
{
    return policy_format("%s/%lx" PREPARED_SUFFIX, cache, key);
}

/* With a heap, the runtime asks for one that redirects the object's other system calls too. */
static bool has_second_plan(uint64_t key)
{
    struct plan plan;
    int fd = open(entry_path(key), O_RDONLY);
    if (fd < 0 || lseek(fd, -(off_t)sizeof plan, SEEK_END) < 0 ||
        read(fd, &plan, sizeof plan) != sizeof plan)
        refuse("cannot read %s: %s", entry_path(key), strerror(errno));
    close(fd);
    return plan.flags & PLAN_HAS_OTHER_SYSCALLS;
}

/* The helper says why if it fails. */
static bool analyze(int fd, const char *path, uint64_t key, bool hooks_every_syscall)
{
    const char *words[] = {"cloison-helper",
                           "prepare",
                           path,
                           policy_format("%lx", key),
                           entry_path(key),
                           hooks_every_syscall ? policy_format("%d", VARIANT_EVERY_SYSCALL) : NULL,
                           NULL};
    char *environment[] = {policy_format(HELPER_INPUT "=%d", fd), NULL};
    int status = 0;
    pid_t child = fork();
    if (child == 0) {
        execve(helper, (char **)words, environment);
        refuse("cannot run %s: %s", helper, strerror(errno));
    }
    if (child < 0 || waitpid(child, &status, 0) != child)
        refuse("cannot run %s: %s", helper, strerror(errno));
    if (WIFSIGNALED(status))
        say("%s: its analysis ended by signal %d", path, WTERMSIG(status));
    return status == 0;
}

static bool make_plans(int fd, size_t size, const char *path, uint64_t key)
{
    bool are_made =
        analyze(fd, path, key, false) &&
        (!has_second_plan(key) || analyze(fd, path, prepared_key(analyzer_id + 1, fd, size), true));
    failed_count += !are_made;
    return are_made;
}

static void prepare_object(int fd, const char *path)
{
    struct stat file = {0}, entry;
    fstat(fd, &file);
    uint64_t key = prepared_key(analyzer_id, fd, (size_t)file.st_size);
    list_each (earlier, &seen) {
        if (earlier->key != key)
            continue;
        int other = open(earlier->path, O_RDONLY);
        if (!prepared_is_same(fd, (size_t)file.st_size, other, 0))
            fail(path, policy_format("it differs from %s, but has the same headers and build id",
                                     earlier->path));
        /* More users may be able to read this copy. */
        else if (strcmp(path, earlier->path) != 0 && stat(entry_path(key), &entry) == 0 &&
                 !(entry.st_mode & S_IROTH))
            make_plans(fd, (size_t)file.st_size, path, key);
        close(other);
        return;
    }
    list_add(&seen, {key, policy_format("%s", path)});
    prepared_count += make_plans(fd, (size_t)file.st_size, path, key);
}

/* Static programs and files of debugging information need no plan, and have nothing to load by. */
static bool is_loaded_by_loader(int fd)
{
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    const Elf64_Ehdr *header = elf64_getehdr(elf);
    const Elf64_Phdr *segments = elf64_getphdr(elf);
    size_t count = 0;
    bool is_dynamic = false;
    if (segments && header->e_machine == ARCH_ELF_MACHINE)
        elf_getphdrnum(elf, &count);
    for (size_t i = 0; i < count; i++)
        is_dynamic |= segments[i].p_type == PT_DYNAMIC && segments[i].p_filesz;
    elf_end(elf);
    return is_dynamic;
}

static void prepare_operand(const char *operand);

static void prepare_file(const char *path)
{
    /* A run with a protected heap loads that instead. */
    if (stand_in_for(path) && !strstr(path, STAND_INS_PATH))
        prepare_operand(policy_format("%s" STAND_INS_PATH "%s", home, stand_in_for(path)));
    int fd = open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0) {
        fail(path, strerror(errno));
        return;
    }
    if (is_loaded_by_loader(fd))
        prepare_object(fd, path);
    close(fd);
}

/* A chroot may have /proc and /sys mounted in it. */
static bool is_kernels(const char *folder)
{
    struct statfs mount;
    return statfs(folder, &mount) == 0 &&
           (mount.f_type == PROC_SUPER_MAGIC || mount.f_type == SYSFS_MAGIC);
}

/* A plan begins with a copy of its object, and the cache may lie in the folder. */
static int visit(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    const char *name = path + place->base;
    if (kind == FTW_D && is_kernels(path))
        return FTW_SKIP_SUBTREE;
    if (kind == FTW_DNR || kind == FTW_NS)
        fail(path, strerror(EACCES));
    else if (kind == FTW_F && S_ISREG(file->st_mode) && !strstr(name, PREPARED_SUFFIX) &&
             !strstr(name, ".plan."))
        prepare_file(path);
    return FTW_CONTINUE;
}

static void prepare_operand(const char *operand)
{
    struct stat file;
    /* A bare word that PATH has is a program, whatever the current folder holds. */
    bool is_seen = false;
    if ((strchr(operand, '/') || !executable_in_path(operand, &is_seen)) &&
        stat(operand, &file) == 0 && S_ISDIR(file.st_mode)) {
        /* In a chroot, a link leads elsewhere than it does from here. */
        if (nftw(policy_format("%s/.", operand), visit, OPEN_FOLDERS,
                 FTW_PHYS | FTW_ACTIONRETVAL) != 0)
            fail(operand, strerror(errno));
        return;
    }
    struct model model = {0};
    load_objects(&model, operand);
    if (model.is_static || model.is_pure_capability)
        say("%s needs no analysis: it is %s", model.program,
            model.is_static ? "statically linked" : "a CHERI program");
    else
        list_each (object, &model.objects)
            prepare_file((*object)->facts.path);
}

static void read_options(int count, char **words)
{
    static const struct option options[] = {
        {"cache", required_argument, NULL, 'c'}, {"help", no_argument, NULL, 'h'}, {0}};
    const char *chosen = getenv("CLOISON_CACHE");
    for (int option; (option = getopt_long(count, words, ":h", options, NULL)) != -1;) {
        if (option == 'h')
            exit(fputs(help, stdout) == EOF || fflush(stdout) != 0 ? EXIT_CLOISON_FAILED : 0);
        if (option != 'c')
            refuse("%s %s; see 'cloison prepare --help'", words[optind - 1],
                   option == ':' ? "needs a value" : "is not an option");
        if (!*optarg)
            refuse("--cache needs the name of a folder");
        chosen = optarg;
    }
    if (optind == count)
        refuse("give a program, a library or a folder; see 'cloison prepare --help'");
    if (!(chosen && *chosen) && geteuid() == 0)
        chosen = SYSTEM_CACHE;
    if (!(chosen && *chosen))
        cache_folder(cache, sizeof cache);
    else if (!text_format(cache, sizeof cache, "%s", chosen))
        refuse("%s: %s", chosen, strerror(ENAMETOOLONG));
    if (!*cache)
        refuse("HOME is not set; name a folder with --cache");
}

/* Root's entries are for other users too, whatever its umask. */
static void make_cache(void)
{
    umask(geteuid() == 0 ? 022 : 077);
    char *inside = policy_format("%s/.", cache);
    if (!make_folders(inside, 0755) || access(inside, W_OK) != 0)
        refuse("cannot write to the cache %s: %s", cache, strerror(errno));
}

int prepare(int count, char **words)
{
    read_options(count, words);
    make_cache();
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        refuse("cannot find where Cloison is installed: /proc/self/exe: %s", strerror(errno));
    const char *folder = dirname(self);
    helper = policy_format("%s/%s", folder, text_file_name(HELPER_PATH));
    home = policy_format("%s/../..", folder);
    elf_version(EV_CURRENT);
    /* An inherited SIG_IGN would lose the helper's status. */
    signal(SIGCHLD, SIG_DFL);
    for (int i = optind; i < count; i++)
        prepare_operand(words[i]);
    say("prepared %lu object%s in %s%s", prepared_count, prepared_count == 1 ? "" : "s", cache,
        failed_count ? policy_format(", and failed on %lu", failed_count) : "");
    return failed_count ? EXIT_CLOISON_FAILED : 0;
}
