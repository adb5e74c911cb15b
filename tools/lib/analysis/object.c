#include "tools/lib/analysis/object.h"

#include <fnmatch.h>
#include <string.h>

#include "base/sys.h"
#include "base/text.h"
#include "policy/files/functions.h"
#include "tools/lib/analysis/debug_file.h"

/* Code is reached by 32-bit distances, and the plan keeps a spare bit in each address. */
#define HIGHEST_CODE_ADDRESS (1U << 30)

void object_reject(const struct elf_object *object, const char *cause)
{
    refuse("%s: cannot be compartmentalized: %s", object->path, cause);
}

const Elf64_Phdr *object_segment(const struct elf_object *object, uint32_t type)
{
    for (size_t i = 0; i < object->segment_count; i++)
        if (object->segments[i].p_type == type)
            return &object->segments[i];
    return NULL;
}

uint32_t object_address(const struct elf_object *object, uint64_t link_address)
{
    uint64_t address = link_address - object->base;
    return address < object->size && address < NO_ADDRESS ? (uint32_t)address : NO_ADDRESS;
}

const uint8_t *object_search_bytes(const struct elf_object *object, uint32_t address,
                                   size_t *available)
{
    for (size_t i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        uint64_t within = object->base + address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && within < segment->p_filesz) {
            *available = segment->p_filesz - within;
            return object->file + segment->p_offset + within;
        }
    }
    *available = 0;
    return NULL;
}

const void *object_table(const struct elf_object *object, uint64_t link_address, uint64_t size)
{
    size_t available;
    const uint8_t *bytes = object_bytes(object, object_address(object, link_address), &available);
    if (available < size)
        object_reject(object, "one of its tables lies outside the file");
    return bytes;
}

const struct relocation *object_relocation_at(const struct elf_object *object, uint32_t address)
{
    const struct relocation *found = list_at_or_before(&object->relocations, address);
    return found && found->address == address ? found : NULL;
}

const struct extent *object_code_at(const struct elf_object *object, uint32_t address)
{
    const struct extent *found = list_at_or_before(&object->code, address);
    return found && address < found->end ? found : NULL;
}

static void measure(struct elf_object *object)
{
    uint64_t low = UINT64_MAX, high = 0;
    for (size_t i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_filesz > object->file_size ||
            (segment->p_filesz && segment->p_offset > object->file_size - segment->p_filesz))
            object_reject(object, "the file is cut short");
        /* Patches are made in the file and mapped by address, so the two must agree. */
        if (segment->p_filesz > segment->p_memsz ||
            (segment->p_vaddr | segment->p_memsz) > INT64_MAX / 2 ||
            (segment->p_vaddr - segment->p_offset) % PAGE_BYTES)
            object_reject(object, "a segment's address does not fit its place in the file");
        if (segment->p_vaddr < low)
            low = segment->p_vaddr;
        if (segment->p_vaddr + segment->p_memsz > high)
            high = segment->p_vaddr + segment->p_memsz;
    }
    if (low >= high)
        object_reject(object, "it has nothing to load");
    object->base = align_down(low, PAGE_BYTES);
    object->size = align_up(high, PAGE_BYTES) - object->base;
}

static void add_code(struct elf_object *object, uint64_t link_address, uint64_t size)
{
    if (size == 0)
        return;
    object_table(object, link_address, size);
    uint32_t start = object_address(object, link_address);
    if (start + size > HIGHEST_CODE_ADDRESS)
        object_reject(object, "its code lies more than 1 GiB from its start");
    list_add(&object->code, {start, start + (uint32_t)size});
}

static void read_static_symbols(struct elf_object *object, Elf *elf, Elf_Scn *section,
                                size_t strings)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym raw;
    for (int i = 1; data && gelf_getsym(data, i, &raw); i++) {
        const char *name = elf_strptr(elf, strings, raw.st_name);
        uint8_t type = GELF_ST_TYPE(raw.st_info);
        if (name && raw.st_shndx != SHN_UNDEF && (type == STT_FUNC || type == STT_OBJECT))
            list_add(&object->named, {.address = object_address(object, raw.st_value),
                                      .size = (uint32_t)raw.st_size,
                                      .type = type,
                                      .defined = true,
                                      .name = name});
    }
}

static void add_data_pages(struct elf_object *object, const GElf_Shdr *section)
{
    uint64_t start = align_up(section->sh_offset, PAGE_BYTES);
    uint64_t end = align_down(section->sh_offset + section->sh_size, PAGE_BYTES);
    bool is_apart = start && start < end && end <= least(object->file_size, UINT32_MAX);
    for (size_t i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            is_apart &= end <= segment->p_offset || segment->p_offset + segment->p_filesz <= start;
    }
    const struct extent *last = list_last(&object->data_pages);
    if (is_apart && (!last || last->end <= start))
        list_add(&object->data_pages, {(uint32_t)start, (uint32_t)end});
}

/* Sections are optional, but tell code from constants where the two share a segment. */
static void read_sections(struct elf_object *object)
{
    size_t names = 0;
    elf_getshdrstrndx(object->elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header))
            continue;
        if (header.sh_type == SHT_SYMTAB)
            read_static_symbols(object, object->elf, section, header.sh_link);
        const char *name = elf_strptr(object->elf, names, header.sh_name);
        uint32_t start = object_address(object, header.sh_addr);
        if (name && (strcmp(name, ".got") == 0 || strcmp(name, ".got.plt") == 0))
            list_add(&object->offset_tables, {start, start + (uint32_t)header.sh_size});
        if (name && header.sh_type == SHT_PROGBITS &&
            (text_after(name, ".rodata") || text_after(name, ".data")))
            add_data_pages(object, &header);
        if (header.sh_type != SHT_PROGBITS || (~header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)))
            continue;
        add_code(object, header.sh_addr, header.sh_size);
        if (name && header.sh_size && (text_after(name, ".plt") || text_after(name, ".iplt")))
            list_add(&object->linkage_tables, object->code.items[object->code.count - 1]);
    }
}

/* The C runtime is treated alike on every machine, whatever is installed beside it. */
static void read_debug_file(struct elf_object *object)
{
    bool is_runtime =
        function_table_covers(object->soname) || strcmp(object->soname, ARCH_LOADER_NAME) == 0;
    Elf *elf =
        object->named.count || is_runtime ? NULL : debug_file_open(object->elf, object->path);
    object->debug_file = elf;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
            read_static_symbols(object, elf, section, header.sh_link);
}

void object_read(struct elf_object *object, int fd, const char *path)
{
    *object = (struct elf_object){.path = path, .soname = ""};
    elf_version(EV_CURRENT);
    object->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    object->header = elf64_getehdr(object->elf);
    object->segments = elf64_getphdr(object->elf);
    object->file = (const uint8_t *)elf_rawfile(object->elf, &object->file_size);
    if (!object->header || !object->segments || !object->file ||
        elf_getphdrnum(object->elf, &object->segment_count) != 0)
        object_reject(object, elf_errmsg(-1));
    measure(object);
    object->callees = allocate_zeroed(KNOWN_CALLEES * sizeof *object->callees);

    read_sections(object);
    bool has_sections = object->code.count > 0;
    for (size_t i = 0; i < object->segment_count && !has_sections; i++)
        if (object->segments[i].p_type == PT_LOAD && (object->segments[i].p_flags & PF_X))
            add_code(object, object->segments[i].p_vaddr, object->segments[i].p_filesz);
    list_sort(&object->code);
    list_sort(&object->linkage_tables);
    if (object->code.count) {
        size_t available;
        object->text.start = object->code.items->start;
        object->text.bytes = object_search_bytes(object, object->text.start, &available);
        object->text.size = available < HIGHEST_CODE_ADDRESS ? (uint32_t)available : 0;
    }

    object_read_dynamic(object);
    read_debug_file(object);
    list_each (symbol, &object->dynamic_symbols)
        if (symbol->defined && symbol->address != NO_ADDRESS)
            list_add(&object->named, *symbol);
    list_sort(&object->named);

    const char *problem;
    if (embed_read(object->elf, &object->embedded, &problem) == EMBED_INVALID)
        object_reject(object, problem);
}

bool symbol_has_copies(const struct symbol *symbol)
{
    return symbol->weak && symbol->defined && symbol->type == STT_FUNC &&
           symbol->address != NO_ADDRESS && fnmatch("_Z*", symbol->name, 0) == 0 &&
           fnmatch("_Z[nd][wal]*", symbol->name, 0) != 0;
}

bool object_has_writable_code(const struct elf_object *object)
{
    for (size_t i = 0; i < object->segment_count; i++)
        if (object->segments[i].p_type == PT_LOAD && (object->segments[i].p_flags & PF_X) &&
            (object->segments[i].p_flags & PF_W))
            return true;
    return false;
}
