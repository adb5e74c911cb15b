#ifndef PURECAP_SYMBOLS_H
#define PURECAP_SYMBOLS_H

#include "rtld/purecap/object.h"

struct definition {
    const struct object *object; /* NULL if there is none. */
    const Elf64_Sym *symbol;
};

void symbols_index(struct object *object);

/* What dynamic symbol `index` of `user` binds to: the first definition in the order of loading. */
struct definition symbols_find(const struct object *user, size_t index);

/* Adds to `count` names those of the functions, or else variables, at the file's `address`. */
size_t symbols_add_names(const struct object *object, uint64_t address, bool is_function,
                         const char *names[MOST_ALIASES], size_t count);

/* "FUNCTION+0xOFFSET" or "OBJECT+0xADDRESS" for an address in memory. Returns `text`. */
const char *symbols_describe(uint64_t address, char text[LABEL_BYTES]);

#endif
