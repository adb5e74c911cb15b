#include "tools/lib/analysis/memory_tables.h"

#include "base/sys.h"
#include "tools/lib/analysis/copies.h"
#include "tools/lib/analysis/static_results.h"

struct data_rows {
    LIST(struct plan_range) list;
};

static void add_data_page(struct data_rows *rows, uint32_t page, uint32_t part)
{
    struct plan_range *last = list_last(&rows->list);
    if (last && last->address + last->size == page && last->part == part)
        last->size += PAGE_BYTES;
    else
        list_add(&rows->list, {page, PAGE_BYTES, part});
}

/* The loader makes read-only just the pages that RELRO fills to their end. */
static void add_data(struct draft *draft, const struct elf_object *object)
{
    const Elf64_Phdr *relro = object_segment(object, PT_GNU_RELRO);
    uint64_t fixed_start = relro ? align_down(relro->p_vaddr, PAGE_BYTES) : 0;
    uint64_t fixed_end = relro ? align_down(relro->p_vaddr + relro->p_memsz, PAGE_BYTES) : 0;
    struct data_rows rows = {0};
    for (size_t i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        uint64_t end = segment->p_vaddr + segment->p_memsz;
        if ((segment->p_flags & PF_X) || end - object->base > NO_ADDRESS - PAGE_BYTES) {
            draft->plan.flags |= PLAN_HAS_UNKEYED_DATA;
            continue;
        }
        for (uint64_t page = align_down(segment->p_vaddr, PAGE_BYTES); page < end;
             page += PAGE_BYTES) {
            uint32_t part = embed_owner(&object->embedded, page);
            if (page < fixed_start || page >= fixed_end)
                add_data_page(&rows, (uint32_t)(page - object->base),
                              part == EMBED_SHARED ? PLAN_NOWHERE : part);
        }
    }
    add_table(draft, PLAN_DATA, &rows.list);
}

static void add_loads(struct draft *draft, const struct elf_object *object)
{
    LIST(struct plan_load) rows = {0};
    for (size_t i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        if (segment->p_type == PT_LOAD)
            list_add(&rows, {segment->p_vaddr - object->base, segment->p_memsz, segment->p_flags});
    }
    add_table(draft, PLAN_LOADS, &rows);
}

static void add_borrowed(struct draft *draft, const struct elf_object *object)
{
    LIST(struct plan_symbol) rows = {0};
    list_each (table, &object->offset_tables)
        list_add(&rows, {table->start, table->end - table->start, add_string(draft, "")});
    list_each (symbol, &object->dynamic_symbols)
        if (symbol->copied)
            list_add(&rows, {symbol->address, symbol->size, add_string(draft, symbol->name)});
    list_sort(&rows);
    add_table(draft, PLAN_BORROWED, &rows);
}

static void add_symbols(struct draft *draft, const struct elf_object *object)
{
    LIST(struct plan_symbol) rows = {0};
    list_each (symbol, &object->named) {
        const struct plan_symbol *last = list_last(&rows);
        if (symbol->size && symbol->address != NO_ADDRESS &&
            !(last && last->address == symbol->address))
            list_add(&rows, {symbol->address, symbol->size, add_string(draft, symbol->name)});
    }
    add_table(draft, PLAN_SYMBOLS, &rows);
}

void add_memory_tables(struct draft *draft, const struct survey *survey)
{
    add_loads(draft, survey->object);
    add_data(draft, survey->object);
    add_borrowed(draft, survey->object);
    if (survey->is_for_keys)
        add_copies(draft);
    add_static_results(draft);
    add_symbols(draft, survey->object);
    add_table(draft, PLAN_SAVES, &survey->saves);
    add_table(draft, PLAN_HAZARDS, &draft->rewrite.hazards);
}
