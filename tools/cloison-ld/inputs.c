/* Opens the objects, archive members and libraries that lld says it used. */
#include <string.h>

#include "policy/files/memory.h"
#include "tools/cloison-ld/link.h"
#include "tools/cloison-ld/report.h"

#define DEAD_SECTION_PREFIX "removing unused section "
#define THIN_ARCHIVE_MAGIC "!<thin>\n"
#define BITCODE_MAGIC "BC\xc0\xde"

struct member {
    Elf *elf;
    struct member *twin; /* A later member with the same name. */
};

struct archive {
    bool is_thin;
    struct name_map members;
};

/* What one line of the trace names. */
struct source {
    const char *archive, *path;
    struct member *members; /* NULL if it cannot be opened. */
};

static bool starts_with(Elf *elf, const char *magic)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    return bytes && size >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0;
}

static struct member *new_member(Elf *elf)
{
    struct member *member = elf ? allocate_zeroed(sizeof *member) : NULL;
    if (member)
        member->elf = elf;
    return member;
}

static struct archive *open_archive(const char *path)
{
    Elf *elf = elf_open(path);
    if (!elf || (elf_kind(elf) != ELF_K_AR && !starts_with(elf, THIN_ARCHIVE_MAGIC)))
        return NULL;
    struct archive *archive = allocate_zeroed(sizeof *archive);
    archive->is_thin = elf_kind(elf) != ELF_K_AR;
    Elf_Cmd command = archive->is_thin ? ELF_C_NULL : ELF_C_READ_MMAP;
    for (Elf *child; (child = elf_begin(-1, command, elf)); command = elf_next(child)) {
        const Elf_Arhdr *header = elf_getarhdr(child);
        if (!header)
            fatal("%s: cannot read a member's header: %s", path, elf_errmsg(-1));
        struct member **last =
            (struct member **)name_slot(&archive->members, policy_format("%s", header->ar_name));
        while (*last)
            last = &(*last)->twin;
        *last = new_member(child);
    }
    return archive;
}

static struct member *find_member(const char *archive_path, const char *name)
{
    static struct name_map archives;
    void **slot = name_slot(&archives, archive_path);
    const struct archive *archive = *slot = *slot ?: open_archive(archive_path);
    if (!archive || !archive->is_thin)
        return archive ? name_find(&archive->members, name) : NULL;
    int folder = *name == '/' ? 0 : (int)(text_file_name(archive_path) - archive_path);
    return new_member(elf_open(policy_format("%.*s%s", folder, archive_path, name)));
}

/* A line is PATH or ARCHIVE(MEMBER), and any of these may hold brackets of its own. */
static struct source find_source(const char *line)
{
    struct source source = {NULL, line, new_member(elf_open(line))};
    const char *end = line + strlen(line) - 1;
    for (const char *at = line; !source.members && *end == ')' && (at = strchr(at, '(')); at++) {
        source.archive = policy_format("%.*s", (int)(at - line), line);
        source.path = policy_format("%.*s", (int)(end - at - 1), at + 1);
        source.members = find_member(source.archive, source.path);
    }
    return source;
}

static bool is_gcc_bytecode(Elf *elf)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++)
            if (symbol.st_shndx == SHN_COMMON &&
                strcmp(elf_strptr(elf, header.sh_link, symbol.st_name) ?: "", "__gnu_lto_slim") ==
                    0)
                return true;
    }
    return false;
}

static void refuse_bitcode(Elf *elf, const char *name)
{
    if (starts_with(elf, BITCODE_MAGIC) || is_gcc_bytecode(elf))
        fatal("%s holds LTO bitcode, which has no sections to place; compile it with -fno-lto",
              name);
}

/* lld does not say which of several members with one name it took, but its output shows it. */
static bool reached_output(const struct link *link, const struct elf_file *file)
{
    static struct name_map defined;
    if (!defined.count)
        list_each (symbol, &link->plain.symbols)
            if (symbol->is_defined)
                name_add(&defined, symbol->name);
    list_each (symbol, &file->symbols)
        if (symbol->is_defined && symbol_is_named(symbol) && name_find(&defined, symbol->name))
            return true;
    return false;
}

static void add_source(struct link *link, const char *line)
{
    struct source source = find_source(line);
    if (!source.members)
        fatal("cannot read %s, which lld lists as an input", line);
    for (const struct member *member = source.members; member; member = member->twin) {
        refuse_bitcode(member->elf, line);
        struct input *input = allocate_zeroed(sizeof *input);
        *input = (struct input){.archive = source.archive, .path = source.path};
        elf_file_read(&input->file, member->elf, line);
        if (input->file.header.e_type == ET_DYN) {
            const char *problem;
            if (embed_read(member->elf, &input->file.table, &problem) == EMBED_INVALID)
                fatal("%s: %s", line, problem);
            list_add(&link->libraries, &input->file);
        } else if (!source.members->twin || reached_output(link, &input->file)) {
            list_add(&link->inputs, input);
            link->is_probe |= probe_is_likely(&input->file);
        }
    }
}

void inputs_read(struct link *link, char *trace)
{
    struct name_map seen = {0};
    for (char *line; (line = strsep(&trace, "\n"));) {
        const char *dead = text_after(line, DEAD_SECTION_PREFIX);
        if (dead)
            list_add(&link->dead_sections, dead);
        else if (*line && name_add(&seen, line))
            add_source(link, line);
    }
}

void inputs_explain_failure(char *trace)
{
    for (char *line; (line = strsep(&trace, "\n"));) {
        const struct member *member = *line ? find_source(line).members : NULL;
        for (; member; member = member->twin)
            refuse_bitcode(member->elf, line);
    }
}
