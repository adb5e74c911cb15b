/* Reads a pure-capability file with the on-target loader's own code, so that both agree on it. */
#ifndef INSPECT_SLOTS_H
#define INSPECT_SLOTS_H

#include <stdbool.h>

#include "formats/embed/reader.h"
#include "tools/lib/list.h"

/* A place that the loader fills with a capability. Addresses are those of the link. */
struct slot {
    uint64_t address;
    uint32_t symbol; /* A dynamic one, or 0 if the slot refers to `target` in its own file. */
    uint64_t target;
    bool is_function;
};

typedef LIST(struct slot) slot_list;

/* Also gives the PT_C18N_NAME compartments, as if cloison-ld had placed them. */
slot_list read_slots(const char *path, const void *bytes, size_t size, struct embed_view *parts);

#endif
