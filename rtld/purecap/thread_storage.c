#include "rtld/purecap/thread_storage.h"

#include "base/numbers.h"
#include "base/text.h"
#include "rtld/purecap/target.h"

#define USE_GENERAL_DYNAMIC "build it with -ftls-model=global-dynamic"

/* Bytes of another compartment's block that a thread pointer may cover. */
struct grant {
    struct range range;
    const struct grant *next;
};

static struct thread_pointer {
    uint64_t address; /* 0 if the compartment needs none. */
    struct range bounds;
    const struct grant *grants;
} pointers[MOST_COMPARTMENTS];

static struct range hull(struct range left, struct range right)
{
    return (struct range){least(left.start, right.start),
                          left.end > right.end ? left.end : right.end};
}

static struct thread_pointer *cover(const struct compartment *compartment, struct range range)
{
    struct thread_pointer *pointer = &pointers[compartment_index(compartment)];
    if (!pointer->address)
        *pointer = (struct thread_pointer){range.start, range, NULL};
    pointer->bounds = hull(pointer->bounds, range);
    return pointer;
}

static void grant(struct thread_pointer *pointer, struct range range)
{
    if (pointer->grants && range_holds(pointer->grants->range, range))
        return;
    struct grant *added = memory_array(struct grant, 1);
    *added = (struct grant){range, pointer->grants};
    pointer->grants = added;
}

/* Before the program's block, local-exec code expects the target's gap. */
static uint64_t gap_before(const struct object *object)
{
    return object == objects ? align_up(target.thread_gap, object->file.thread_alignment) : 0;
}

static uint64_t room_for(const struct object *object)
{
    return gap_before(object) + object->file.thread_image->p_memsz + object->file.thread_alignment;
}

/* Takes the block from `unused`, padded to `grain` so that widened bounds reach no other. */
static void place(struct object *object, struct range *unused, uint64_t grain)
{
    if (!object->file.thread_image || object->thread_block.start)
        return;
    uint64_t start = align_up(unused->start, object->file.thread_alignment);
    object->thread_block = range_at(start + gap_before(object), object->file.thread_image->p_memsz);
    uint64_t end = align_up(object->thread_block.end, grain);
    memory_describe((void *)unused->start, end - unused->start, REGION_THREAD_STORAGE,
                    compartment_index(object->parts[0].compartment));
    unused->start = end;
}

void thread_storage_lay_out(void)
{
    uint64_t size = 0, count = 0;
    for (const struct object *object = objects; object < objects + object_count; object++)
        if (object->file.thread_image)
            size += room_for(object), count++;
    if (count == 0)
        return;
    uint64_t grain = align_up(-capability_alignment_mask(2 * size), CAPABILITY_BYTES);
    size += count * grain;
    struct range unused =
        range_at((uintptr_t)memory_take(size, grain, "thread-local storage"), size);

    /* A program's imports are initial-exec, so the blocks that it uses come next to its own. */
    place(objects, &unused, grain);
    for (size_t i = 0; i < objects->file.symbols.count; i++) {
        struct definition found = objects->definitions[i];
        if (found.object && ELF64_ST_TYPE(found.symbol->st_info) == STT_TLS)
            place(&objects[found.object - objects], &unused, grain);
    }
    for (size_t i = 0; i < object_count; i++)
        place(&objects[i], &unused, grain);

    /* No relocation shows which parts have local-exec code. */
    struct range own = objects->thread_block;
    for (size_t i = 0; own.start && i < objects->part_count; i++)
        grant(cover(objects->parts[i].compartment,
                    (struct range){own.start - gap_before(objects), own.end}),
              own);
}

/*
 * Sets the reference's owner, and its bounds in memory. With no symbol, the variable is the file's
 * own: the slot then holds its size, or for a pair its offset.
 */
static void find_variable(struct reference *reference, const struct relocation *relocation,
                          struct definition found)
{
    const struct object *user = reference->user->object, *owner = user;
    const uint64_t *words = (const uint64_t *)reference->slot;
    struct range variable = range_at(0, user->thread_block.end - user->thread_block.start);
    uint64_t size = relocation->kind == RELOCATION_THREAD_DESCRIPTOR ? words[3]
                    : relocation->kind == RELOCATION_THREAD_RANGE    ? words[1]
                                                                     : 0;
    if (relocation->symbol) {
        reference->names[reference->name_count++] =
            elf_symbol_name(&user->file.symbols, &user->file.symbols.items[relocation->symbol]);
        if (!found.object || ELF64_ST_TYPE(found.symbol->st_info) != STT_TLS)
            refuse("%s: no library defines the thread-local variable %s", user->facts.path,
                   reference_name(reference));
        owner = found.object;
        variable = range_at(found.symbol->st_value, found.symbol->st_size);
    } else if (relocation->kind == RELOCATION_THREAD_PAIR) {
        reference->addend = words[1];
    } else if (size) {
        variable = range_at(reference->addend, size);
        reference->addend = 0;
    }
    reference->owner = owner->parts;
    reference->bounds = (struct range){owner->thread_block.start + variable.start,
                                       owner->thread_block.start + variable.end};
    if (!owner->thread_block.start || !range_holds(owner->thread_block, reference->bounds))
        refuse("%s: %s lies outside its thread-local storage", owner->facts.path,
               reference_name(reference));
}

/* The parts of one file share its block, as a linker leaves them no way to divide it. */
static bool is_foreign(const struct reference *reference)
{
    return reference->user->object != reference->owner->object && reference_crosses(reference);
}

static void bind_capability(const struct reference *reference, struct capability *slot)
{
    struct range bounds = reference->bounds;
    bool is_writable = !is_foreign(reference) || reference_may_write(reference);
    capability_derive(slot, bounds.start, bounds.end - bounds.start,
                      bounds.start + reference->addend,
                      is_writable ? target.permissions.variable : target.permissions.constant);
    if (is_foreign(reference) && !range_holds(bounds, capability_bounds(slot)))
        refuse("%s: %s is not aligned and padded enough for a capability to reach it alone",
               path_of(reference->owner), reference_name(reference));
}

static uint64_t offset_from_pointer(const struct reference *reference)
{
    const struct compartment *user = reference->user->compartment;
    if (is_foreign(reference) && !reference_may_write(reference))
        refuse("%s: %s may only read %s, but would reach it by a thread pointer, which can "
               "write: " USE_GENERAL_DYNAMIC,
               path_of(reference->user), user->name.full, reference_name(reference));
    bool is_limited = is_foreign(reference) && reference_is_restricted(reference);
    struct thread_pointer *pointer = cover(user, reference->bounds);
    grant(pointer, is_limited ? reference->bounds : reference->owner->object->thread_block);
    return reference->bounds.start + reference->addend - pointer->address;
}

static void bind_getter(struct capability *slot)
{
    capability_derive(slot, (uintptr_t)thread_getter, thread_getter_end - thread_getter,
                      (uintptr_t)thread_getter | target.entry_bits, target.permissions.code);
    capability_seal_entry(slot);
}

void thread_storage_bind(struct reference *reference, const struct relocation *relocation,
                         struct definition found)
{
    find_variable(reference, relocation, found);
    uint64_t *words = (uint64_t *)reference->slot;
    if (relocation->kind == RELOCATION_THREAD_DESCRIPTOR) {
        bind_getter(&reference->slot[0]);
        bind_capability(reference, &reference->slot[1]);
    } else if (relocation->kind == RELOCATION_THREAD_PAIR) {
        bind_capability(reference, reference->slot);
    } else {
        words[0] = offset_from_pointer(reference);
        if (relocation->kind == RELOCATION_THREAD_RANGE)
            words[1] = reference->bounds.end - reference->bounds.start - reference->addend;
    }
}

bool thread_storage_binds_getter(const struct reference *reference)
{
    if (!target.thread_getter_name ||
        strcmp(reference_name(reference), target.thread_getter_name) != 0)
        return false;
    bind_getter(reference->slot);
    return true;
}

static void fill(const struct object *object)
{
    const Elf64_Phdr *image = object->file.thread_image;
    uint64_t from = object->base + image->p_vaddr, to = object->thread_block.start;
    memcpy((void *)to, (const void *)from, image->p_filesz);
    if (from % CAPABILITY_BYTES == 0)
        capabilities_copy((void *)to, (const void *)from, image->p_filesz / CAPABILITY_BYTES);
}

static bool is_granted(const struct thread_pointer *pointer, struct range range)
{
    const struct grant *grant = pointer->grants;
    while (grant && !range_holds(grant->range, range))
        grant = grant->next;
    return grant;
}

/* One capability has one range, which takes in whatever lies between the variables. */
static void check_reach(const struct compartment *compartment, struct range bounds)
{
    for (const struct object *object = objects; object < objects + object_count; object++) {
        struct range block = object->thread_block;
        struct range reached = {block.start > bounds.start ? block.start : bounds.start,
                                least(block.end, bounds.end)};
        if (reached.start < reached.end && object->parts[0].compartment != compartment &&
            !is_granted(&pointers[compartment_index(compartment)], reached))
            refuse("the thread pointer of %s would also reach thread-local variables of %s that it "
                   "was not given: " USE_GENERAL_DYNAMIC,
                   compartment->name.full, object->name);
    }
}

void thread_storage_start(void)
{
    for (size_t i = 0; i < object_count; i++)
        if (objects[i].file.thread_image)
            fill(&objects[i]);
    for (size_t i = 0; i < compartment_count(); i++) {
        struct range bounds = pointers[i].bounds;
        struct capability *pointer = &stack_lookup_table[i].thread_pointer;
        if (!pointers[i].address)
            continue;
        if (compartments[i].has_trusted_function)
            refuse("the policy trusts a function of %s, which would then find its thread-local "
                   "variables by its caller's thread pointer",
                   compartments[i].name.full);
        capability_derive(pointer, bounds.start, bounds.end - bounds.start, pointers[i].address,
                          target.permissions.variable);
        check_reach(&compartments[i], capability_bounds(pointer));
    }
}
