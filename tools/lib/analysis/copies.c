#include "tools/lib/analysis/copies.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "base/sys.h"

/* A compiler may point this far before an array, to save subtracting from an index. */
#define LARGEST_BIAS 32
/* The start-up files put this much in the data, and take no address past it. */
#define START_UP_DATA_BYTES 16

struct variable {
    uint32_t address, size;
    const char *name;
    bool is_pointed_at, is_used, stays;
    bool is_tied; /* To the one before, since some pointer could be meant for either. */
    uint32_t moved_to;
};

struct copies {
    const struct survey *survey;
    LIST(struct variable) variables; /* Sorted. */
};

static bool stays_writable(const struct elf_object *object, uint32_t address)
{
    const Elf64_Phdr *relro = object_segment(object, PT_GNU_RELRO);
    return !relro || object->base + address - relro->p_vaddr >= relro->p_memsz;
}

static bool is_copy(const struct elf_object *object, const struct symbol *symbol)
{
    return symbol->copied && symbol->size && stays_writable(object, symbol->address);
}

void copies_locate(struct survey *survey)
{
    struct extent *near = &survey->near_copies;
    list_each (symbol, &survey->object->named) {
        if (!is_copy(survey->object, symbol))
            continue;
        near->start = near->end ? near->start : symbol->address - LARGEST_BIAS;
        near->end = symbol->address + symbol->size + 1;
    }
}

static void list_variables(struct copies *copies)
{
    const struct elf_object *object = copies->survey->object;
    list_each (symbol, &object->named) {
        struct variable *last = list_last(&copies->variables);
        if (!is_copy(object, symbol))
            continue;
        bool overlaps = last && symbol->address - last->address < last->size;
        if (overlaps)
            last->stays |= symbol->address != last->address || symbol->size != last->size;
        else
            list_add(&copies->variables,
                     {.address = symbol->address, .size = symbol->size, .name = symbol->name});
    }
}

static bool is_aggregate(const struct variable *variable)
{
    return variable->size > sizeof(uint64_t);
}

static struct variable *variable_at(const struct copies *copies, uint32_t address)
{
    struct variable *variable = list_at_or_before(&copies->variables, address);
    return variable && address - variable->address < variable->size ? variable : NULL;
}

/* A pointer that lies between two has tied them, or else is to the end of the first. */
static struct variable *owner_of(const struct copies *copies, const struct data_use *use)
{
    return use->is_pointer ? list_at_or_before(&copies->variables, use->target)
                           : variable_at(copies, use->target);
}

static void keep_in_place(const struct copies *copies, uint32_t low, uint32_t high)
{
    for (struct variable *variable = list_at_or_before(&copies->variables, high);
         variable && variable->address + variable->size >= low;
         variable = variable == copies->variables.items ? NULL : variable - 1)
        variable->stays = true;
}

/* Whether an array of the program's own may end there. */
static bool ends_own_data(const struct elf_object *object, uint32_t address)
{
    size_t available;
    uint32_t before = address - START_UP_DATA_BYTES - 1;
    if (!object_bytes(object, address - 1, &available) || !stays_writable(object, before))
        return false;
    list_each (table, &object->offset_tables)
        if (before >= table->start && before < table->end)
            return false;
    return true;
}

/* A pointer may lie just before the array that it is for, or at its end. */
static void judge_pointer(const struct copies *copies, const struct data_use *use)
{
    struct variable *first = copies->variables.items, *last = first + copies->variables.count - 1;
    uint32_t target = use->target, end = last->address + last->size;
    struct variable *before = list_at_or_before(&copies->variables, target);
    /* __dso_handle points at itself, and C++ takes its address. */
    const struct relocation *word = object_relocation_at(copies->survey->object, target);
    if (word && !word->symbol && word->target == target)
        return;
    for (struct variable *next = before ? before + 1 : first;
         next <= last && next->address - target <= LARGEST_BIAS; next++) {
        next->stays |= !before && is_aggregate(next);
        for (struct variable *between = next; before && is_aggregate(next) && between > before;
             between--)
            between->is_tied = true;
    }
    if (!before)
        return;
    if (target != before->address) {
        /* It may as well be for an array of the program's own, which follows the copies. */
        before->stays |= target + LARGEST_BIAS > end ||
                         (!is_aggregate(before) && (before == last || !before[1].is_tied));
        return;
    }
    const struct variable *ended = variable_at(copies, target - 1);
    before->is_tied |= ended && (is_aggregate(ended) || ended->is_pointed_at);
    before->stays |=
        (use->is_indexed && !is_aggregate(before) && (before == last || !before[1].is_tied)) ||
        (!ended && ends_own_data(copies->survey->object, target));
}

/* At a fixed address, any four bytes may be a pointer. The loader's own tables are known. */
static void judge_numbers(const struct copies *copies)
{
    const struct elf_object *object = copies->survey->object;
    struct extent near = copies->survey->near_copies;
    uint64_t symbols = dynamic_value(&object->dynamic, DT_SYMTAB),
             relocations = dynamic_value(&object->dynamic, DT_RELA);
    for (size_t i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        uint32_t number;
        for (uint64_t at = 0; segment->p_type == PT_LOAD && at + sizeof number <= segment->p_filesz;
             at++) {
            memcpy(&number, object->file + segment->p_offset + at, sizeof number);
            number -= (uint32_t)object->base;
            if (number - near.start < near.end - near.start &&
                segment->p_vaddr + at - symbols >=
                    object->dynamic_symbols.count * sizeof(Elf64_Sym) &&
                segment->p_vaddr + at - relocations >= dynamic_value(&object->dynamic, DT_RELASZ))
                keep_in_place(copies, number, number);
        }
    }
}

static void note_stray_use(uint32_t target, void *copies)
{
    keep_in_place(copies, target + 1, target);
}

/* The gates do the work of some instructions by other ones, whose distances are not listed. */
static void judge_moved(const struct copies *copies, const struct rewrite *rewrite)
{
    const struct survey *survey = copies->survey;
    bool *is_listed = allocate_zeroed(survey->data_uses.count);
    list_each (moved, &rewrite->data_uses) {
        const struct data_use *use = list_at_or_before(&survey->data_uses, moved->field);
        if (use && use->field == moved->field)
            is_listed[use - survey->data_uses.items] = true;
    }
    list_each (use, &survey->data_uses)
        if (survey_has(survey, use->field, MARK_CLAIMED) &&
            !is_listed[use - survey->data_uses.items])
            keep_in_place(copies, use->target, use->target);
    free(is_listed);
}

static void judge(struct copies *copies)
{
    const struct survey *survey = copies->survey;
    list_each (use, &survey->data_uses) {
        struct variable *variable = variable_at(copies, use->target);
        if (variable) {
            variable->is_used = true;
            variable->is_pointed_at |= use->is_pointer;
        }
    }
    list_each (use, &survey->data_uses)
        if (use->is_pointer)
            judge_pointer(copies, use);
    list_each (relocation, &survey->object->relocations)
        if (!relocation->symbol && relocation->target != NO_ADDRESS)
            keep_in_place(copies, relocation->target, relocation->target);
    if (object_is_position_dependent(survey->object))
        judge_numbers(copies);
    arch_each_stray_use(survey, note_stray_use, copies);
    /* An array may be used only through a pointer that lies far outside it. */
    list_each (variable, &copies->variables)
        variable->stays |= is_aggregate(variable) && !variable->is_used;
}

/* Each keeps its place within a page, and so its alignment. Those that are tied move as one.
 * Returns the size of the pages. */
static uint64_t lay_out(struct draft *draft, const struct copies *copies)
{
    LIST(struct plan_copy) rows = {0};
    uint64_t used = 0;
    struct variable *end = copies->variables.items + copies->variables.count;
    for (struct variable *first = copies->variables.items, *next; first != end; first = next) {
        bool stays = first->stays;
        for (next = first + 1; next != end && next->is_tied; next++)
            stays |= next->stays;
        uint64_t place = used + first->address % PAGE_BYTES;
        uint64_t size = (uint64_t)next[-1].address + next[-1].size - first->address;
        stays |= place + size > PLAN_MOST_COPY_BYTES;
        used = stays ? used : align_up(place + size, PAGE_BYTES);
        for (struct variable *variable = first; variable != next; variable++) {
            variable->stays = stays;
            variable->moved_to = (uint32_t)place + variable->address - first->address;
            if (!stays)
                list_add(&rows, {variable->moved_to, variable->size, variable->address,
                                 add_string(draft, variable->name)});
        }
    }
    add_table(draft, PLAN_COPIES, &rows);
    return used;
}

struct use_rows {
    LIST(struct plan_copy_use) list;
};

static void add_use(struct use_rows *rows, const struct variable *variable, uint32_t place,
                    enum plan_copy_use_kind kind)
{
    if (variable && !variable->stays)
        list_add(&rows->list, {place, (int32_t)(variable->moved_to - variable->address), kind});
}

/* The loader finds a variable by its symbol, and copies it to where its relocation says. */
static void add_loaders_uses(struct use_rows *rows, const struct copies *copies)
{
    const struct elf_object *object = copies->survey->object;
    uint64_t table = dynamic_value(&object->dynamic, DT_SYMTAB);
    for (size_t i = 0; i < object->dynamic_symbols.count; i++) {
        const struct symbol *symbol = &object->dynamic_symbols.items[i];
        if (symbol->defined && symbol->size)
            add_use(rows, variable_at(copies, symbol->address),
                    object_address(object,
                                   table + i * sizeof(Elf64_Sym) + offsetof(Elf64_Sym, st_value)),
                    COPY_USE_WORD);
    }
    table = dynamic_value(&object->dynamic, DT_RELA);
    uint64_t size = dynamic_value(&object->dynamic, DT_RELASZ);
    const Elf64_Rela *relocations = object_table(object, table, size);
    for (size_t i = 0; i < size / sizeof *relocations; i++)
        add_use(rows, variable_at(copies, object_address(object, relocations[i].r_offset)),
                object_address(object, table + i * sizeof *relocations), COPY_USE_WORD);
}

static bool makes_hazard(const struct draft *draft, const struct plan_copy_use *use, int64_t pages)
{
    const struct elf_object *object = draft->survey.object;
    const struct rewrite *rewrite = &draft->rewrite;
    size_t available = rewrite->gates.count - use->place;
    if (use->kind == COPY_USE_WORD)
        return false;
    const uint8_t *field =
        use->kind == COPY_USE_IN_GATES
            ? rewrite->gates.items + use->place
            : rewrite->file + (object_bytes(object, use->place, &available) - object->file);
    return arch_change_makes_hazard(field, field + available, pages + use->change);
}

void add_copies(struct draft *draft)
{
    const struct survey *survey = &draft->survey;
    struct copies copies = {.survey = survey};
    list_variables(&copies);
    if (!copies.variables.count)
        return;
    judge(&copies);
    judge_moved(&copies, &draft->rewrite);
    /* The runtime puts the pages just below the links. */
    int64_t pages = draft->plan.links_address - (int64_t)lay_out(draft, &copies);

    struct use_rows rows = {0};
    add_loaders_uses(&rows, &copies);
    list_each (use, &survey->data_uses)
        if (!survey_has(survey, use->field, MARK_CLAIMED))
            add_use(&rows, owner_of(&copies, use), use->field, COPY_USE_IN_CODE);
    list_each (moved, &draft->rewrite.data_uses) {
        const struct data_use *use = list_at_or_before(&survey->data_uses, moved->field);
        if (use && use->field == moved->field)
            add_use(&rows, owner_of(&copies, use), moved->stub, COPY_USE_IN_GATES);
    }
    add_table(draft, PLAN_COPY_USES, &rows.list);
    list_each (use, &rows.list)
        if (makes_hazard(draft, use, pages))
            draft->plan.tables[PLAN_COPIES].count = 0;
}
