#include "tools/cheritree/process/modules.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "policy/files/memory.h"
#include "tools/cheritree/process/runtime.h"

/* Code may be mapped from Cloison's cache, but data always comes from the object's own file. */
static const struct mapping *find_file(const struct module *module)
{
    const struct target *target = module->runtime->target;
    const struct mapping *first = target_mapping_from(target, module->start), *found = first;
    for (const struct mapping *mapping = first;
         mapping != list_end(&target->mappings) && mapping->start < module->end; mapping++)
        if (*mapping->path && !(mapping->permissions & MAY_EXECUTE))
            found = mapping;
    return found;
}

static int find_elf(Dwfl_Module *dwfl, void **data, const char *name, Dwarf_Addr base, char **path,
                    Elf **elf)
{
    (void)dwfl, (void)name, (void)elf;
    const struct runtime *runtime = *data;
    const struct module *module = runtime_module_at(runtime, base);
    const struct mapping *file = module ? module->file : runtime->file;
    int fd = target_open_file(runtime->target, file);
    *path = fd < 0 ? NULL : policy_format("%s", file->path);
    return fd;
}

static Dwfl_Module *report(struct runtime *runtime, const char *name, uint64_t start, uint64_t end)
{
    Dwfl_Module *dwfl = policy_checked(dwfl_report_module(runtime->dwfl, name, start, end));
    void **data;
    dwfl_module_info(dwfl, &data, NULL, NULL, NULL, NULL, NULL, NULL);
    *data = runtime;
    return dwfl;
}

void modules_report(struct runtime *runtime)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    /* A snapshot must not wait for the network, or depend on it. */
    unsetenv("DEBUGINFOD_URLS");
    const struct debug *debug = &runtime->debug;
    runtime->dwfl = policy_checked(dwfl_begin(&callbacks));
    list_each (module, &runtime->modules) {
        char *path = target_text(runtime->target,
                                 runtime_field(runtime, module->record, debug->object_path));
        module->name = policy_format("%s", text_file_name(path));
        free(path);
        module->file = find_file(module);
        module->dwfl = report(runtime, module->name, module->start, module->end);
    }
    report(runtime, "runtime", debug->code_start, debug->image_end);
    dwfl_report_end(runtime->dwfl, NULL, NULL);
}

static void *read_rows(const struct module *module, struct debug_field table, size_t row_size,
                       size_t *count)
{
    const struct runtime *runtime = module->runtime;
    uint64_t place = runtime_field(runtime, module->record, table);
    uint64_t tables = runtime_field(runtime, module->record, runtime->debug.object_tables);
    *count = place >> 32;
    if (*count * row_size >
        runtime_field(runtime, module->record, runtime->debug.object_tables_size))
        refuse("%s: the runtime's record of %s is damaged", runtime->target->name, module->name);
    void *rows = allocate_zeroed(*count * row_size);
    target_read(runtime->target, tables + (uint32_t)place, rows, *count * row_size);
    return rows;
}

#define read_table(module, table, list)                                                            \
    ((list)->items =                                                                               \
         read_rows(module, (module)->runtime->debug.table, sizeof *(list)->items, &(list)->count))

uint64_t module_part_id(const struct module *module, size_t part)
{
    const struct runtime *runtime = module->runtime;
    const struct debug *debug = &runtime->debug;
    uint64_t links = runtime_field(runtime, module->record, debug->object_links);
    uint64_t word =
        runtime_field(runtime, links + part * debug->part_bytes, debug->links_first_part);
    return word_part(word, debug->word_id);
}

static void read_owners(struct module *module)
{
    const struct runtime *runtime = module->runtime;
    uint64_t count = runtime_field(runtime, module->record, runtime->debug.object_part_rows) >> 32;
    for (size_t part = module->part_owners.count; part < count || !part; part++)
        list_add(&module->part_owners, runtime_owner(runtime, module_part_id(module, part)));
}

bool module_has_owner(struct module *module, uint16_t owner)
{
    read_owners(module);
    list_each (each, &module->part_owners)
        if (*each == owner)
            return true;
    return false;
}

/*
 * Compares the headers and the build ID with the file's. If their page is executable, its code may
 * have been redirected, so only the ELF header counts.
 */
static bool is_loaded_file(const struct module *module, int fd)
{
    char loaded[PLAN_HEAD_BYTES], stored[PLAN_HEAD_BYTES];
    const struct mapping *first = target_mapping_at(module->runtime->target, module->start);
    size_t size = first->permissions & MAY_EXECUTE ? sizeof(Elf64_Ehdr) : sizeof loaded;
    return pread(fd, stored, size, 0) == (ssize_t)size &&
           (target_read_some(module->runtime->target, module->start, loaded, size) ||
            memcmp(loaded, stored, size) == 0);
}

struct module *module_open(struct module *module)
{
    if (module->elf.elf)
        return module;
    const struct target *target = module->runtime->target;
    int fd = target_open_file(target, module->file);
    if (fd < 0)
        refuse("%s: cannot read %s, which it had loaded: %s", target->name, module->file->path,
               strerror(errno));
    if (!is_loaded_file(module, fd))
        refuse("%s: %s has changed since it was loaded", target->name, module->file->path);
    object_read(&module->elf, fd, module->file->path);
    elf_cntl(module->elf.elf, ELF_C_FDDONE);
    close(fd);
    module->bias = module->start - module->elf.base;
    read_table(module, object_gate_rows, &module->gate_rows);
    read_table(module, object_range_rows, &module->range_rows);
    read_owners(module);
    return module;
}

void module_close(struct module *module)
{
    elf_end(module->elf.elf);
    free(module->name);
    free(module->gate_rows.items);
    free(module->range_rows.items);
    free(module->part_owners.items);
    free(module->symbols.items);
}

const definition_list *module_symbols(struct module *module)
{
    if (module_open(module)->symbols.items)
        return &module->symbols;
    symbols_read(&module->symbols, module->dwfl);
    /* The embedded table still has function names after strip. */
    const struct embed_view *embedded = &module->elf.embedded;
    for (size_t i = 0; i < embedded->function_count; i++) {
        const struct embed_function *function = &embedded->functions[i];
        uint64_t start = module->bias + function->address;
        list_add(&module->symbols, {start, start + function->size,
                                    embed_string(embedded, function->name), STT_FUNC, 0});
    }
    bool is_program = module->record == module->runtime->debug.first_object;
    uint32_t main_at = is_program ? cpu_find_main(&module->elf) : NO_ADDRESS;
    if (main_at != NO_ADDRESS)
        list_add(&module->symbols,
                 {module->start + main_at, module->start + main_at, "main", STT_FUNC, true});
    symbols_sort(&module->symbols);
    return &module->symbols;
}

uint64_t module_gate_body(const struct module *module, uint64_t function)
{
    const struct plan_gate *gate = list_at_or_before(&module->gate_rows, function - module->start);
    return gate && module->start + gate->function == function
               ? module->gates + gate->stub + module->runtime->debug.gate_body
               : 0;
}

uint64_t module_pc_of_stub(struct module *module, uint64_t pc)
{
    LIST(struct plan_move) moves;
    read_table(module, object_move_rows, &moves);
    const struct plan_move *move = list_at_or_before(&moves, pc - module->gates);
    pc = move && move->address != PLAN_MOVE_NOWHERE ? module->start + move->address : pc;
    free(moves.items);
    return pc;
}
