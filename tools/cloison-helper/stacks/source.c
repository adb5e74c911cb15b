#include "tools/cloison-helper/stacks/source.h"

#include <dwarf.h>
#include <string.h>

#include "base/text.h"

char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

static const char *for_people(const char *symbol)
{
    if (!symbol)
        return NULL;
    int status;
    char *name = policy_format("%.*s", (int)strcspn(symbol, "@"), symbol);
    char *demangled = text_after(name, "_Z") ? __cxa_demangle(name, NULL, NULL, &status) : NULL;
    return demangled ? demangled : name;
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
    return number;
}

/* In C, a linkage name is an alias such as __GI_strlen, and says less than the function's own. */
static const char *function_name(Dwarf_Die *function)
{
    const char *linked = text_of(function, DW_AT_linkage_name);
    return linked && text_after(linked, "_Z") ? for_people(linked) : text_of(function, DW_AT_name);
}

static void add_function(place_list *places, Dwarf_Die *unit, Dwarf_Die *function)
{
    Dwarf_Files *files;
    if (places->count && dwarf_getsrcfiles(unit, &files, NULL) == 0) {
        struct source_place *caller = &places->items[places->count - 1];
        caller->file = dwarf_filesrc(files, number_of(function, DW_AT_call_file), NULL, NULL);
        caller->line = (int)number_of(function, DW_AT_call_line);
    }
    list_add(places, {function_name(function), NULL, 0});
}

/* A function may lie within any entry: a lambda's is in a class, in another function. */
static bool add_functions(place_list *places, Dwarf_Die *unit, Dwarf_Die *parent, Dwarf_Addr pc)
{
    Dwarf_Die entry;
    for (int end = dwarf_child(parent, &entry); !end; end = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        bool holds = (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
                     dwarf_haspc(&entry, pc) > 0;
        if (holds)
            add_function(places, unit, &entry);
        if (add_functions(places, unit, &entry, pc) || holds)
            return true;
    }
    return false;
}

/* libdw's own search needs .debug_aranges, which clang leaves out. */
static bool find_unit(Dwarf *dwarf, Dwarf_Addr pc, Dwarf_Die *unit, Dwarf_Die *split)
{
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, unit, NULL) == 0;)
        if (dwarf_haspc(unit, pc) > 0)
            return dwarf_cu_info(at, NULL, NULL, NULL, split, NULL, NULL, NULL) == 0;
    return false;
}

place_list source_places(Dwfl_Module *module, uint64_t pc, bool wants_lines)
{
    place_list places = {0};
    Dwarf_Addr bias = 0;
    Dwarf *dwarf = module && wants_lines ? dwfl_module_getdwarf(module, &bias) : NULL;
    Dwarf_Die unit, split = {0};
    Dwarf_Line *line = NULL;
    if (dwarf && find_unit(dwarf, pc - bias, &unit, &split)) {
        add_functions(&places, &unit, split.addr ? &split : &unit, pc - bias);
        line = dwarf_getsrc_die(&unit, pc - bias);
    }
    if (!places.count)
        list_add(&places, {0});
    struct source_place *outermost = places.items, *innermost = &places.items[places.count - 1];
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name =
        module ? dwfl_module_addrinfo(module, pc, &offset, &symbol, NULL, NULL, NULL) : NULL;
    /* GCC gives no linkage name to a C++ function that is local to its file. */
    if (name &&
        (!outermost->function || (text_after(name, "_Z") && !strchr(outermost->function, '('))))
        outermost->function = for_people(name);
    if (line && dwarf_lineno(line, &innermost->line) == 0)
        innermost->file = dwarf_linesrc(line, NULL, NULL);
    return places;
}
