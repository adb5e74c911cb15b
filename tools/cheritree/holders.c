#include "tools/cheritree/holders.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "policy/files/memory.h"
#include "tools/cheritree/types.h"

/* A longer expression starts afresh, from the name of a type. */
#define LONGEST_EXPRESSION 48

struct holder holder_called(char *text)
{
    return (struct holder){.text = text};
}

/* The members and indexes that lead to an offset, or NULL. The type becomes the scalar's. */
static char *way_to(Dwarf_Die *type, uint64_t offset)
{
    char *way = NULL;
    size_t length;
    FILE *file = policy_checked(open_memstream(&way, &length));
    bool is_found = type_select(type, offset, file);
    fclose(file);
    if (is_found)
        return way;
    free(way);
    return NULL;
}

static struct holder typed(char *expression, Dwarf_Die *scalar, const char *remark)
{
    struct holder holder = {expression, strlen(expression), {0}};
    if (!type_is_pointer(scalar) || !type_of(scalar, &holder.pointee))
        holder.pointee.addr = NULL;
    if (remark) {
        holder.text = policy_format("%s (%s)", expression, remark);
        free(expression);
    }
    return holder;
}

struct holder holder_in_variable(const struct variable *variable, uint64_t address,
                                 const char *remark)
{
    Dwarf_Die type = variable->type;
    char *way = way_to(&type, address - variable->address);
    if (!way)
        return holder_called(policy_format("the word at offset %lu of %s",
                                           address - variable->address, variable->name));
    struct holder holder = typed(policy_format("%s%s", variable->name, way), &type, remark);
    free(way);
    return holder;
}

static char *start_of_expression(const struct holder *previous)
{
    Dwarf_Die type = previous->pointee;
    if (previous->expression_length <= LONGEST_EXPRESSION)
        return policy_format("%.*s", (int)previous->expression_length, previous->text);
    const char *name = dwarf_diename(&type);
    if (!name || strlen(name) > LONGEST_EXPRESSION / 2)
        return policy_format("(...)");
    return policy_format("(%s%s *)", dwarf_tag(&type) == DW_TAG_structure_type ? "struct " : "",
                         name);
}

struct holder holder_behind(const struct holder *previous, uint64_t offset, bool may_be_array)
{
    Dwarf_Die type = previous->pointee;
    uint64_t size = type.addr ? type_size(&type) : 0;
    if (!size || (int64_t)offset < 0)
        return (struct holder){0};
    uint64_t index = may_be_array ? offset / size : 0;
    char *way = way_to(&type, offset - index * size);
    /* A pointer found in a char buffer, or in any other narrow scalar, has no expression. */
    if (!way || (!*way && size < sizeof(uint64_t))) {
        free(way);
        return (struct holder){0};
    }
    char *start = start_of_expression(previous);
    char *expression = index || *way != '.' ? policy_format("%s[%lu]%s", start, index, way)
                                            : policy_format("%s->%s", start, way + 1);
    free(start);
    free(way);
    return typed(expression, &type, NULL);
}

void holder_complete(struct holder *holder, Dwfl_Module *module)
{
    if (module && holder->pointee.addr && dwarf_hasattr(&holder->pointee, DW_AT_declaration))
        find_definition(module, &holder->pointee);
}
