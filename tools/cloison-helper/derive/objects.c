/* The objects that a run loaded, read again from their files. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "policy/shares.h"
#include "tools/cloison-helper/derive/run.h"
#include "tools/lib/build_id.h"

static bool is_known(const struct run *run, const struct lesson *note)
{
    list_each (object, &run->objects)
        if (strcmp((*object)->elf.path, note->name) == 0 &&
            strcmp((*object)->compartment, note->subject) == 0)
            return true;
    return false;
}

static bool is_same_build(const struct loaded *object, const lesson_list *builds)
{
    const char *id = build_id_of(object->elf.elf);
    list_each (note, builds)
        if (strcmp(note->subject, object->name) == 0 && strcmp(note->name, id) == 0)
            return true;
    return false;
}

/* Such a program has no relocations for its own pointers, so each word that may be one gets one. */
static void add_fixed_pointers(struct elf_object *elf)
{
    __typeof__(elf->relocations) found = {0};
    /* The loader's tables come before the code, and hold addresses that are no pointers. */
    uint32_t first = elf->code.count ? elf->code.items[0].start : NO_ADDRESS;
    for (const Elf64_Phdr *each = elf->segments; each < elf->segments + elf->segment_count;
         each++) {
        uint64_t start = align_up(each->p_vaddr - elf->base, sizeof(uint64_t)), word;
        size_t size = 0;
        const uint8_t *bytes = each->p_type == PT_LOAD ? object_bytes(elf, start, &size) : NULL;
        for (uint32_t i = 0; bytes && i + sizeof word <= size; i += sizeof word) {
            memcpy(&word, bytes + i, sizeof word);
            uint32_t at = (uint32_t)start + i, target = object_address(elf, word);
            if (target != NO_ADDRESS && at > first && !object_code_at(elf, at) &&
                !object_relocation_at(elf, at))
                list_add(&found, {at, target, .kind = RELOCATION_POINTER});
        }
    }
    list_each (pointer, &found)
        list_add(&elf->relocations, *pointer);
    list_sort(&elf->relocations);
    free(found.items);
}

static void read_object(struct run *run, const struct lesson *note, const lesson_list *builds)
{
    char magic[SELFMAG];
    int fd = open(note->name, O_RDONLY | O_NONBLOCK);
    if (fd >= 0 && pread(fd, magic, SELFMAG, 0) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0) {
        struct loaded *object = allocate_zeroed(sizeof *object);
        *object =
            (struct loaded){note->owner, note->subject, .role = (enum loaded_as) * note->site};
        object_read(&object->elf, fd, note->name);
        if (object_is_position_dependent(&object->elf))
            add_fixed_pointers(&object->elf);
        if (is_same_build(object, builds))
            list_add(&run->objects, object);
    }
    close(fd);
}

static int compare_exports(const void *left, const void *right, void *argument)
{
    const struct export *a = left, *b = right;
    int order = strcmp(a->symbol->name, b->symbol->name);
    if (order || a->object == b->object)
        return order;
    struct loaded *const *first = ((const struct run *)argument)->objects.items;
    while (*first != a->object && *first != b->object)
        first++;
    return *first == a->object ? -1 : 1;
}

void run_read_objects(struct run *run, const lesson_list *builds)
{
    list_each (note, &run->seen)
        if (note->kind == NOTED_OBJECT && !is_known(run, note))
            read_object(run, note, builds);
    run->has_all_objects = true;
    list_each (note, &run->seen)
        run->has_all_objects &= note->kind != NOTED_OBJECT || is_known(run, note);
    list_each (object, &run->objects)
        list_each (symbol, &(*object)->elf.dynamic_symbols)
            if (symbol->defined && !symbol->copied && *symbol->name)
                list_add(&run->exports, {symbol, *object});
    if (run->exports.count)
        qsort_r(run->exports.items, run->exports.count, sizeof(struct export), compare_exports,
                run);
    list_each (object, &run->objects)
        list_each (slot, &(*object)->elf.relocations) {
            const struct export *export =
                slot->symbol && !slot->symbol->defined ? run_export(run, slot->symbol->name) : NULL;
            if (export && export->symbol->type != STT_OBJECT &&
                export->object->role != LOADED_RUNTIME)
                list_add(&(*object)->imports, {slot, export->object});
        }
}

const struct export *run_export(const struct run *run, const char *name)
{
    size_t low = 0;
    for (size_t high = run->exports.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(run->exports.items[middle].symbol->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < run->exports.count && strcmp(run->exports.items[low].symbol->name, name) == 0
               ? &run->exports.items[low]
               : NULL;
}

const struct lesson *run_find(const struct run *run, enum denial_kind kind, const char *subject)
{
    list_each (lesson, &run->seen)
        if (lesson->kind == kind && (!subject || strcmp(lesson->subject, subject) == 0))
            return lesson;
    return NULL;
}

struct loaded *run_first_object(const struct run *run, const char *compartment)
{
    list_each (object, &run->objects)
        if (strcmp((*object)->compartment, compartment) == 0)
            return *object;
    return NULL;
}

bool run_learns(const struct run *run, const char *compartment)
{
    return run_find(run, DENIED_EVERYTHING, compartment) ||
           run_find(run, DENIED_ALL_MEMORY, compartment);
}

bool run_confines(const struct run *run, const char *compartment)
{
    const struct lesson *lesson = run_find(run, DENIED_ALL_MEMORY, compartment);
    return lesson
               ? !*lesson->name && !policy_declares(run->given, name_of(compartment), POLICY_DEPUTY)
               : policy_declares(run->given, name_of(compartment), POLICY_CONFINED);
}

bool loaded_imports_from(const struct run *run, const struct loaded *object,
                         const char *compartment)
{
    list_each (symbol, &object->elf.dynamic_symbols) {
        const struct export *export =
            symbol->defined && !symbol->copied ? NULL : run_export(run, symbol->name);
        if (export && strcmp(export->object->compartment, compartment) == 0)
            return true;
    }
    return false;
}

/*
 * Of code, only the starts of functions matter. A call through the GOT is filed under its slot, and
 * under the function too if that is the object's own.
 */
static void add_mention(uint32_t target, uint32_t place, enum mention how, void *argument)
{
    struct loaded *object = argument;
    const struct extent *function = list_at_or_before(&object->unwind.functions, target);
    const struct extent *stubs = list_at_or_before(&object->elf.linkage_tables, target);
    const struct relocation *stored =
        how == MENTION_CONTENTS ? object_relocation_at(&object->elf, target) : NULL;
    struct step stub;
    if (how == MENTION_CALL && stubs && target < stubs->end &&
        arch_read_step(&object->unwind, place, &stub) && stub.slot)
        target = stub.slot->address;
    else if (object_code_at(&object->elf, target) && !(function && function->start == target))
        return;
    const struct relocation *slot =
        how == MENTION_CALL ? object_relocation_at(&object->elf, target) : NULL;
    if (slot && slot->symbol && slot->target != NO_ADDRESS)
        list_add(&object->mentions, {slot->target, place, how});
    list_add(&object->mentions, {target, place, how});
    if (stored && stored->target != NO_ADDRESS)
        list_add(&object->mentions, {stored->target, place, MENTION_ADDRESS});
}

void loaded_survey(struct loaded *object)
{
    if (object->listings)
        return;
    unwind_table_read(&object->unwind, &object->elf);
    object->listings = allocate_zeroed(object->unwind.functions.count * sizeof *object->listings);
    arch_each_mention(&object->elf, add_mention, object);
    list_each (stored, &object->elf.relocations)
        if (stored->target != NO_ADDRESS)
            list_add(&object->mentions, {stored->target, stored->address, MENTION_ADDRESS});
    list_sort(&object->mentions);
    list_each (mention, &object->mentions)
        if (mention->how == MENTION_ADDRESS && mention->target % sizeof(int) == 0)
            list_add(&object->variable_starts, mention->target);
    object->takes_function = allocate_zeroed(object->unwind.functions.count);
    list_each (mention, &object->mentions) {
        const struct extent *taker =
            mention->how == MENTION_ADDRESS && object_code_at(&object->elf, mention->target)
                ? list_at_or_before(&object->unwind.functions, mention->place)
                : NULL;
        if (taker && mention->place < taker->end)
            object->takes_function[taker - object->unwind.functions.items] = true;
    }
}

bool loaded_is_function(const struct loaded *object, int64_t address)
{
    const struct extent *function = list_at_or_before(&object->unwind.functions, (uint32_t)address);
    return function && function->start == address;
}

bool loaded_is_variable(const struct loaded *object, int64_t address)
{
    uint64_t at = object->elf.base + (uint64_t)address;
    const Elf64_Phdr *fixed = object_segment(&object->elf, PT_GNU_RELRO);
    for (size_t i = 0; i < object->elf.segment_count; i++) {
        const Elf64_Phdr *each = &object->elf.segments[i];
        if (each->p_type == PT_LOAD && (each->p_flags & PF_W) && at - each->p_vaddr < each->p_memsz)
            return !fixed || at - fixed->p_vaddr >= fixed->p_memsz;
    }
    return false;
}

bool loaded_takes_function(const struct loaded *object, uint32_t address)
{
    const struct extent *function = list_at_or_before(&object->unwind.functions, address);
    return function && object->takes_function[function - object->unwind.functions.items];
}

const struct listing *loaded_function(struct loaded *object, uint32_t address)
{
    loaded_survey(object);
    const struct extent *function = list_at_or_before(&object->unwind.functions, address);
    if (!function || address >= function->end)
        return NULL;
    struct listing *listing = &object->listings[function - object->unwind.functions.items];
    if (!listing->object)
        listing_read(listing, &object->unwind, *function);
    return listing;
}

const struct step *loaded_step(struct loaded *object, const struct mention_row *mention,
                               const struct listing **listing)
{
    *listing = loaded_function(object, mention->place);
    return *listing ? list_at_or_before(&(*listing)->steps, mention->place) : NULL;
}

const struct mention_row *loaded_mentions(const struct loaded *object, uint32_t address,
                                          const struct mention_row **end)
{
    const struct mention_row *last = list_at_or_before(&object->mentions, address);
    const struct mention_row *first = *end = last ? last + 1 : object->mentions.items;
    while (first != object->mentions.items && first[-1].target == address)
        first--;
    return first;
}
