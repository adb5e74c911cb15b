/* DWARF's types. Those that come out have no typedef or qualifier left on them. */
#ifndef CHERITREE_TYPES_H
#define CHERITREE_TYPES_H

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define for_each_child(child, parent)                                                              \
    for (Dwarf_Die(child), *more_ = dwarf_child(parent, &(child)) == 0 ? &(child) : NULL; more_;   \
         more_ = dwarf_siblingof(&(child), &(child)) == 0 ? &(child) : NULL)

/* Of a variable, a member, an array's elements, or what a pointer points to. False for void. */
bool type_of(Dwarf_Die *die, Dwarf_Die *type);
/* 0 if it is not known. */
uint64_t type_size(Dwarf_Die *type);
bool type_has_members(Dwarf_Die *type);
bool type_is_pointer(Dwarf_Die *type);
bool type_is_floating(Dwarf_Die *type);

/* Narrows the type to the scalar at an offset, and writes the way there, such as ".names[2]". */
bool type_select(Dwarf_Die *type, uint64_t offset, FILE *way);

#endif
