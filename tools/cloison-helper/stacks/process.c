#include "tools/cloison-helper/stacks/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sys.h"
#include "formats/plan.h"
#include "formats/session.h"

#define KEPT_PAGES 64

static const char *page_at(const struct process *process, uint64_t address)
{
    static struct {
        uint64_t address;
        char bytes[PAGE_BYTES];
    } kept[KEPT_PAGES];
    __auto_type page = &kept[address / PAGE_BYTES % KEPT_PAGES];
    if (address && page->address != address) {
        bool is_there = write(process->channel, &address, sizeof address) == sizeof address &&
                        read(process->channel, page->bytes, PAGE_BYTES) == PAGE_BYTES;
        page->address = is_there ? address : 0;
    }
    return address && page->address ? page->bytes : NULL;
}

bool process_read(const struct process *process, uint64_t address, void *bytes, size_t size)
{
    for (size_t done = 0, count; done < size; done += count, address += count) {
        const char *page = page_at(process, align_down(address, PAGE_BYTES));
        if (!page)
            return false;
        count = least(size - done, PAGE_BYTES - address % PAGE_BYTES);
        memcpy((char *)bytes + done, page + address % PAGE_BYTES, count);
    }
    return true;
}

uint64_t process_field(const struct process *process, uint64_t record, struct debug_field field)
{
    uint64_t value = 0;
    return process_read(process, record + field.offset, &value, least(field.size, sizeof value))
               ? value
               : 0;
}

char *process_text(const struct process *process, uint64_t address)
{
    char *text = allocate_zeroed(PATH_MAX);
    for (size_t i = 0; i < PATH_MAX - 1; i++)
        if (!process_read(process, address + i, &text[i], 1) || !text[i])
            break;
    return text;
}

/* A note lies on a page that the runtime leaves as it is. With no build id, the header must do. */
static bool is_as_loaded(const struct process *process, Dwfl_Module *module, uint64_t base)
{
    GElf_Addr bias, address;
    const unsigned char *expected;
    char loaded[PLAN_HEAD_BYTES];
    Elf *elf = dwfl_module_getelf(module, &bias);
    int size = dwfl_module_build_id(module, &expected, &address);
    if (elf && (size <= 0 || !address)) {
        expected = (const unsigned char *)elf_rawfile(elf, NULL);
        size = sizeof(Elf64_Ehdr);
        address = base;
    }
    return elf && (size_t)size <= sizeof loaded &&
           process_read(process, address, loaded, (size_t)size) &&
           memcmp(loaded, expected, (size_t)size) == 0;
}

static Dwfl_Module *open_module(const struct process *process, const char *path, uint64_t base)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return NULL;
    dwfl_report_begin_add(process->dwfl);
    Dwfl_Module *module = dwfl_report_elf(process->dwfl, path, path, fd, base, false);
    dwfl_report_end(process->dwfl, NULL, NULL);
    return module && is_as_loaded(process, module, base) ? module : NULL;
}

static bool read_debug(struct process *process)
{
    for (int i = 1, count = dwfl_module_getsymtab(process->runtime); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name =
            dwfl_module_getsym_info(process->runtime, i, &symbol, &address, NULL, NULL, NULL);
        if (name && strcmp(name, "cloison_debug") == 0)
            return process_read(process, address, &process->debug, sizeof process->debug);
    }
    return false;
}

/* The search by debug link ends by loading a client for servers, which is its slowest step. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found)
{
    return (link ? dwfl_standard_find_debuginfo : dwfl_build_id_find_debuginfo)(
        module, data, name, base, path, link, checksum, found);
}

bool process_open(struct process *process, int channel, const char *runtime, uint64_t request)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    /* A report must not tell a server what runs here, or wait for one. */
    unsetenv("DEBUGINFOD_URLS");
    *process = (struct process){.channel = channel, .dwfl = policy_checked(dwfl_begin(&callbacks))};
    if (!process_read(process, request, &process->request, sizeof process->request) ||
        process->request.version != STACK_REQUEST_VERSION)
        return false;
    process->runtime = open_module(process, runtime, process->request.runtime);
    if (!process->runtime || !read_debug(process))
        return false;
    const struct debug *debug = &process->debug;
    for (uint64_t record = debug->first_object; record;
         record = process_field(process, record, debug->object_next))
        list_add(&process->objects, {.record = record,
                                     .base = process_field(process, record, debug->object_base),
                                     .size = process_field(process, record, debug->object_size)});
    return true;
}

/*
 * A relative path is of no use once the program has changed its folder. Code is mapped from
 * Cloison's cache, but data from the object's own file. Our parent shares the program's memory.
 */
static char *find_mapped_file(const struct loaded_object *object)
{
    char *name = policy_format("/proc/%d/maps", getppid()), *line = NULL, *found = NULL;
    FILE *maps = fopen(name, "r");
    for (size_t size; maps && getline(&line, &size, maps) > 0;) {
        const char *path = strchr(line, '/');
        if (path && strtoul(line, NULL, 16) - object->base < object->size) {
            free(found);
            found = policy_format("%.*s", (int)strcspn(path, "\n"), path);
        }
    }
    if (maps)
        fclose(maps);
    free(line);
    free(name);
    return found;
}

const struct loaded_object *process_object_at(struct process *process, uint64_t pc)
{
    list_each (object, &process->objects) {
        if (pc - object->base >= object->size)
            continue;
        if (!object->is_opened) {
            char *given = process_text(
                process, process_field(process, object->record, process->debug.object_path));
            char *mapped = *given == '/' ? NULL : find_mapped_file(object);
            object->module = open_module(process, mapped ? mapped : given, object->base);
            object->is_opened = true;
            free(given);
            free(mapped);
        }
        return object;
    }
    return NULL;
}

/* In one of an object's sorted tables, the last row at or before `key`. */
static bool find_row(const struct process *process, uint64_t record, struct debug_field table,
                     uint64_t key, void *row, size_t size)
{
    uint64_t place = process_field(process, record, table);
    uint64_t rows = process_field(process, record, process->debug.object_tables) + (uint32_t)place;
    size_t low = 0, high = place >> 32;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (process_field(process, rows + middle * size, (struct debug_field){0, 4}) <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low && process_read(process, rows + (low - 1) * size, row, size);
}

uint64_t process_leave_gate(const struct process *process, uint64_t pc)
{
    const struct debug *debug = &process->debug;
    list_each (object, &process->objects) {
        uint64_t stub = pc - process_field(process, object->record, debug->object_gates);
        struct plan_move move;
        if (object->size &&
            stub < process_field(process, object->record, debug->object_gates_size) &&
            find_row(process, object->record, debug->object_move_rows, stub, &move, sizeof move) &&
            move.address != PLAN_MOVE_NOWHERE)
            return object->base + move.address;
    }
    return pc;
}

uint64_t process_owner(const struct process *process, const struct loaded_object *object,
                       uint64_t pc)
{
    const struct debug *debug = &process->debug;
    struct plan_range range;
    uint64_t address = pc - object->base;
    if (!find_row(process, object->record, debug->object_range_rows, address, &range,
                  sizeof range) ||
        address - range.address >= range.size)
        range.part = 0;
    if (range.part == PLAN_NOWHERE)
        return 0;
    uint64_t links = process_field(process, object->record, debug->object_links);
    uint64_t word =
        process_field(process, links + range.part * debug->part_bytes, debug->links_first_part);
    return debug->compartments + field_of_word(word, debug->word_id) * debug->compartment_bytes;
}
