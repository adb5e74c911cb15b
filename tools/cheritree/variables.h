/* What DWARF says of an object's variables. Each returns false or NULL where it says nothing. */
#ifndef CHERITREE_VARIABLES_H
#define CHERITREE_VARIABLES_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>
#include <stdint.h>

struct variable {
    const char *name;
    Dwarf_Die type;
    uint64_t address; /* An offset for one in the TLS; 0 for one in a register. */
};

#define FRAME_BASE_COUNT 2

struct frame_state {
    uint64_t pc, cfa;
    /* The stack and frame pointers: DWARF's numbers for them, and their values. */
    unsigned numbers[FRAME_BASE_COUNT];
    uint64_t values[FRAME_BASE_COUNT];
};

bool variable_at(Dwfl_Module *module, uint64_t address, struct variable *variable);
bool variable_in_tls(Dwfl_Module *module, uint64_t offset, struct variable *variable);
bool variable_in_frame(Dwfl_Module *module, const struct frame_state *frame, uint64_t address,
                       struct variable *variable);
bool variable_in_register(Dwfl_Module *module, uint64_t pc, unsigned number,
                          struct variable *variable);
/*
 * At a function's first instruction, the parameter in its Nth integer register. Without
 * optimization, DWARF gives only the place where the function is going to store it.
 */
bool variable_in_argument(Dwfl_Module *module, uint64_t pc, size_t position,
                          struct variable *variable);

/* "FILE:LINE", malloc'd. */
char *source_line(Dwfl_Module *module, uint64_t pc);
/* Replaces a structure's declaration with its definition in that object. */
bool find_definition(Dwfl_Module *module, Dwarf_Die *type);

#endif
