#include "rtld/purecap/object.h"

#include <string.h>

#include "base/numbers.h"
#include "base/text.h"
#include "policy/overview.h"
#include "rtld/purecap/memory.h"
#include "rtld/purecap/options.h"
#include "rtld/purecap/services.h"
#include "rtld/purecap/target.h"

/* Morello code finds its data by page, and lld aligns segments to this much. */
#define IMAGE_ALIGNMENT 0x10000

struct object *objects;
size_t object_count;

const struct part *object_part(const struct object *object, struct range range)
{
    if (!range_holds(range_at(0, object->parts[0].range.end), range))
        return NULL;
    const struct elf_spans *named = &object->file.compartments;
    const struct elf_span *span = elf_span_holding(named, range);
    if (span)
        return &object->parts[1 + span->number];
    return elf_span_overlaps(named, elf_span_from(named, range.start), range) ? NULL
                                                                              : object->parts;
}

const struct part *part_at(uint64_t address)
{
    const struct object *object = objects;
    for (size_t count = object_count; count > 1; count -= count / 2)
        if (object[count / 2].base <= address)
            object += count / 2;
    return object_count ? object_part(object, range_at(address - object->base, 1)) : NULL;
}

void part_derive_code(struct capability *to, const struct part *part, uint64_t address)
{
    capability_derive(to, part->object->base + part->code.start, part->code.end - part->code.start,
                      address, part->code_permissions);
}

static void read_facts(struct object *object, const char *path, const char *real_path)
{
    const struct dynamic_section *dynamic = &object->file.dynamic;
    const char **needed = memory_array(const char *, dynamic->count);
    size_t count = 0;
    for (size_t i = 0; i < dynamic->count; i++)
        if (dynamic->entries[i].d_tag == DT_NEEDED)
            needed[count++] = object->file.symbols.strings.bytes + dynamic->entries[i].d_un.d_val;
    object->facts = (struct policy_object){.soname = elf_tag_text(&object->file, DT_SONAME, 0),
                                           .path = path,
                                           .real_path = real_path,
                                           .needed = needed,
                                           .needed_count = count};
    object->name = policy_assign(&(struct policy_set){0}, &object->facts).name;
    object->has_builtin_rules = policy_concerns(options.policies.builtin, &object->facts);
}

static void add_part(struct object *object, struct range range, struct compartment *compartment)
{
    object->parts[object->part_count++] = (struct part){
        .object = object,
        .compartment = compartment,
        .range = range,
        .code_permissions =
            target.permissions.code |
            (services_are_open_to(compartment) ? target.permissions.system_call : 0),
    };
}

static void add_named_part(struct object *object, const Elf64_Phdr *segment)
{
    const char *local = object->file.compartment_names.bytes + segment->p_paddr;
    size_t size = strlen(object->name) + strlen(local) + sizeof ":";
    char *name = memory_array(char, size);
    text_format(name, size, "%s:%s", object->name, local);
    add_part(object, segment_range(segment),
             compartment_for(&object->facts, (struct policy_name){name, local}, name));
}

static void divide(struct object *object, uint64_t image_size)
{
    const struct elf_file *file = &object->file;
    size_t count = 1;
    for (size_t i = 0; i < file->segment_count; i++)
        count += file->segments[i].p_type == PT_C18N_NAME;
    object->parts = memory_array(struct part, count);
    add_part(object, range_at(0, image_size),
             compartment_for(&object->facts, (struct policy_name){NULL, count > 1 ? "" : NULL},
                             object->name));
    for (size_t i = 0; i < file->segment_count; i++)
        if (file->segments[i].p_type == PT_C18N_NAME)
            add_named_part(object, &file->segments[i]);
}

static struct part *owner_of(struct object *object, const Elf64_Phdr *segment)
{
    const struct part *part = object_part(object, segment_range(segment));
    if (!part)
        refuse("%s: the segment at 0x%lx lies in two compartments", object->facts.path,
               segment->p_vaddr);
    return &object->parts[part - object->parts];
}

static void map_segment(struct object *object, const Elf64_Phdr *load)
{
    char *start = (char *)object->base + load->p_vaddr;
    memcpy(start, object->file.bytes + load->p_offset, load->p_filesz);
    struct part *part = owner_of(object, load);
    struct region *region =
        memory_describe(start, load->p_memsz, load->p_flags & PF_X ? REGION_CODE : REGION_DATA,
                        compartment_index(part->compartment));
    region->file = object - objects;
    region->file_base = object->base;
    if (part->code.end == 0)
        part->code.start = load->p_vaddr;
    part->code.end = segment_range(load).end;
}

/* Widened bounds may take in padding, but no byte that another compartment has loaded. */
static bool reaches_others(struct object *object, const struct part *part)
{
    elf_each_span (load, &object->file.loads, part->code)
        if (owner_of(object, load->segment) != part)
            return true;
    return false;
}

/* Without PT_CHERI_PCC, code may read all of its part: it finds its tables relative to itself. */
static void bound_code(struct object *object)
{
    const struct elf_file *file = &object->file;
    for (size_t i = 0; i < file->segment_count; i++)
        if (file->segments[i].p_type == PT_CHERI_PCC && file->segments[i].p_memsz)
            owner_of(object, &file->segments[i])->code = segment_range(&file->segments[i]);
    for (struct part *part = object->parts; part < object->parts + object->part_count; part++) {
        struct capability code;
        part_derive_code(&code, part, object->base + part->code.start);
        struct range bounds = capability_bounds(&code);
        part->code = range_at(bounds.start - object->base, bounds.end - bounds.start);
        if (reaches_others(object, part))
            refuse("%s: the code bounds of %s would reach into another compartment",
                   object->facts.path, part->compartment->name.full);
    }
}

static void *allocate(size_t size)
{
    return memory_take(size, _Alignof(struct elf_span), "the loader's tables");
}

void object_load(const void *bytes, size_t size, const char *path, const char *real_path)
{
    struct object *object = &objects[object_count];
    const char *error = elf_open(&object->file, bytes, size, target.abi, allocate);
    if (error)
        refuse("%s: %s", path, error);
    read_facts(object, path, real_path);
    uint64_t image_size = align_up(object->file.image_size, IMAGE_ALIGNMENT);
    object->base = (uintptr_t)memory_take(image_size, IMAGE_ALIGNMENT, path);
    divide(object, image_size);
    if (object == objects)
        object->parts->compartment->stack_bytes = PROGRAM_STACK_BYTES;
    for (size_t i = 0; i < object->file.loads.count; i++)
        map_segment(object, object->file.loads.items[i].segment);
    bound_code(object);
    object_count++;
}
