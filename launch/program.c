#include "launch/program.h"

#include <linux/prctl.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "formats/purecap/target.h"

/* The kernel's limits on #! lines. */
#define SCRIPT_LINE_BYTES 256
#define SCRIPT_DEPTH 5

union head {
    Elf64_Ehdr elf;
    char line[SCRIPT_LINE_BYTES + 1];
};

static long reject(struct program *program, long error, const char *cause)
{
    program->refusal = cause;
    return error;
}

static bool read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
    return sys_read_at(fd, bytes, size, offset) == (long)size;
}

static bool names_loader(const char *path)
{
    return strcmp(text_file_name(path), ARCH_LOADER_NAME) == 0;
}

static long check_interpreter(struct program *program, int fd, const Elf64_Phdr *segment)
{
    char path[SCRIPT_LINE_BYTES] = "";
    if (segment->p_filesz >= sizeof path ||
        !read_at(fd, path, segment->p_filesz, segment->p_offset))
        return reject(program, -ENOEXEC, "the name of its loader is damaged");
    return names_loader(path) ? 0 : reject(program, -EACCES, "its loader is not that of glibc");
}

/* Only a loader's first segment is looked in for its name, where addresses are offsets. */
static void read_dynamic(struct program *program, int fd, const Elf64_Phdr *dynamic)
{
    uint64_t strings = 0, soname = 0;
    Elf64_Dyn entry = {0};
    for (size_t at = 0;
         at < dynamic->p_filesz && read_at(fd, &entry, sizeof entry, dynamic->p_offset + at);
         at += sizeof entry) {
        strings = entry.d_tag == DT_STRTAB ? entry.d_un.d_ptr : strings;
        program->needs_libraries |= entry.d_tag == DT_NEEDED;
        soname = entry.d_tag == DT_SONAME ? entry.d_un.d_val : soname;
    }
    char name[sizeof ARCH_LOADER_NAME] = "";
    program->is_loader = soname && read_at(fd, name, sizeof name, strings + soname) &&
                         memcmp(name, ARCH_LOADER_NAME, sizeof name) == 0;
}

static void check_privilege(struct program *program, int fd, const struct stat *file)
{
    bool sets_user = file->st_mode & S_ISUID;
    bool sets_group = (file->st_mode & S_ISGID) && (file->st_mode & S_IXGRP);
    long user = sys(getuid), group = sys(getgid);
    bool adds_capabilities = user != 0 && sys(fgetxattr, fd, "security.capability", NULL, 0) > 0;
    program->is_privileged = sets_user || sets_group || adds_capabilities;
    struct statfs mount = {0};
    if (program->is_privileged)
        sys(fstatfs, fd, &mount);
    bool counts = program->is_privileged && !(mount.f_flags & ST_NOSUID);
    /* That flag stops the ids from changing, but capabilities still make the loader wary. */
    bool sets_ids = counts && sys(prctl, PR_GET_NO_NEW_PRIVS) != 1;
    program->gains_privilege = (counts && adds_capabilities) ||
                               (sets_ids && sets_user ? file->st_uid : sys(geteuid)) != user ||
                               (sets_ids && sets_group ? file->st_gid : sys(getegid)) != group;
}

static long inspect_elf(struct program *program, int fd, const Elf64_Ehdr *header)
{
    struct stat file = {0};
    sys(fstat, fd, &file);
    uint64_t size = (uint64_t)file.st_size;
    if (size < sizeof *header)
        return reject(program, -ENOEXEC, "the file is cut short");
    program->is_pure_capability = is_pure_capability(header);
    if (program->is_pure_capability)
        return reject(program, -EACCES,
                      "it is a CHERI program, which `cloison run` must start itself");
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != ARCH_ELF_MACHINE)
        return reject(program, -EACCES, "it is not an " ARCH_NAME " program");
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
        return reject(program, -ENOEXEC, "it is an ELF file, but not a program");
    if (header->e_phentsize != sizeof(Elf64_Phdr) || header->e_phnum == 0)
        return reject(program, -ENOEXEC, "its program headers are damaged");

    program->is_static = true;
    Elf64_Phdr dynamic = {0}, batch[16];
    for (size_t i = 0; i < header->e_phnum; i++) {
        if (i % COUNT_OF(batch) == 0 &&
            !read_at(fd, batch, least(header->e_phnum - i, COUNT_OF(batch)) * sizeof *batch,
                     header->e_phoff + i * sizeof *batch))
            return reject(program, -ENOEXEC, "the file is cut short");
        Elf64_Phdr segment = batch[i % COUNT_OF(batch)];
        if (segment.p_type == PT_LOAD && segment.p_filesz &&
            (segment.p_filesz > size || segment.p_offset > size - segment.p_filesz))
            return reject(program, -ENOEXEC, "the file is cut short");
        long error = segment.p_type == PT_INTERP ? check_interpreter(program, fd, &segment) : 0;
        if (error)
            return error;
        program->is_static &= segment.p_type != PT_INTERP;
        dynamic = segment.p_type == PT_DYNAMIC ? segment : dynamic;
    }
    program->is_loader = program->needs_libraries = false;
    if (program->is_static)
        read_dynamic(program, fd, &dynamic);
    program->is_static &= !program->is_loader;
    if (program->is_static && header->e_entry == 0)
        return reject(program, -ENOEXEC, "it is a library, not a program");
    check_privilege(program, fd, &file);
    return 0;
}

static long take_interpreter(struct program *program, const char *line)
{
    while (*line == ' ' || *line == '\t')
        line++;
    int length = 0;
    while (line[length] && line[length] != ' ' && line[length] != '\t' && line[length] != '\n')
        length++;
    if (length == 0)
        return -ENOEXEC;
    if (line[length - 1] == '\r')
        return reject(program, -ENOENT, "its #! line ends with a carriage return (CRLF)");
    text_format(program->path, sizeof program->path, "%.*s", length, line);
    return 0;
}

/* Fails as exec would, so that a search of PATH goes on in silence. */
static int open_executable(struct program *program)
{
    struct stat file = {0};
    long error = sys_stat(program->path, &file);
    if (error || !S_ISREG(file.st_mode))
        return error ? (int)error : -EACCES;
    if (sys(faccessat, AT_FDCWD, program->path, X_OK) == -EACCES)
        return -EACCES;
    int fd = sys_open(program->path, O_RDONLY);
    if (fd == -EMFILE)
        return (int)reject(program, fd, "there is no free descriptor to inspect it with");
    return fd == -EACCES ? (int)reject(program, fd, "it may be executed but not read") : fd;
}

/* /proc/self is empty once the first thread has ended. */
static bool name_file(struct program *program, int directory, const char *path, int flags)
{
    if (!*path && (flags & AT_EMPTY_PATH))
        return text_format(program->path, sizeof program->path, "/proc/thread-self/fd/%d",
                           directory);
    if (*path && *path != '/' && directory != AT_FDCWD)
        return text_format(program->path, sizeof program->path, "/proc/thread-self/fd/%d/%s",
                           directory, path);
    return text_format(program->path, sizeof program->path, "%s", path);
}

long program_inspect(struct program *program, int directory, const char *path, int flags)
{
    program->refusal = NULL;
    program->is_pure_capability = false;
    if (!name_file(program, directory, path, flags))
        return -ENAMETOOLONG;
    text_format(program->first_name, sizeof program->first_name, "%s", text_file_name(path));
    for (int depth = 0; depth <= SCRIPT_DEPTH; depth++) {
        int fd = open_executable(program);
        if (fd < 0)
            return fd;
        union head head = {.line = ""};
        read_at(fd, &head, SCRIPT_LINE_BYTES, 0);
        bool is_elf = text_after(head.line, ELFMAG);
        const char *script = text_after(head.line, "#!");
        long error = is_elf   ? inspect_elf(program, fd, &head.elf)
                     : script ? take_interpreter(program, script)
                              : -ENOEXEC;
        sys(close, fd);
        program->is_behind_script = depth > 0;
        if (error || is_elf)
            return error;
    }
    return -ELOOP;
}

const char *program_resolve(const char *path, char *resolved)
{
    int fd = sys_open(path, O_PATH);
    sys_path_of(fd, resolved, PATH_MAX);
    sys(close, fd);
    return resolved;
}

const char *program_behind_loader(char *const *arguments)
{
    static const char *const with_values[] = {"--argv0",
                                              "--audit",
                                              "--glibc-hwcaps-mask",
                                              "--glibc-hwcaps-prepend",
                                              "--inhibit-rpath",
                                              "--library-path",
                                              "--preload"};
    for (char *const *word = arguments && *arguments ? arguments + 1 : NULL; word && *word;
         word++) {
        if (!text_after(*word, "--") || strcmp(*word, "--") == 0)
            return text_after(*word, "--") ? word[1] : *word;
        if (text_after(*word, "--list") || strcmp(*word, "--verify") == 0)
            return NULL;
        bool has_value = false;
        for (size_t i = 0; i < COUNT_OF(with_values); i++)
            has_value |= strcmp(*word, with_values[i]) == 0;
        word += has_value && word[1];
    }
    return NULL;
}

void program_look_past_loader(struct program *program, char *const *arguments, char *spare_path)
{
    const char *operand = program_behind_loader(arguments);
    /* A #! line adds arguments of its own, and the loader searches for a bare name. */
    if (!operand || program->is_behind_script || text_file_name(operand) == operand)
        return;
    text_format(spare_path, PATH_MAX, "%s", program->path);
    if (program_inspect(program, AT_FDCWD, operand, 0) || !program->is_static ||
        program->needs_libraries)
        program_inspect(program, AT_FDCWD, spare_path, 0);
}
