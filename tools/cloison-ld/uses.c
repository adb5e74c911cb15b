/* Which units refer to which, from the inputs' relocations. */
#include <stdlib.h>
#include <string.h>

#include "policy/files/memory.h"
#include "tools/cloison-ld/link.h"
#include "tools/cloison-ld/relocations.h"
#include "tools/cloison-ld/x86_64.h"

typedef LIST(const struct elf_symbol *) entry_list;

static int compare_places(const void *left, const void *right)
{
    const struct elf_symbol *a = *(const struct elf_symbol *const *)left;
    const struct elf_symbol *b = *(const struct elf_symbol *const *)right;
    return COMPARE(a->section, b->section) ?: COMPARE(a->value, b->value);
}

/* The places in a file's code that may be called, sorted. */
static entry_list list_entries(const struct input *input)
{
    entry_list entries = {0};
    list_each (symbol, &input->file.symbols) {
        const struct unit *unit = input->units[symbol->section];
        if (unit && unit->is_code && symbol_is_named(symbol) && !symbol_is_cold_part(symbol))
            list_add(&entries, symbol);
    }
    if (entries.count)
        qsort(entries.items, entries.count, sizeof(void *), compare_places);
    return entries;
}

static const char *entry_at(const entry_list *entries, uint32_t section, uint64_t offset)
{
    const struct elf_symbol *key = &(struct elf_symbol){.section = section, .value = offset};
    const struct elf_symbol **found = entries->count ? bsearch(&key, entries->items, entries->count,
                                                               sizeof(void *), compare_places)
                                                     : NULL;
    return found ? (*found)->name : NULL;
}

static void add_use(struct link *link, struct use use)
{
    const struct use *last = link->uses.count ? &link->uses.items[link->uses.count - 1] : NULL;
    if (!use.from || !use.to || use.from == use.to)
        return;
    if (!last || last->from != use.from || last->to != use.to || last->is_local != use.is_local ||
        last->ties != use.ties || last->local_callee != use.local_callee)
        list_add(&link->uses, use);
}

static void add_relocations(struct link *link, const struct input *input, const entry_list *entries,
                            struct elf_relocations relocations)
{
    struct unit *from = relocations.count ? input->units[relocations.section] : NULL;
    if (!from || !from->live_sections)
        return;
    const Elf_Data *code =
        from->is_code
            ? elf_file_data(&input->file, &input->file.sections.items[relocations.section])
            : NULL;
    list_each (relocation, &relocations) {
        const struct elf_symbol *symbol =
            &input->file.symbols.items[ELF64_R_SYM(relocation->r_info)];
        struct use use = {.from = from, .is_local = symbol->binding == STB_LOCAL};
        const struct definition *target = use.is_local
                                              ? &(struct definition){input, symbol}
                                              : name_find(&link->definitions, symbol->name);
        use.to = target ? unit_defining(link, target->input, target->symbol) : NULL;
        if (use.to && use.to->is_code && target->input == input && code &&
            x86_is_branch(code, relocation->r_offset, relocation)) {
            use.local_callee = entry_at(entries, target->symbol->section,
                                        target->symbol->value + x86_branch_offset(relocation));
            use.ties = !use.local_callee;
        }
        add_use(link, use);
    }
}

/* A cold part that only a jump table leads to has no branch to show whose it is. */
static void tie_cold_parts(struct link *link, const struct input *input)
{
    struct name_map cold_parts = {0};
    list_each (symbol, &input->file.symbols) {
        if (!symbol_is_cold_part(symbol))
            continue;
        int length = (int)(strstr(symbol->name, ".cold") - symbol->name);
        *name_slot(&cold_parts, policy_format("%.*s", length, symbol->name)) =
            unit_defining(link, input, symbol);
    }
    list_each (symbol, &input->file.symbols) {
        struct unit *cold = name_find(&cold_parts, symbol->name);
        if (cold && symbol->type == STT_FUNC)
            add_use(link, (struct use){unit_defining(link, input, symbol), cold, .ties = true});
    }
}

void uses_collect(struct link *link)
{
    list_each (input, &link->inputs) {
        const struct elf_file *file = &(*input)->file;
        entry_list entries = list_entries(*input);
        list_each (section, &file->sections)
            add_relocations(link, *input, &entries, elf_file_relocations(file, section));
        tie_cold_parts(link, *input);
        free(entries.items);
    }
}
