/*
 * The loaded ELF objects and their plans. They change under the loader's lock, and crossings and
 * signal handlers read them without one, so another thread may unload an object at any moment.
 *
 * Hence the rule: a record and its tables may always be read. They outlive their object, and serve
 * no other file while the process has a second thread. The object's own pages, its gates and its
 * links may be read only under the loader's lock, or by a thread that is in a call to or from it.
 */
#ifndef CORE_OBJECT_H
#define CORE_OBJECT_H

#include <link.h>

#include "base/rows.h"
#include "formats/plan.h"
#include "machine.h"
#include "rtld/core/compartment.h"
#include "rtld/core/process.h"

struct object {
    struct object *next;
    uintptr_t base;
    size_t size; /* 0 while the record is empty. */
    struct gate_links *links;
    uintptr_t gates;
    const char *tables;
    const struct link_map *map;
    const char *name; /* Its soname, else its file name. */
    struct policy_object facts;
    uint16_t *part_ids; /* The compartment of each part. */
    size_t facts_size;  /* Of the memory that holds those ids, and the facts' strings. */
    struct file_id {
        uint64_t device, inode;
    } files[2]; /* Its own and its plan's; known only under protection keys. */
    bool is_program, is_in_first_namespace, is_closing, imports_are_checked, is_cached;
    bool has_open_gates;                  /* This belongs to open_gates.c. */
    bool has_sleepers, has_writable_code; /* These belong to sleepers.c. */
    struct plan plan;
    struct range spare; /* This belongs to overlay.c. */
    void *bindings;     /* This belongs to bindings.c. */
};

/* An empty record. It has tables already if it last served this plan. */
struct object *object_record_for(const struct plan *plan);

/* Once the record is filled in: lets the functions below find it. */
void object_publish(struct object *object);

struct object *objects_first(void);
const struct object *object_loader(void);

/* Whether those that the program starts with are all loaded. */
static inline bool objects_have_started(void)
{
    return objects_first() && objects_first()->imports_are_checked;
}

static inline bool object_holds(const struct object *object, uintptr_t address)
{
    return address - object->base < object->size;
}

/* How far its gates lie from where the plan would have them. */
static inline int64_t object_shift(const struct object *object)
{
    return (int64_t)((uintptr_t)object->links - object->base) - object->plan.links_address;
}

struct object *object_at(uintptr_t address);
/* The object among whose gates the address lies, or NULL. */
struct object *object_with_stub(uintptr_t address);
/* The compartment of the code at an address; NULL if it is generated, or runs in its caller's. */
struct compartment *compartment_at(uintptr_t pc);
struct compartment *object_compartment_at(const struct object *object, uintptr_t pc);

#define object_table(object, table, type)                                                          \
    ((const type *)((object)->tables + (object)->plan.tables[table].offset))

static inline uint32_t object_count(const struct object *object, enum plan_table table)
{
    return object->plan.tables[table].count;
}

#define object_each_row(row, object, table, type)                                                  \
    for (const type *(row) = object_table(object, table, type);                                    \
         (row) != object_table(object, table, type) + object_count(object, table); (row)++)

/* The last row at or before an address in the object. */
#define object_row(object, table, type, address)                                                   \
    ((const type *)row_at_or_before(object_table(object, table, type),                             \
                                    object_count(object, table), sizeof(type),                     \
                                    (address) - (object)->base))

static inline const char *object_string(const struct object *object, uint32_t offset)
{
    return object_table(object, PLAN_STRINGS, char) + offset;
}

static inline const struct policy_table *object_policy(const struct object *object)
{
    return object && object_count(object, PLAN_POLICY)
               ? object_table(object, PLAN_POLICY, struct policy_table)
               : NULL;
}

static inline struct compartment *object_compartment(const struct object *object, uint32_t part)
{
    return &compartments[object->part_ids[part]];
}

/* The compartment that a gate's body belongs to. */
static inline struct compartment *gate_compartment(uintptr_t body)
{
    return compartment_of((union compartment_word){gate_part_of(body)->compartment});
}

/* What a PLT slot may hold in place of the function's address. */
static inline uintptr_t object_way_in(const struct object *object, const struct plan_start *start)
{
    return object->gates + start->stub - start->way_in_bytes;
}

/* The function that the code at `pc` belongs to, if its frame can be lent; else 0. */
uintptr_t object_lender_at(const struct object *object, uintptr_t pc);
/* The start of a function's gate, or 0 if it has none. */
uintptr_t object_stub_of(const struct object *object, uintptr_t function);
/* The body in the gate of a function of any object, or 0 if it has none. */
uintptr_t gate_body_of(uintptr_t function);
/* The same, but 0 too for a gate that only lends a frame: a call keeps its rights through that. */
uintptr_t way_in_body_of(uintptr_t function);
/* The instruction of the object that its gates are carrying out at `pc`, or NULL. */
const struct plan_move *object_move_at(const struct object *object, uintptr_t pc);
/* The gate whose stub holds the address, or NULL. */
const struct plan_gate *object_gate_at(const struct object *object, uintptr_t address);
/* The name of the function whose stub holds the address; "" if it has none. */
const char *object_function_name(const struct object *object, uintptr_t address);
/* OBJECT+0xADDRESS, as policies and addr2line take it. Returns false if that is cut short. */
bool object_spell(const struct object *object, uintptr_t address, char *text, size_t size);
/* The function's name, or else OBJECT+0xADDRESS in `buffer`. */
const char *object_function_label(const struct object *object, uintptr_t address, char *buffer,
                                  size_t size);

/* The row of PLAN_SYMBOLS or PLAN_BORROWED that covers an address, or NULL. */
const struct plan_symbol *object_symbol_at(const struct object *object, enum plan_table table,
                                           uintptr_t address);
/* In a table that is sorted by name; NULL if it is not there. */
const struct plan_variable *object_named(const struct object *object, enum plan_table table,
                                         const char *name);
/* Whether an address lies in some object's executable pages, or the runtime's. */
bool object_is_code(uintptr_t address);
/* PF_R, PF_W and PF_X, as the file has them; 0 between its segments. */
unsigned object_segment_flags(const struct object *object, uintptr_t address);
bool object_is_mapped_file(const struct stat *file);

static inline uintptr_t object_hazard_address(const struct object *object,
                                              const struct plan_hazard *hazard)
{
    return (hazard->is_in_gates ? object->gates : object->base) + hazard->place;
}

/* A known function of this object, to call through its gate or, for a pure one, past it. */
static inline uintptr_t object_known(const struct object *object, enum known_function known)
{
    return object->plan.known[known] ? object->base + object->plan.known[known] : 0;
}

uintptr_t object_known_body(const struct object *object, enum known_function known);
/* The first loaded object that has the function, or NULL. */
const struct object *object_defining(enum known_function known);

#endif
