#include "tools/cheritree/types.h"

#include <dwarf.h>

/* Damaged DWARF could nest a type in itself. */
#define MOST_DEPTH 64
#define MOST_DIMENSIONS 8

bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    Dwarf_Die named;
    if (!dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), &named) ||
        dwarf_peel_type(&named, type) != 0)
        return false;
    /* With -fdebug-types-section, a stub stands for the type. */
    if (dwarf_formref_die(dwarf_attr(type, DW_AT_signature, &attribute), &named))
        *type = named;
    return true;
}

uint64_t type_size(Dwarf_Die *type)
{
    Dwarf_Word size;
    return dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}

bool type_has_members(Dwarf_Die *type)
{
    int tag = dwarf_tag(type);
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

bool type_is_pointer(Dwarf_Die *type)
{
    int tag = dwarf_tag(type);
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
           tag == DW_TAG_rvalue_reference_type;
}

static uint64_t number_in(Dwarf_Die *die, unsigned name, uint64_t otherwise)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? value : otherwise;
}

bool type_is_floating(Dwarf_Die *type)
{
    uint64_t encoding = number_in(type, DW_AT_encoding, 0);
    return encoding == DW_ATE_float || encoding == DW_ATE_complex_float;
}

static bool select_within(Dwarf_Die *type, uint64_t offset, FILE *way, int depth);

static bool select_element(Dwarf_Die *type, uint64_t offset, FILE *way, int depth)
{
    uint64_t counts[MOST_DIMENSIONS], size = type_size(type);
    size_t dimensions = 0;
    for_each_child (range, type)
        if (dimensions < MOST_DIMENSIONS)
            counts[dimensions++] = number_in(&range, DW_AT_count,
                                             number_in(&range, DW_AT_upper_bound, UINT64_MAX) + 1);
    /* An array with no size is a flexible one. */
    if ((size && offset >= size) || !type_of(type, type))
        return false;
    for (size_t i = 0; i < dimensions; i++) {
        uint64_t stride = type_size(type);
        for (size_t inner = i + 1; inner < dimensions; inner++)
            stride *= counts[inner];
        if (!stride)
            return false;
        if (way)
            fprintf(way, "[%lu]", offset / stride);
        offset %= stride;
    }
    return select_within(type, offset, way, depth + 1);
}

/* Of a union's members, one that has a pointer there is the likeliest. */
static bool select_member(Dwarf_Die *type, uint64_t offset, FILE *way, int depth)
{
    Dwarf_Die chosen = {0};
    uint64_t chosen_start = 0;
    for_each_child (member, type) {
        Dwarf_Die scalar;
        bool is_base = dwarf_tag(&member) == DW_TAG_inheritance;
        uint64_t start = number_in(&member, DW_AT_data_member_location, is_base ? UINT64_MAX : 0);
        if ((!is_base && dwarf_tag(&member) != DW_TAG_member) || start > offset ||
            dwarf_hasattr(&member, DW_AT_declaration) || dwarf_hasattr(&member, DW_AT_bit_size) ||
            !type_of(&member, &scalar) || !select_within(&scalar, offset - start, NULL, depth + 1))
            continue;
        if (!chosen.addr || type_is_pointer(&scalar)) {
            chosen = member;
            chosen_start = start;
        }
        if (type_is_pointer(&scalar))
            break;
    }
    if (way && chosen.addr && dwarf_diename(&chosen))
        fprintf(way, ".%s", dwarf_diename(&chosen));
    return chosen.addr && type_of(&chosen, type) &&
           select_within(type, offset - chosen_start, way, depth + 1);
}

/* If `way` is NULL, only says whether there is a scalar at the offset. */
static bool select_within(Dwarf_Die *type, uint64_t offset, FILE *way, int depth)
{
    if (depth == MOST_DEPTH)
        return false;
    if (dwarf_tag(type) == DW_TAG_array_type)
        return select_element(type, offset, way, depth);
    if (type_has_members(type))
        return select_member(type, offset, way, depth);
    return offset < type_size(type);
}

bool type_select(Dwarf_Die *type, uint64_t offset, FILE *way)
{
    return select_within(type, offset, way, 0);
}
