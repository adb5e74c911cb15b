#include "tools/cheritree/purecap/explain.h"

#include "policy/files/memory.h"
#include "tools/cheritree/purecap/walk.h"
#include "tools/cheritree/ranges.h"

/* The symbol that holds all of a place, or NULL. */
static const struct definition *symbol_of(const struct guest *guest, const struct place *place)
{
    const struct definition *symbol = guest_symbol_at(guest, place->start);
    return symbol && place->end <= symbol->end ? symbol : NULL;
}

static char *file_offset(const struct area *area, uint64_t address)
{
    return policy_format("%s+%#lx", area->file->name, address - area->file->base);
}

static char *label_of(const struct snapshot *snapshot, const struct place *place)
{
    const struct guest *guest = snapshot->state;
    const struct area *area = range_at(&guest->areas, place->start);
    const struct definition *symbol = symbol_of(guest, place);
    const char *owner = snapshot->owners.items[place->owner];
    if (area && area->kind == REGION_THREAD_STORAGE)
        return policy_format("the thread-local storage of %s", owner);
    if (place->parent == FROM_NOTHING)
        return policy_format("its own %s",
                             place->kind == KIND_DATA ? "tables" : kind_name(place->kind));
    if (symbol)
        return symbol_for_people(symbol->name);
    if (!area)
        return policy_format(place->owner == guest_loader(guest) ? "the loader's memory"
                                                                 : "padding");
    if (area->file)
        return file_offset(area, place->start);
    if (area->kind == REGION_HEAP)
        return policy_format(guest_block_at(guest, area, place->start).state == BLOCK_LIVE
                                 ? "a block of %s"
                                 : "a freed block of %s",
                             owner);
    return area->kind == REGION_DATA ? policy_format("the program's arguments")
                                     : policy_format("the %s of %s", kind_name(place->kind), owner);
}

static const char *name_place(const struct snapshot *snapshot, const struct place *place)
{
    return label_of(snapshot, place);
}

static char *holder_of(const struct snapshot *snapshot, const struct place *place)
{
    const struct guest *guest = snapshot->state;
    if (place->parent == FROM_REGISTER)
        return range_at(&guest->areas, place->holder)
                   ? policy_format("a saved register")
                   : policy_format("register %s",
                                   machine_register_name(guest->machine, place->holder));
    const struct place *parent = &snapshot->places.items[place->parent];
    const struct definition *symbol = guest_symbol_at(guest, place->holder);
    const struct area *area = range_at(&guest->areas, place->holder);
    if (!symbol && area && area->file)
        return policy_format("a slot of %s", area->file->name);
    char *container = symbol ? symbol_for_people(symbol->name) : label_of(snapshot, parent);
    if (symbol && symbol->end - symbol->start == CAPABILITY_BYTES)
        return container;
    char *text = policy_format("the capability at offset %lu of %s",
                               place->holder - (symbol ? symbol->start : parent->start), container);
    free(container);
    return text;
}

static struct step explain_place(const struct snapshot *snapshot, uint32_t index)
{
    const struct place *place = &snapshot->places.items[index];
    if (place->parent == FROM_NOTHING)
        return (struct step){NULL, label_of(snapshot, place)};
    const struct definition *symbol = symbol_of(snapshot->state, place);
    char *label = label_of(snapshot, place);
    struct step step = {holder_of(snapshot, place),
                        policy_format("%s%s",
                                      place->note & IS_ENTRY       ? "a sentry to "
                                      : !symbol                    ? ""
                                      : symbol->type == STT_OBJECT ? "the variable "
                                                                   : "the function ",
                                      label)};
    free(label);
    return step;
}

static void locate_symbol(const struct snapshot *snapshot, const char *wanted, span_list *found)
{
    const struct guest *guest = snapshot->state;
    list_each (file, &guest->files)
        list_each (symbol, &file->symbols)
            if (symbol_matches(symbol->name, file->name, wanted))
                list_add(found, {.start = symbol->start,
                                 .end = symbol->end + (symbol->end == symbol->start)});
}

static char *describe_copy(const struct snapshot *snapshot, const struct copy *copy)
{
    struct place place = {.start = copy->start,
                          .end = copy->start + 1,
                          .parent = FROM_REGISTER,
                          .owner = copy->owner,
                          .kind = copy->kind};
    return label_of(snapshot, &place);
}

const struct source purecap_source = {name_place, explain_place, locate_symbol, describe_copy,
                                      NULL};
