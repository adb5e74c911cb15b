/*
 * Finds and reads a program's objects. The system's loader lists them: with --list it searches and
 * maps as it would for a run, but relocates and initializes nothing.
 */
#include <dlfcn.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "policy/files/memory.h"
#include "policy/files/reader.h"
#include "tools/cloison-inspect/program.h"
#include "tools/cloison-inspect/symbols.h"
#include "tools/lib/boot/libraries.h"

#define LISTED_AS " => "
#define LISTED_AT " (0x"

/* This tool's own loader. The one that a program names could be any code at all. */
static const char *system_loader(void)
{
    Dl_info loader;
    if (!dladdr((void *)getauxval(AT_BASE), &loader))
        refuse("cannot find the system's loader");
    return loader.dli_fname;
}

static int open_elf(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        give_up(EXIT_CANNOT_RUN, path, strerror(errno));
    Elf64_Ehdr header;
    if (pread(fd, &header, sizeof header, 0) != sizeof header)
        give_up(EXIT_CANNOT_RUN, path, "the file is cut short");
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != ARCH_ELF_MACHINE)
        give_up(EXIT_CANNOT_RUN, path, "it is not built for " ARCH_NAME);
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
        give_up(EXIT_CANNOT_RUN, path, "it is neither a program nor a shared library");
    return fd;
}

static void read_embedded_policy(struct object *object)
{
    const char *text = object->elf.embedded.policy;
    if (!text)
        return;
    char *error;
    object->embedded_policy =
        policy_read(&(struct policy_source){object->facts.path, text, strlen(text)}, 1, &error);
    if (!object->embedded_policy)
        object_reject(&object->elf, error);
}

/* A fixed-address program with nothing for a loader to read. A damaged file does not count. */
static bool is_plain_static(int fd)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    const Elf64_Phdr *segments = elf64_getphdr(elf);
    size_t count;
    bool plain =
        segments && elf_getphdrnum(elf, &count) == 0 && elf64_getehdr(elf)->e_type == ET_EXEC;
    for (size_t i = 0; plain && i < count; i++)
        plain = segments[i].p_type != PT_DYNAMIC && segments[i].p_type != PT_INTERP;
    elf_end(elf);
    return plain;
}

static bool is_static(const struct elf_object *program)
{
    return !object_segment(program, PT_DYNAMIC) ||
           (!object_segment(program, PT_INTERP) &&
            (dynamic_value(&program->dynamic, DT_FLAGS_1) & DF_1_PIE));
}

static struct object *adopt(struct model *model, const struct elf_object *file, const char *path)
{
    struct object *object = allocate_zeroed(sizeof *object);
    struct elf_object *elf = &object->elf;
    *elf = *file;
    if (model->is_pure_capability)
        object->slots = read_slots(path, elf->file, elf->file_size, &elf->embedded);
    object->facts =
        (struct policy_object){.soname = elf->soname && *elf->soname ? elf->soname : NULL,
                               .path = path,
                               .real_path = realpath(path, NULL),
                               .needed = elf->needed.items,
                               .needed_count = elf->needed.count};
    list_each (symbol, &elf->dynamic_symbols)
        if (!symbol->defined || symbol->copied)
            object->facts.imports_stack_end |= strcmp(symbol->name, "__libc_stack_end") == 0;
    read_bindings(object);
    read_embedded_policy(object);
    list_add(&model->objects, object);
    return object;
}

static struct object *add_object(struct model *model, const char *path)
{
    struct elf_object elf = {0};
    int fd = open_elf(path);
    if (!is_plain_static(fd))
        object_read(&elf, fd, path);
    close(fd);
    return adopt(model, &elf, path);
}

static void admit(const struct elf_object *program)
{
    /* The loader runs audit modules even under --list. */
    if (dynamic_value(&program->dynamic, DT_AUDIT) || dynamic_value(&program->dynamic, DT_DEPAUDIT))
        refuse("%s: cannot be checked without running its code: it names an audit module",
               program->path);
    const Elf64_Phdr *segment = object_segment(program, PT_INTERP);
    if (!segment)
        return;
    const char *wanted =
        policy_format("%.*s", (int)segment->p_filesz,
                      (const char *)object_table(program, segment->p_vaddr, segment->p_filesz));
    if (!same_file(wanted, system_loader()))
        refuse("%s: cannot be checked: its loader is %s, not this system's %s", program->path,
               wanted, system_loader());
}

/* `cloison` puts a prefix on these, so that the program's libraries do not load into this tool. */
static char **loader_environment(void)
{
    static const char *const names[] = {"LD_LIBRARY_PATH", "LD_PRELOAD", "GLIBC_TUNABLES"};
    LIST(char *) entries = {0};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = getenv(names[i]) ?: getenv(policy_format("CLOISON_%s", names[i]));
        if (value)
            list_add(&entries, policy_format("%s=%s", names[i], value));
    }
    list_add(&entries, NULL);
    return entries.items;
}

/* All that the loader writes. Given the real path, it takes $ORIGIN as it does in a run. */
static char *list_libraries(const char *real_path, int *status)
{
    FILE *output = fdopen(memfd_create("libraries", MFD_CLOEXEC), "r");
    if (!output)
        refuse("cannot list the libraries: %s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDERR_FILENO);
    const char *words[] = {system_loader(), "--list", real_path, NULL};
    pid_t child;
    /* An inherited SIG_IGN would lose the status. */
    signal(SIGCHLD, SIG_DFL);
    errno = posix_spawn(&child, words[0], &actions, NULL, (char **)words, loader_environment());
    if (errno || waitpid(child, status, 0) != child)
        refuse("cannot run %s: %s", words[0], strerror(errno));

    char *text = NULL;
    rewind(output);
    return getdelim(&text, &(size_t){0}, '\0', output) > 0 ? text : policy_format("%s", "");
}

/* A line is "NAME => PATH (0xADDRESS)", or has only a path. NULL if it stands for no file. */
static const char *listed_path(char *line)
{
    char *end = NULL;
    for (char *at = line; (at = strstr(at, LISTED_AT)); at++)
        end = at;
    if (!end && strcmp(line, "statically linked") != 0)
        refuse("cannot make sense of the loader's line '%s'", line);
    if (!end)
        return NULL;
    *end = '\0';
    const char *arrow = *line == '/' ? NULL : strstr(line, LISTED_AS);
    if (arrow)
        return arrow + strlen(LISTED_AS);
    return strcmp(line, "linux-vdso.so.1") == 0 ? NULL : line;
}

void load_objects(struct model *model, const char *command)
{
    model->program = find_program(model, command);
    model->is_pure_capability = is_pure_capability_file(model->program);
    if (model->is_pure_capability) {
        elf_objects files = read_pure_capability_objects(model->program);
        list_each (file, &files)
            adopt(model, file, file->path);
        return;
    }
    const struct object *program = add_object(model, model->program);
    model->is_static = is_static(&program->elf);
    if (model->is_static)
        return;
    admit(&program->elf);

    int status;
    char *listing = list_libraries(program->facts.real_path ?: model->program, &status);
    if (WIFSIGNALED(status))
        give_up(EXIT_CANNOT_RUN, model->program, "it or one of its libraries crashes the loader");
    for (char *line; (line = strsep(&listing, "\n"));) {
        const char *path;
        if (*line && status != 0)
            say("%s", line);
        else if (*line && *line != '\t')
            list_add(&model->warnings, {.kind = "loader", .message = line});
        else if (*line && (path = listed_path(line + 1)))
            add_object(model, path);
    }
    if (status != 0)
        exit(EXIT_NOT_FOUND);
}
