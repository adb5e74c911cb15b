#ifndef PURECAP_SYMBOLS_H
#define PURECAP_SYMBOLS_H

#include "rtld/purecap/object.h"

struct definition {
    const struct object *object; /* NULL if there is none. */
    const Elf64_Sym *symbol;
};

/*
 * Once all objects are loaded, fills in their `definitions`. A dynamic symbol binds to the first
 * definition in the order of loading.
 */
void symbols_resolve(void);

/* Adds to `count` names those of the functions, or else variables, at the file's `address`. */
size_t symbols_add_names(const struct object *object, uint64_t address, bool is_function,
                         const char *names[MOST_ALIASES], size_t count);

/* "FUNCTION+0xOFFSET" or "OBJECT+0xADDRESS" for an address in memory. Returns `text`. */
const char *symbols_describe(uint64_t address, char text[LABEL_BYTES]);

#endif
