/* The functions and variables of an ELF object, from its own tables or its separate debug file. */
#ifndef CHERITREE_SYMBOLS_H
#define CHERITREE_SYMBOLS_H

#include <elfutils/libdwfl.h>

#include "tools/cheritree/snapshot.h"

struct definition {
    uint64_t start, end; /* For STT_TLS, offsets in the object's block. */
    const char *name;
    uint8_t type;
    bool is_global;
};
typedef LIST(struct definition) definition_list;

void symbols_read(definition_list *symbols, Dwfl_Module *module);
/* By address. Of aliases, the name that people know comes first. */
void symbols_sort(definition_list *symbols);

/* Without its version, and demangled. Malloc'd. */
char *symbol_for_people(const char *name);
/*
 * Whether a user who writes `wanted` means this symbol of that object. OBJECT: may come first. A
 * C++ function needs no parameters, and a copy that the compiler made answers to the original's
 * name.
 */
bool symbol_matches(const char *name, const char *object, const char *wanted);
bool names_an_object(const char *wanted);

#endif
