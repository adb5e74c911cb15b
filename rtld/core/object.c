/* Finds objects, compartments and gates by address. Safe at any time, on any thread. */
#include "rtld/core/object.h"

#include "rtld/core/memory.h"
#include "rtld/core/rights.h"
#include "rtld/core/thread.h"

#define HINT_BITS 8
#define HINT_BYTES (64 * 1024UL)

static struct object *first;
static uintptr_t lowest = UINTPTR_MAX, highest; /* No object has ever lain beyond these. */

struct object *objects_first(void)
{
    return first;
}

const struct object *object_defining(enum known_function known)
{
    const struct object *object = first;
    while (object && !(object->size && object_known(object, known)))
        object = object->next;
    return object;
}

/* The allocator asks at each call. */
const struct object *object_loader(void)
{
    static const struct object *loader;
    for (const struct object *object = first; !loader && object; object = object->next)
        if (object->size && strcmp(object->name, ARCH_LOADER_NAME) == 0)
            loader = object;
    return loader;
}

struct object *object_record_for(const struct plan *plan)
{
    struct object **link = &first, *vacant = NULL;
    for (; *link; link = &(*link)->next) {
        if (!(*link)->size && (*link)->plan.key == plan->key)
            return *link;
        if (!(*link)->size && !vacant)
            vacant = *link;
    }
    /* Only another thread could still be reading it. */
    if (vacant && !threads_first()->next) {
        sys(munmap, vacant->tables, vacant->plan.tables_size);
        vacant->tables = NULL;
        return vacant;
    }
    __atomic_store_n(link, memory_keep(sizeof **link), __ATOMIC_RELEASE);
    return *link;
}

void object_publish(struct object *object)
{
    lowest = least(lowest, object->base);
    highest = greatest(highest, object->base + object->plan.size);
    __atomic_store_n(&object->size, object->plan.size, __ATOMIC_RELEASE);
}

/* A program may have hundreds of objects, and some crossings and system calls ask each time. */
static inline struct object *find(uintptr_t address, bool holds(const struct object *, uintptr_t))
{
    static struct object *hints[1 << HINT_BITS];
    struct object **hint = &hints[hash_slot(address / HINT_BYTES, HINT_BITS)];
    struct object *object = __atomic_load_n(hint, __ATOMIC_RELAXED);
    if (object && holds(object, address))
        return object;
    for (object = first; object && !holds(object, address);)
        object = object->next;
    if (object && (!keys_are_on || arch_has_all_rights()))
        __atomic_store_n(hint, object, __ATOMIC_RELAXED);
    return object;
}

struct object *object_at(uintptr_t address)
{
    return address < lowest || address >= highest ? NULL : find(address, object_holds);
}

static bool holds_stub(const struct object *object, uintptr_t address)
{
    return object->size && address - object->gates < object->plan.gates_size;
}

struct object *object_with_stub(uintptr_t address)
{
    return find(address, holds_stub);
}

struct compartment *compartment_at(uintptr_t pc)
{
    const struct object *object = object_at(pc);
    return object ? object_compartment_at(object, pc) : NULL;
}

struct compartment *object_compartment_at(const struct object *object, uintptr_t pc)
{
    const struct plan_range *range = object_row(object, PLAN_RANGES, struct plan_range, pc);
    uint32_t part = range && pc - object->base - range->address < range->size ? range->part : 0;
    return part == PLAN_NOWHERE ? NULL : object_compartment(object, part);
}

uintptr_t object_stub_of(const struct object *object, uintptr_t function)
{
    const struct plan_gate *gate = object_row(object, PLAN_GATES, struct plan_gate, function);
    return gate && object->base + gate->function == function ? object->gates + gate->stub : 0;
}

uintptr_t gate_body_of(uintptr_t function)
{
    const struct object *object = object_at(function);
    uintptr_t stub = object ? object_stub_of(object, function) : 0;
    return stub ? stub + GATE_BODY : 0;
}

uintptr_t way_in_body_of(uintptr_t function)
{
    uintptr_t body = gate_body_of(function);
    return body && !(gate_record_of(body)->oddities & GATE_ONLY_LENDS) ? body : 0;
}

const struct plan_move *object_move_at(const struct object *object, uintptr_t pc)
{
    const struct plan_move *move =
        row_at_or_before(object_table(object, PLAN_MOVES, struct plan_move),
                         object_count(object, PLAN_MOVES), sizeof *move, pc - object->gates);
    return move && move->address != PLAN_MOVE_NOWHERE ? move : NULL;
}

/* Stubs are in the order of their functions, so the rows are sorted by their second word too. */
const struct plan_gate *object_gate_at(const struct object *object, uintptr_t address)
{
    const struct plan_gate *gates = object_table(object, PLAN_GATES, struct plan_gate);
    const char *stub = row_at_or_before(&gates->stub, object_count(object, PLAN_GATES),
                                        sizeof *gates, address - object->gates);
    const struct plan_gate *gate =
        stub ? (const struct plan_gate *)(stub - offsetof(struct plan_gate, stub)) : NULL;
    return gate && address - object->gates - gate->stub <= GATE_BODY ? gate : NULL;
}

const char *object_function_name(const struct object *object, uintptr_t address)
{
    const struct plan_gate *gate = object_gate_at(object, address);
    if (!gate || !gate->name_count)
        return "";
    return object_string(object, object_table(object, PLAN_NAMES, uint32_t)[gate->first_name]);
}

bool object_spell(const struct object *object, uintptr_t address, char *text, size_t size)
{
    return text_format(text, size, "%s+0x%lx", object->name,
                       address - object->base + object->plan.link_base);
}

const char *object_function_label(const struct object *object, uintptr_t address, char *buffer,
                                  size_t size)
{
    const char *name = object_function_name(object, address);
    if (*name)
        return name;
    object_spell(object, object->base + object_gate_at(object, address)->function, buffer, size);
    return buffer;
}

uintptr_t object_lender_at(const struct object *object, uintptr_t pc)
{
    const struct plan_lender *row = object_row(object, PLAN_LENDERS, struct plan_lender, pc);
    return row && pc - object->base - row->address < row->size ? object->base + row->function : 0;
}

uintptr_t object_known_body(const struct object *object, enum known_function known)
{
    uint32_t body = object->plan.known_bodies[known];
    return body ? object->gates + body : object_known(object, known);
}

const struct plan_symbol *object_symbol_at(const struct object *object, enum plan_table table,
                                           uintptr_t address)
{
    const struct plan_symbol *symbol = object_row(object, table, struct plan_symbol, address);
    return symbol && address - object->base - symbol->address < symbol->size ? symbol : NULL;
}

const struct plan_variable *object_named(const struct object *object, enum plan_table table,
                                         const char *name)
{
    const struct plan_variable *rows = object_table(object, table, struct plan_variable);
    for (size_t low = 0, high = object_count(object, table); low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = strcmp(name, object_string(object, rows[middle].name));
        if (order == 0)
            return &rows[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

unsigned object_segment_flags(const struct object *object, uintptr_t address)
{
    object_each_row (load, object, PLAN_LOADS, struct plan_load)
        if (address - object->base - load->address < load->size)
            return (unsigned)load->flags;
    return 0;
}

bool object_is_code(uintptr_t address)
{
    const struct object *object = object_at(address);
    return object ? object_segment_flags(object, address) & PF_X : runtime_holds(address);
}

bool object_is_mapped_file(const struct stat *file)
{
    for (const struct object *object = objects_first(); object; object = object->next)
        for (size_t i = 0; object->size && i < COUNT_OF(object->files); i++)
            if (object->files[i].device == file->st_dev && object->files[i].inode == file->st_ino)
                return true;
    return false;
}
