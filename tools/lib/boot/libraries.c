#include "tools/lib/boot/libraries.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "formats/purecap/target.h"
#include "policy/files/memory.h"
#include "tools/lib/boot/loadable.h"

char *target_folder(const Elf64_Ehdr *header)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        refuse("cannot find where Cloison is installed: %s", strerror(errno));
    bool is_in_libexec = strcmp(text_file_name(dirname(self)), "cloison") == 0;
    char *home = dirname(is_in_libexec ? dirname(self) : self);
    return policy_format("%s/lib/cloison/%s", home,
                         header->e_machine == EM_RISCV ? "riscv" : "morello");
}

/* Returns -1 unless it is a pure-capability file, and for `machine` if that is not EM_NONE. */
static int open_for(const char *path, unsigned machine)
{
    Elf64_Ehdr header;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return -1;
    if (pread(fd, &header, sizeof header, 0) == sizeof header && is_pure_capability(&header) &&
        (machine == EM_NONE || header.e_machine == machine))
        return fd;
    close(fd);
    errno = ENOEXEC;
    return -1;
}

bool is_pure_capability_file(const char *path)
{
    int fd = open_for(path, EM_NONE);
    return fd >= 0 && close(fd) == 0;
}

bool same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool try_file(elf_objects *objects, const char *path)
{
    int fd = open_for(path, objects->count ? objects->items[0].header->e_machine : EM_NONE);
    if (fd < 0)
        return false;
    bool is_known = false;
    list_each (object, objects)
        is_known |= same_file(object->path, path);
    if (!is_known) {
        struct elf_object object;
        object_read(&object, fd, path);
        /* Now, or the libraries of another ABI would be reported as missing first. */
        require_loadable(path, object.file, object.file_size);
        list_add(objects, object);
    }
    close(fd);
    return true;
}

static const char *folder_of(const char *path)
{
    return dirname(realpath(path, NULL) ?: policy_format("%s", path));
}

static bool try_folders(elf_objects *objects, const char *folders, const char *name,
                        const char *origin)
{
    char *rest = folders && *folders ? policy_format("%s", folders) : NULL;
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *inner = text_after(folder, "$ORIGIN") ?: text_after(folder, "${ORIGIN}");
        if (try_file(objects, inner ? policy_format("%s%s/%s", origin, inner, name)
                                    : policy_format("%s/%s", *folder ? folder : ".", name)))
            return true;
    }
    return false;
}

/* Its imports have FreeBSD's versions, and need more than the assembly toolchain's C runtime. */
static bool is_for_cheribsd(const struct elf_object *program)
{
    static const char version[] = "\0FBSD_1.";
    return memmem(program->strings, program->strings_size, version, sizeof version - 1);
}

static bool find_library(elf_objects *objects, const struct elf_object *user, const char *name)
{
    list_each (object, objects)
        if (strcmp(object->soname, name) == 0)
            return true;
    if (strchr(name, '/'))
        return try_file(objects, name);
    const char *origin = folder_of(user->path), *home = folder_of(objects->items[0].path);
    const char *variable = getenv("LD_LIBRARY_PATH") ?: getenv("CLOISON_LD_LIBRARY_PATH");
    return try_folders(objects, user->runpath ? NULL : user->rpath, name, origin) ||
           try_folders(objects, variable, name, home) ||
           try_folders(objects, user->runpath, name, origin) ||
           (is_for_cheribsd(objects->items) &&
            try_file(objects,
                     policy_format("%s/cheribsd/%s", target_folder(user->header), name))) ||
           try_file(objects, policy_format("%s/%s", target_folder(user->header), name)) ||
           try_file(objects, policy_format("%s/%s", home, name));
}

elf_objects read_pure_capability_objects(const char *program)
{
    elf_objects objects = {0};
    if (!try_file(&objects, program))
        refuse("%s: %s", program,
               errno == ENOEXEC ? "it is not a Morello or CHERI-RISC-V pure-capability file"
                                : strerror(errno));
    for (size_t i = 0; i < objects.count; i++) {
        const struct elf_object user = objects.items[i];
        list_each (name, &user.needed) {
            if (find_library(&objects, &user, *name))
                continue;
            say("%s: needs %s, and no pure-capability library of that name was found for its "
                "target",
                user.path, *name);
            exit(EXIT_NOT_FOUND);
        }
    }
    return objects;
}
