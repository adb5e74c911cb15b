#include "rtld/core/overlay.h"

#include "rtld/core/code.h"
#include "rtld/core/memory.h"
#include "rtld/core/open_gates.h"
#include "rtld/core/rights.h"
#include "rtld/core/shortage.h"
#include "rtld/core/shortcuts.h"

#define SEARCH_STEP (16L << 20)
#define MOST_HAZARDOUS_PLACES 256
#define FINE_SEARCH_STEP (16L << 10)
/*
 * The loader may fit an object into a crack between two vast ones. So each of those keeps some
 * addresses free beside it, for the gates of its neighbours.
 */
#define VAST_BYTES (1UL << 30)
#define SPARE_BYTES (32UL << 20)

static _Noreturn void cannot_map(const struct object *object)
{
    refuse("%s: cannot be compartmentalized: its gates cannot be mapped: %s", object->facts.path,
           shortage_cause());
}

static size_t gates_mapping_size(const struct object *object)
{
    return (size_t)object->plan.links_size + object->plan.gates_size;
}

static bool is_within_reach(const struct object *object, int64_t offset)
{
    return offset + (int64_t)gates_mapping_size(object) < GATES_REACH &&
           (int64_t)object->plan.reach - offset < GATES_REACH;
}

/* With no address, the kernel chooses. */
static bool try_place(struct object *object, uintptr_t address)
{
    size_t size = gates_mapping_size(object);
    long at = sys_map_trusted(address, size, MAP_PRIVATE | (address ? MAP_FIXED_NOREPLACE : 0));
    void *links = at < 0 ? NULL : (void *)at;
    if (links && !is_within_reach(object, (int64_t)((uintptr_t)links - object->base))) {
        sys(munmap, links, size);
        return false;
    }
    object->links = links;
    return links;
}

/* With no address randomization, the first stack lies just above the libraries and grows down. */
static bool may_block_stack(const struct object *object, uintptr_t address)
{
    uintptr_t stack = thread_first_stack_low();
    return object->base < stack && address + gates_mapping_size(object) > stack;
}

static bool place_in_spare(struct object *object)
{
    size_t size = align_up(gates_mapping_size(object), PAGE_BYTES);
    for (struct object *other = objects_first(); other; other = other->next) {
        struct range *spare = &other->spare;
        if (spare->high - spare->low >= size &&
            is_within_reach(object, (int64_t)(spare->high - size - object->base)) &&
            sys(munmap, spare->high - size, size) == 0)
            return try_place(object, spare->high -= size);
    }
    return false;
}

static bool search(struct object *object)
{
    const int64_t step = SEARCH_STEP;
    /* Below first: a program's heap grows upwards. */
    for (int64_t offset = -GATES_REACH / step * step; offset < 0; offset += step)
        if (object->base > (uintptr_t)-offset &&
            try_place(object, object->base + (uintptr_t)offset))
            return true;
    for (int64_t offset = GATES_REACH / step * step; offset > 0; offset -= step)
        if (try_place(object, object->base + (uintptr_t)offset))
            return true;
    return false;
}

static bool search_hole(struct object *object)
{
    uintptr_t size = align_up(gates_mapping_size(object), PAGE_BYTES);
    for (uintptr_t gap = 0; gap < GATES_REACH; gap += FINE_SEARCH_STEP)
        if ((object->base > size + gap && try_place(object, object->base - size - gap)) ||
            try_place(object, align_up(object->base + object->plan.size + gap, PAGE_BYTES)))
            return true;
    return false;
}

/* The last serves an object in a small hole among a program's own vast reservations. */
static bool place(struct object *object)
{
    uintptr_t planned = object->base + (uintptr_t)object->plan.links_address;
    return (!may_block_stack(object, planned) && try_place(object, planned)) ||
           try_place(object, 0) || search(object) || place_in_spare(object) || search_hole(object);
}

/* `plan` is the plan's file. Its analysis has looked only at the planned distances. */
static bool would_spell_hazard(const struct object *object, const uint8_t *plan)
{
    int64_t shift = object_shift(object);
    for (uint32_t i = 0; i < object_count(object, PLAN_JUMPS_OUT); i++)
        if (arch_distance_spells_hazard(plan + object->plan.gates_offset +
                                            object_table(object, PLAN_JUMPS_OUT, uint32_t)[i],
                                        -shift))
            return true;
    const struct plan_segment *segments = object_table(object, PLAN_SEGMENTS, struct plan_segment);
    const struct plan_segment *segment = segments;
    for (uint32_t i = 0; i < object_count(object, PLAN_JUMPS_IN); i++) {
        uint32_t address = object_table(object, PLAN_JUMPS_IN, uint32_t)[i];
        segment = address < segment->address ? segments : segment;
        while (address - segment->address >= segment->size)
            segment++;
        if (arch_distance_spells_hazard(plan + segment->file_offset + address - segment->address,
                                        shift))
            return true;
    }
    return false;
}

static void move_off_hazards(struct object *object, const struct plan_file *file)
{
    size_t size = object->plan.gates_offset + object->plan.gates_size + sizeof(int32_t);
    const uint8_t *plan = plan_file_map(file, 0, size, PROT_READ, 0);
    for (int tries = 0; plan && would_spell_hazard(object, plan); tries++) {
        if (tries == MOST_HAZARDOUS_PLACES)
            refuse(
                "%s: cannot be protected: wherever its gates go, a distance to them would change "
                "the rights of code that jumped into it",
                object->facts.path);
        /* A page of each bad place stays mapped, so that the next is another. */
        sys(munmap, object->links, gates_mapping_size(object) - PAGE_BYTES);
        if (!place(object))
            cannot_map(object);
    }
    if (!plan)
        cannot_map(object);
    sys(munmap, plan, size);
}

void overlay_map_gates(struct object *object, const struct plan_file *file)
{
    if (!place(object))
        cannot_map(object);
    if (keys_are_on && object_shift(object))
        move_off_hazards(object, file);
    object->gates = (uintptr_t)object->links + object->plan.links_size;
    uintptr_t spare =
        object->plan.size < VAST_BYTES
            ? 0
            : (uintptr_t)sys_map(0, SPARE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    object->spare = (struct range){spare, spare ? spare + SPARE_BYTES : 0};
    if (object->plan.gates_size && !plan_file_map(file, object->gates, object->plan.gates_size,
                                                  PROT_READ | PROT_EXEC, object->plan.gates_offset))
        cannot_map(object);
}

void overlay_open_code(const struct object *object, uintptr_t start, size_t size)
{
    memory_trust(start, size);
    if (!keys_are_on && sys(mprotect, start, size, PROT_READ | PROT_WRITE) != 0)
        cannot_map(object);
}

void overlay_close_code(const struct object *object, uintptr_t start, size_t size, int protection)
{
    if (!code_finish(start, size, protection))
        cannot_map(object);
}

static bool has_planned_tags(const struct object *object)
{
    const struct plan_part *parts = object_table(object, PLAN_PARTS, struct plan_part);
    uint32_t ignored = object->plan.flags & PLAN_HAS_KEYED_TESTS ? TAG_LOW_HALF : 0;
    for (uint32_t i = 0; i < object_count(object, PLAN_PARTS); i++)
        if ((object_compartment(object, i)->word.tag ^ parts[i].tag) > ignored)
            return false;
    return true;
}

static void adjust_distances(const struct object *object, enum plan_table table, uintptr_t origin,
                             int64_t change)
{
    for (uint32_t i = 0; i < object_count(object, table); i++)
        gate_adjust_distance(origin + object_table(object, table, uint32_t)[i], change);
}

/* This costs a private copy of each page, so plans are made to need it seldom. */
static void correct_gates(const struct object *object, int64_t shift)
{
    if (!object->plan.gates_size)
        return;
    overlay_open_code(object, object->gates, object->plan.gates_size);
    /* One call costs less than a fault on each page. A program's filter admits it with keys. */
    if (keys_are_on)
        sys(madvise, object->gates, object->plan.gates_size, MADV_POPULATE_WRITE);
    open_gates_write_tests(object, (uint8_t *)object->gates);
    if (shift)
        adjust_distances(object, PLAN_JUMPS_OUT, object->gates, -shift);
    overlay_close_code(object, object->gates, object->plan.gates_size, PROT_READ | PROT_EXEC);
}

void overlay_redirect(struct object *object, const struct plan_file *file)
{
    shortcuts_take_object(object);
    int64_t shift = object_shift(object);
    if (!open_gates_take(object) || shift || !has_planned_tags(object))
        correct_gates(object, shift);

    const struct plan_segment *first = object_table(object, PLAN_SEGMENTS, struct plan_segment);
    const struct plan_segment *end = first + object_count(object, PLAN_SEGMENTS);
    for (const struct plan_segment *segment = first; segment != end; segment++)
        if (!plan_file_map(file, object->base + segment->address, segment->size,
                           (int)segment->protection, segment->file_offset))
            cannot_map(object);
    if (!shift)
        return;
    for (const struct plan_segment *segment = first; segment != end; segment++)
        overlay_open_code(object, object->base + segment->address, segment->size);
    adjust_distances(object, PLAN_JUMPS_IN, object->base, shift);
    for (const struct plan_segment *segment = first; segment != end; segment++)
        overlay_close_code(object, object->base + segment->address, segment->size,
                           (int)segment->protection);
}

void overlay_choose_path(struct object *object)
{
    bool is_quick = compartments_allow_quick_path();
    /* Only the general path engages the system-call filter. With keys it is always engaged. */
    for (uint32_t i = 0; !keys_are_on && i < object_count(object, PLAN_PARTS); i++)
        is_quick &= !object_compartment(object, i)->is_filtered;
    object->links->quick = is_quick ? trampolines.quick : trampolines.general;
    object->links->general = is_quick ? trampolines.remembered : trampolines.general;
    object->links->once = open_gates_suit(object_compartment(object, 0)) && is_quick
                              ? (uintptr_t)arch_once
                              : object->links->general;
    object->links->syscall = (uintptr_t)arch_syscall_entry;
    object->links->enter = (uintptr_t)arch_enter;
}

bool overlay_replace(const struct object *object, enum known_function known, uintptr_t replacement,
                     bool is_light)
{
    uintptr_t stub = object_stub_of(object, object_known(object, known));
    if (!stub)
        return false;
    if (is_light && !(gate_record_of(stub + GATE_BODY)->oddities & GATE_IS_LIGHT))
        gate_make_light(stub);
    gate_replace_body(stub, replacement);
    return true;
}

void overlay_skip_hooks_for_keys(const struct object *object)
{
    for (enum known_function known = KNOWN_NONE; known < KNOWN_HOOK_COUNT; known++) {
        uintptr_t function = KNOWN_IS_FOR_KEYS(known) ? object_known(object, known) : 0;
        uintptr_t stub = function ? object_stub_of(object, function) : 0;
        if (!stub)
            continue;
        uintptr_t page = align_down(stub + GATE_SAVE, PAGE_BYTES);
        overlay_open_code(object, page, PAGE_BYTES);
        gate_skip_hook(stub);
        overlay_close_code(object, page, PAGE_BYTES, PROT_READ | PROT_EXEC);
    }
}

void overlay_unmap_gates(struct object *object)
{
    open_gates_forget(object);
    if (object->spare.high > object->spare.low)
        sys(munmap, object->spare.low, object->spare.high - object->spare.low);
    object->spare.high = object->spare.low;
    memory_retire((uintptr_t)object->links, gates_mapping_size(object));
}
