/* A core file, from the kernel or from GDB. What it leaves out is read from the files it names. */
#include <errno.h>
#include <gelf.h>
#include <string.h>
#include <sys/procfs.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "policy/files/memory.h"
#include "tools/cheritree/process/target.h"

#define NOT_CORE "%s: it is not a core file of an x86-64 Linux process"

struct core {
    Elf *elf;
    const char *bytes;
    size_t size;
    LIST(struct mapping) stored; /* Each offset is in the core file. */
    LIST(struct mapping) files;
};

static _Noreturn void damaged(const struct target *target, const char *what)
{
    refuse("%s: the core file is damaged: %s", target->name, what);
}

static void need_bytes(const struct target *target, uint64_t offset, uint64_t size)
{
    if (size && (offset > target->core->size || size > target->core->size - offset))
        refuse("%s: the core file is truncated: it has %lu bytes, and needs at least %lu; "
               "was there a limit (ulimit -c), or a full disk?",
               target->name, target->core->size, offset + size);
}

static size_t read_from_file(const struct target *target, uint64_t address, void *buffer,
                             size_t size)
{
    const struct mapping *mapping = target_mapping_at(target, address);
    int fd = mapping && *mapping->path ? target_open_file(target, mapping) : -1;
    struct stat status;
    ssize_t count = 0;
    if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        count = pread(fd, buffer, size < mapping->end - address ? size : mapping->end - address,
                      (off_t)(mapping->offset + address - mapping->start));
    if (fd >= 0)
        close(fd);
    return count > 0 ? (size_t)count : 0;
}

static size_t read_memory(const struct target *target, uint64_t address, void *buffer, size_t size)
{
    const struct mapping *stored = range_at(&target->core->stored, address);
    if (!stored)
        return read_from_file(target, address, buffer, size);
    size = size < stored->end - address ? size : stored->end - address;
    memcpy(buffer, target->core->bytes + stored->offset + (address - stored->start), size);
    return size;
}

/* Pages that were never touched are holes in the file. */
span_list target_stored(const struct target *target, const struct mapping *mapping)
{
    span_list spans = {0};
    const struct mapping *stored = range_at(&target->core->stored, mapping->start);
    if (!stored)
        return spans;
    uint64_t shift = stored->start - stored->offset;
    for (uint64_t at = mapping->start; at < stored->end;) {
        off_t data = lseek(target->memory, (off_t)(at - shift), SEEK_DATA);
        if (data < 0 || (uint64_t)data + shift >= stored->end)
            break;
        at = (uint64_t)lseek(target->memory, data, SEEK_HOLE) + shift;
        list_add(&spans,
                 {.start = (uint64_t)data + shift, .end = at < stored->end ? at : stored->end});
    }
    return spans;
}

bool target_lacks(const struct target *target, const struct mapping *mapping)
{
    return target->core && !*mapping->path && !range_at(&target->core->stored, mapping->start);
}

/*
 * An NT_FILE note holds a count and a page size; a start, an end and a page offset for each file;
 * and then the files' names.
 */
static void read_files(struct target *target, const char *note, size_t size)
{
    uint64_t head[2] = {0}, row[3];
    memcpy(head, note, size < sizeof head ? size : sizeof head);
    if (size < sizeof head || head[0] > (size - sizeof head) / sizeof row)
        damaged(target, "its list of files is too short");
    const char *name = note + sizeof head + head[0] * sizeof row;
    for (size_t i = 0; i < head[0]; i++, name += strlen(name) + 1) {
        if (!memchr(name, '\0', (size_t)(note + size - name)))
            damaged(target, "its list of files is too short");
        memcpy(row, note + sizeof head + i * sizeof row, sizeof row);
        list_add(&target->core->files,
                 {row[0], row[1], row[2] * head[1], 0, false, policy_format("%s", name)});
    }
}

static void read_note(struct target *target, uint32_t type, const char *note, size_t size)
{
    struct elf_prstatus status;
    struct user_regs_struct registers;
    struct user_fpregs_struct vectors;
    if (type == NT_PRSTATUS && size == sizeof status) {
        memcpy(&status, note, sizeof status);
        memcpy(&registers, status.pr_reg, sizeof registers);
        list_add(&target->tasks, {.id = status.pr_pid});
        cpu_take_general(&list_end(&target->tasks)[-1].cpu, &registers);
    } else if (type == NT_FPREGSET && size == sizeof vectors && target->tasks.count) {
        memcpy(&vectors, note, sizeof vectors);
        cpu_take_vectors(&list_end(&target->tasks)[-1].cpu, &vectors);
    } else if (type == NT_FILE) {
        read_files(target, note, size);
    }
}

static void read_notes(struct target *target, const GElf_Phdr *segment)
{
    Elf_Data *data = elf_getdata_rawchunk(target->core->elf, (int64_t)segment->p_offset,
                                          segment->p_filesz, ELF_T_NHDR);
    GElf_Nhdr header;
    size_t name, contents;
    for (size_t at = 0; data && (at = gelf_getnote(data, at, &header, &name, &contents));)
        if (header.n_namesz == sizeof "CORE" &&
            memcmp((char *)data->d_buf + name, "CORE", sizeof "CORE") == 0)
            read_note(target, header.n_type, (char *)data->d_buf + contents, header.n_descsz);
}

static void read_load(struct target *target, const GElf_Phdr *segment)
{
    uint64_t start = segment->p_vaddr;
    if (start >> ADDRESS_BITS)
        return;
    if (segment->p_memsz >> ADDRESS_BITS || segment->p_filesz > segment->p_memsz)
        damaged(target, "a segment has an impossible size");
    uint8_t permissions = (segment->p_flags & PF_R ? MAY_READ : 0) |
                          (segment->p_flags & PF_W ? MAY_WRITE : 0) |
                          (segment->p_flags & PF_X ? MAY_EXECUTE : 0);
    list_add(&target->mappings, {start, start + segment->p_memsz, 0, permissions, false, ""});
    if (segment->p_filesz)
        list_add(&target->core->stored,
                 {start, start + segment->p_filesz, segment->p_offset, permissions, false, ""});
}

/* GDB leaves out shared memory that is not to be dumped, and files that were not written to. */
static uint8_t guess_permissions(const struct target *target, const struct mapping *mapping)
{
    if (text_after(mapping->path, "/dev/zero"))
        return MAY_READ | MAY_WRITE;
    int fd = target_open_file(target, mapping);
    if (fd < 0)
        return MAY_READ;
    uint8_t permissions = MAY_READ;
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
            mapping->offset >= align_down(segment.p_offset, PAGE_BYTES) &&
            mapping->offset < segment.p_offset + segment.p_filesz)
            permissions |= MAY_EXECUTE;
    elf_end(elf);
    close(fd);
    return permissions;
}

static void name_mappings(struct target *target)
{
    list_sort_by(&target->core->stored, compare_ranges);
    list_sort_by(&target->mappings, compare_ranges);
    list_each (file, &target->core->files) {
        struct mapping *load = range_at(&target->mappings, file->start);
        if (load && load->start == file->start) {
            load->offset = file->offset;
            load->path = file->path;
        }
        file->permissions = load ? 0 : guess_permissions(target, file);
    }
    list_each (file, &target->core->files)
        if (file->permissions)
            list_add(&target->mappings, *file);
    list_sort_by(&target->mappings, compare_ranges);
}

/* Tells a truncated file from a foreign one, which libelf's errors do not. */
static void check_headers(const struct target *target)
{
    Elf64_Ehdr header;
    size_t size = target->core->size;
    if (memcmp(target->core->bytes, ELFMAG, size < SELFMAG ? size : SELFMAG) != 0)
        refuse(NOT_CORE, target->name);
    need_bytes(target, 0, sizeof header);
    memcpy(&header, target->core->bytes, sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_type != ET_CORE ||
        header.e_machine != CPU_MACHINE)
        refuse(NOT_CORE, target->name);
    need_bytes(target, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
    need_bytes(target, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
}

static void map_core(struct target *target)
{
    struct stat status;
    target->memory = open(target->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (target->memory < 0 || fstat(target->memory, &status) != 0)
        refuse("%s: %s", target->name, strerror(errno));
    if (!S_ISREG(status.st_mode))
        refuse(NOT_CORE, target->name);
    target->core->size = (size_t)status.st_size;
    need_bytes(target, 0, 1);
    target->core->bytes = mmap(NULL, target->core->size, PROT_READ, MAP_PRIVATE, target->memory, 0);
    if (target->core->bytes == MAP_FAILED)
        refuse("%s: %s", target->name, strerror(errno));
}

void target_open_core(struct target *target, const char *path)
{
    struct core *core = allocate_zeroed(sizeof *core);
    *target = (struct target){.name = policy_format("%s", path), .read = read_memory, .core = core};
    map_core(target);
    check_headers(target);
    elf_version(EV_CURRENT);
    core->elf = elf_begin(target->memory, ELF_C_READ_MMAP, NULL);
    size_t count;
    if (!core->elf || elf_getphdrnum(core->elf, &count) != 0)
        damaged(target, elf_errmsg(-1));
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(core->elf, (int)i, &segment))
            damaged(target, elf_errmsg(-1));
        need_bytes(target, segment.p_offset, segment.p_filesz);
        if (segment.p_type == PT_NOTE)
            read_notes(target, &segment);
        else if (segment.p_type == PT_LOAD)
            read_load(target, &segment);
    }
    if (!target->tasks.count)
        damaged(target, "it has no threads");
    if (!core->files.count)
        refuse("%s: the core file has no list of mapped files; the kernel leaves out one that is "
               "larger than kernel.core_file_note_size_limit",
               path);
    name_mappings(target);
}
