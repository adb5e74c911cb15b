#include "tools/cheritree/variables.h"

#include <dwarf.h>
#include <string.h>

#include "base/text.h"
#include "policy/files/memory.h"
#include "tools/cheritree/ranges.h"
#include "tools/cheritree/types.h"
#include "tools/lib/list.h"

/* A larger structure is returned through a pointer, which takes the first register. */
#define LARGEST_RESULT_BYTES 16

struct entry {
    uint64_t start, end;
    Dwarf_Die die;
};
typedef LIST(struct entry) entry_list;

struct named_type {
    const char *name;
    Dwarf_Die die;
};

/* libdw's own search by address needs .debug_aranges, which clang does not write. */
struct index {
    Dwfl_Module *module;
    Dwarf_Addr bias;
    entry_list functions, globals, thread_locals;
    LIST(struct named_type) types;
};

static bool read_variable(Dwarf_Die *die, uint64_t address, struct variable *variable)
{
    Dwarf_Attribute name;
    variable->name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_name, &name));
    variable->address = address;
    return variable->name && type_of(die, &variable->type);
}

/* An address may stand in the operation, or in a table. */
static uint64_t operand_of(Dwarf_Attribute *location, Dwarf_Op *operation)
{
    Dwarf_Attribute indirect;
    Dwarf_Addr value = operation->number;
    if (dwarf_getlocation_attr(location, operation, &indirect) == 0 &&
        dwarf_formaddr(&indirect, &value) != 0)
        dwarf_formudata(&indirect, &value);
    return value;
}

static void index_variable(struct index *index, Dwarf_Die *die)
{
    Dwarf_Attribute location;
    Dwarf_Op *operations;
    Dwarf_Die type;
    size_t count;
    if (!dwarf_attr(die, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &operations, &count) != 0 || !count)
        return;
    bool is_global =
        count == 1 && (operations->atom == DW_OP_addr || operations->atom == DW_OP_addrx);
    bool is_local = count == 2 && (operations[1].atom == DW_OP_form_tls_address ||
                                   operations[1].atom == DW_OP_GNU_push_tls_address);
    if ((!is_global && !is_local) || !type_of(die, &type))
        return;
    uint64_t start = operand_of(&location, operations) + (is_global ? index->bias : 0);
    list_add(is_global ? &index->globals : &index->thread_locals,
             {start, start + type_size(&type), *die});
}

static void index_children(struct index *index, Dwarf_Die *parent)
{
    for_each_child (die, parent) {
        int tag = dwarf_tag(&die);
        Dwarf_Addr base, start, end;
        if (tag == DW_TAG_variable)
            index_variable(index, &die);
        if (type_has_members(&die) && dwarf_diename(&die) &&
            !dwarf_hasattr(&die, DW_AT_declaration))
            list_add(&index->types, {dwarf_diename(&die), die});
        /* The linker leaves those that it has dropped at address 0. */
        for (ptrdiff_t at = 0;
             tag == DW_TAG_subprogram && (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;)
            if (start)
                list_add(&index->functions, {start + index->bias, end + index->bias, die});
        if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace ||
            type_has_members(&die))
            index_children(index, &die);
    }
}

static int compare_type_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static const struct index *index_of(Dwfl_Module *module)
{
    static LIST(struct index) indexes;
    list_each (index, &indexes)
        if (index->module == module)
            return index;
    struct index index = {.module = module};
    Dwarf *dwarf = dwfl_module_getdwarf(module, &index.bias);
    Dwarf_Die unit, split;
    uint8_t type;
    for (Dwarf_CU *at = NULL;
         dwarf && !dwarf_get_units(dwarf, at, &at, NULL, &type, &unit, &split);)
        index_children(&index, type == DW_UT_skeleton && split.addr ? &split : &unit);
    list_sort_by(&index.functions, compare_ranges);
    list_sort_by(&index.globals, compare_ranges);
    list_sort_by(&index.thread_locals, compare_ranges);
    list_sort_by(&index.types, compare_type_names);
    list_add(&indexes, index);
    return list_end(&indexes) - 1;
}

static bool variable_among(const entry_list *entries, uint64_t address, struct variable *variable)
{
    struct entry *entry = range_at(entries, address);
    return entry && read_variable(&entry->die, entry->start, variable);
}

bool variable_at(Dwfl_Module *module, uint64_t address, struct variable *variable)
{
    return variable_among(&index_of(module)->globals, address, variable);
}

bool variable_in_tls(Dwfl_Module *module, uint64_t offset, struct variable *variable)
{
    return variable_among(&index_of(module)->thread_locals, offset, variable);
}

/* What is looked for in a function: an address in its frame, or without a frame, a register. */
struct query {
    uint64_t pc; /* As DWARF has it. */
    const struct frame_state *frame;
    uint64_t base, wanted;
};

/* The first operation of a location that has no more, or NULL. */
static const Dwarf_Op *simple_location(Dwarf_Die *die, unsigned name, uint64_t pc)
{
    Dwarf_Attribute location;
    Dwarf_Op *operations;
    size_t count;
    return dwarf_attr(die, name, &location) &&
                   dwarf_getlocation_addr(&location, pc, &operations, &count, 1) == 1 && count == 1
               ? operations
               : NULL;
}

/* 0 if it is not one in the frame. */
static uint64_t address_of(const Dwarf_Op *operation, const struct query *query, bool is_base)
{
    if (operation->atom == DW_OP_call_frame_cfa)
        return query->frame->cfa;
    if (operation->atom == DW_OP_fbreg)
        return query->base ? query->base + operation->number : 0;
    for (size_t i = 0; i < FRAME_BASE_COUNT; i++) {
        if (operation->atom == DW_OP_breg0 + query->frame->numbers[i])
            return query->frame->values[i] + operation->number;
        if (is_base && operation->atom == DW_OP_reg0 + query->frame->numbers[i])
            return query->frame->values[i];
    }
    return 0;
}

static bool answers(Dwarf_Die *die, const struct query *query, struct variable *variable)
{
    const Dwarf_Op *location = simple_location(die, DW_AT_location, query->pc);
    if (!location || !query->frame)
        return location && location->atom == DW_OP_reg0 + query->wanted &&
               read_variable(die, 0, variable);
    uint64_t address = address_of(location, query, false);
    return address && read_variable(die, address, variable) &&
           query->wanted - address < type_size(&variable->type);
}

static bool search_scope(Dwarf_Die *scope, const struct query *query, struct variable *variable)
{
    for_each_child (die, scope) {
        int tag = dwarf_tag(&die);
        if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) &&
            answers(&die, query, variable))
            return true;
        if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
            dwarf_haspc(&die, query->pc) == 1 && search_scope(&die, query, variable))
            return true;
    }
    return false;
}

static bool search_function(Dwfl_Module *module, uint64_t pc, struct query query,
                            struct variable *variable)
{
    const struct index *index = index_of(module);
    struct entry *function = range_at(&index->functions, pc);
    if (!function)
        return false;
    query.pc = pc - index->bias;
    const Dwarf_Op *base = simple_location(&function->die, DW_AT_frame_base, query.pc);
    query.base = base && query.frame ? address_of(base, &query, true) : 0;
    return search_scope(&function->die, &query, variable);
}

bool variable_in_frame(Dwfl_Module *module, const struct frame_state *frame, uint64_t address,
                       struct variable *variable)
{
    return search_function(module, frame->pc, (struct query){.frame = frame, .wanted = address},
                           variable);
}

bool variable_in_register(Dwfl_Module *module, uint64_t pc, unsigned number,
                          struct variable *variable)
{
    return search_function(module, pc, (struct query){.wanted = number}, variable);
}

bool variable_in_argument(Dwfl_Module *module, uint64_t pc, size_t position,
                          struct variable *variable)
{
    const struct index *index = index_of(module);
    struct entry *function = range_at(&index->functions, pc);
    Dwarf_Die type;
    if (!function || function->start != pc)
        return false;
    size_t next = type_of(&function->die, &type) && type_size(&type) > LARGEST_RESULT_BYTES;
    for_each_child (die, &function->die) {
        if (dwarf_tag(&die) != DW_TAG_formal_parameter)
            continue;
        /* A structure takes any number of registers, and the optimizer may drop a parameter. */
        const Dwarf_Op *location = simple_location(&die, DW_AT_location, pc - index->bias);
        if (!type_of(&die, &type) || type_has_members(&type) || !location ||
            location->atom != DW_OP_fbreg)
            return false;
        if (!type_is_floating(&type) && next++ == position)
            return read_variable(&die, 0, variable);
    }
    return false;
}

char *source_line(Dwfl_Module *module, uint64_t pc)
{
    const struct index *index = index_of(module);
    struct entry *function = range_at(&index->functions, pc);
    Dwarf_Die unit;
    Dwarf_Line *line = function && dwarf_diecu(&function->die, &unit, NULL, NULL)
                           ? dwarf_getsrc_die(&unit, pc - index->bias)
                           : NULL;
    const char *file = dwarf_linesrc(line, NULL, NULL);
    int number;
    return file && dwarf_lineno(line, &number) == 0 && number
               ? policy_format("%s:%d", text_file_name(file), number)
               : NULL;
}

bool find_definition(Dwfl_Module *module, Dwarf_Die *type)
{
    const struct index *index = index_of(module);
    const char *name = dwarf_diename(type);
    const struct named_type *found = name && index->types.count
                                         ? bsearch(&name, index->types.items, index->types.count,
                                                   sizeof *found, compare_type_names)
                                         : NULL;
    if (found)
        *type = found->die;
    return found;
}
