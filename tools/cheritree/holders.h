/* Names the place where a pointer is kept as a C expression, such as request->session.keys[2]. */
#ifndef CHERITREE_HOLDERS_H
#define CHERITREE_HOLDERS_H

#include "tools/cheritree/variables.h"

struct holder {
    char *text; /* NULL if it could not be named. */
    /* The length of the expression in `text`, which may go on with a remark. */
    size_t expression_length;
    Dwarf_Die pointee; /* Its `addr` is NULL if the type is not known. */
};

/* A holder of unknown type. It takes over `text`, which is malloc'd. */
struct holder holder_called(char *text);
/* The word at that address of the variable. `remark` may be NULL. */
struct holder holder_in_variable(const struct variable *variable, uint64_t address,
                                 const char *remark);
/* The word at an offset from where `previous` points; as an array, if it may be one. */
struct holder holder_behind(const struct holder *previous, uint64_t offset, bool may_be_array);
/* If the holder's pointee type is only declared, looks for its definition in that object. */
void holder_complete(struct holder *holder, Dwfl_Module *module);

#endif
