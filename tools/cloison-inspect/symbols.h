/* Symbol lookup as glibc's loader does it for the objects loaded at start. */
#ifndef INSPECT_SYMBOLS_H
#define INSPECT_SYMBOLS_H

#include "tools/cloison-inspect/index.h"
#include "tools/cloison-inspect/model.h"

/* What lookup needs to know of a dynamic symbol, beyond struct symbol. */
struct binding {
    const char *version; /* NULL if it has none. */
    uint16_t version_index;
    bool hidden_version; /* NAME@VERSION, where the default is NAME@@VERSION. */
    bool weak;
    bool exported;
    bool preemptible; /* The object's own references go through lookup. */
    bool relocated;   /* A relocation names it. */
    bool copy;        /* It names a variable that a copy relocation brought in. */
};

struct definition {
    const struct object *object;
    const struct symbol *symbol;
};

void read_bindings(struct object *object);
const struct binding *binding_of(const struct object *object, const struct symbol *symbol);

/* Every exported definition, by name and then in the lookup order. */
struct index global_scope(const struct model *model);
/* NULL if nothing defines it. A copied variable still belongs to the library that it came from. */
const struct definition *look_up(const struct index *scope, const char *name, const char *version);

#endif
