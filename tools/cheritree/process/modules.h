/*
 * One loaded ELF object: its file, its symbols and its plan. Each is read when it is first needed.
 */
#ifndef CHERITREE_MODULES_H
#define CHERITREE_MODULES_H

#include <elfutils/libdwfl.h>

#include "formats/plan.h"
#include "tools/cheritree/process/regions.h"
#include "tools/cheritree/symbols.h"
#include "tools/lib/analysis/object.h"

struct runtime;

struct module {
    uint64_t start, end;
    const struct runtime *runtime;
    uint64_t record, gates, gates_end;
    const struct mapping *file;
    char *name;
    Dwfl_Module *dwfl;

    /* These are there after module_open. */
    struct elf_object elf;
    uint64_t bias;
    LIST(struct plan_gate) gate_rows;
    LIST(struct plan_range) range_rows;
    LIST(uint16_t) part_owners;

    definition_list symbols; /* After module_symbols. */
    region_list regions;     /* After module_regions. */
};

/* Finds each one's file, and tells libdwfl of it. */
void modules_report(struct runtime *runtime);
/* Refuses if the file is not the one that was loaded. */
struct module *module_open(struct module *module);
void module_close(struct module *module);
const definition_list *module_symbols(struct module *module);
region_list *module_regions(struct module *module);

/* Whether cloison-ld has divided it. */
static inline bool module_is_split(const struct module *module)
{
    return module->range_rows.count > 0;
}

/* The ID of the compartment that a part of it is in. */
uint64_t module_part_id(const struct module *module, size_t part);
bool module_has_owner(struct module *module, uint16_t owner);
/* The first instruction that runs once a call has crossed, or 0 if the function has no gate. */
uint64_t module_gate_body(const struct module *module, uint64_t function);
uint64_t module_pc_of_stub(struct module *module, uint64_t pc);

#endif
