/* A process as the runtime's debug structure (formats/debug.h) describes it. */
#ifndef CHERITREE_RUNTIME_H
#define CHERITREE_RUNTIME_H

#include "formats/debug.h"
#include "tools/cheritree/process/modules.h"

struct runtime {
    struct target *target;
    struct debug debug;
    const struct mapping *file; /* One mapping of the runtime's file. */
    name_list owners;           /* A compartment's ID may differ from its owner's number. */
    LIST(uint16_t) owner_of_id;
    uint16_t shared_owner, no_owner;
    LIST(struct module) modules;
    span_list within_heap; /* The program's own mappings among the heap's addresses. */
    Dwfl *dwfl;
};

#define LIBC_OWNER 0

/* Reads only the structure itself. Returns false if the process has no runtime. */
bool runtime_find(struct runtime *runtime, struct target *target);
/* Reads its compartments and objects. */
void runtime_read(struct runtime *runtime);
void runtime_close(struct runtime *runtime);

uint64_t runtime_field(const struct runtime *runtime, uint64_t record, struct debug_field field);
/* A part of a compartment's word. */
uint64_t word_part(uint64_t word, struct debug_field field);
uint16_t runtime_owner(const struct runtime *runtime, uint64_t id);

typedef LIST(uint64_t) address_list;
address_list runtime_threads(const struct runtime *runtime);
address_list runtime_floating_contexts(const struct runtime *runtime);
/* What belongs to the runtime itself, trampolines and all. Unsorted. */
span_list runtime_memory(const struct runtime *runtime);

struct module *runtime_module_at(const struct runtime *runtime, uint64_t address);
/* For a pc in a gate, the instruction of the object that is being carried out; else the pc. */
uint64_t runtime_original_pc(const struct runtime *runtime, uint64_t pc);

#endif
