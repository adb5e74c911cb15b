#include "tools/cheritree/process/explain.h"

#include <string.h>

#include "base/text.h"
#include "policy/files/memory.h"
#include "tools/cheritree/holders.h"
#include "tools/cheritree/process/walk.h"
#include "tools/cheritree/variables.h"

struct explainer {
    struct layout *layout;
    struct holder *holders; /* For each place, of the pointer that led to it. */
};

static struct explainer *explainer_of(const struct snapshot *snapshot)
{
    return snapshot->state;
}

static char *offset_label(const struct module *module, uint64_t address)
{
    return policy_format("%s+%#lx", module->name, address - module->bias);
}

/* The function that an instruction is in. */
static char *code_label(const struct layout *layout, uint64_t pc)
{
    struct module *module = runtime_module_at(&layout->runtime, pc);
    const struct debug *debug = &layout->runtime.debug;
    if (!module)
        return policy_format(pc >= debug->code_start && pc < debug->code_end ? "Cloison's runtime"
                                                                             : "code in no object");
    const region_list *regions = module_regions(module);
    const struct region *region = range_at(regions, pc);
    return region && region->role == ROLE_SYMBOL
               ? symbol_for_people(region->name)
               : offset_label(module, region ? region->start : pc);
}

/* The function that an instruction is in, with the file and line. */
static char *code_description(const struct layout *layout, uint64_t pc)
{
    const struct module *module = runtime_module_at(&layout->runtime, pc);
    char *label = code_label(layout, pc), *line = module ? source_line(module->dwfl, pc) : NULL;
    char *text = line ? policy_format("%s (%s)", label, line) : policy_format("%s", label);
    free(label);
    free(line);
    return text;
}

/* Frees its last argument. */
static char *prefixed(const char *prefix, char *text)
{
    char *whole = policy_format("%s%s", prefix, text);
    free(text);
    return whole;
}

static char *region_label(const struct layout *layout, const struct region *region)
{
    switch (region->role) {
    case ROLE_SYMBOL:
        return symbol_for_people(region->name);
    case ROLE_TLS:
        return region->name ? symbol_for_people(region->name)
                            : policy_format("the TLS of %s", region->module->name);
    case ROLE_GOT:
        return policy_format("the GOT of %s", region->module->name);
    case ROLE_FRAME:
        return region->frame ? prefixed("the frame of ", code_label(layout, region->frame->pc))
                             : policy_format("%s", region->name);
    case ROLE_MAPPING:
        return policy_format("%s", region->name);
    default:
        return offset_label(region->module, region->start);
    }
}

static struct site *site_of(const struct layout *layout, const struct place *place)
{
    struct block block = {0};
    blocks_find(layout->blocks, place->start, &block);
    return blocks_site(layout->blocks, block.site);
}

/* Neighbouring roots merge into one interval, so a root is named for its kind alone. */
static const char *root_name(const struct place *place, const struct region *region)
{
    if (region && region->role == ROLE_FRAME)
        return "its own stack";
    if (!region || region->role == ROLE_TLS)
        return "its own TLS";
    return place->kind == KIND_CODE         ? "its own code"
           : place->permissions & MAY_WRITE ? "its own data"
                                            : "its own constants";
}

static const char *name_place(const struct snapshot *snapshot, const struct place *place)
{
    struct layout *layout = explainer_of(snapshot)->layout;
    struct region *region = place->note & IS_BLOCK ? NULL : region_of(layout, place);
    if (place->parent == FROM_NOTHING)
        return root_name(place, region);
    if (region)
        return region->label ? region->label : (region->label = region_label(layout, region));
    struct site *site = site_of(layout, place);
    if (!site->label)
        site->label = site->return_address
                          ? prefixed("a block from ", code_label(layout, site->return_address - 1))
                          : policy_format("a block");
    return site->label;
}

static bool variable_in(const struct layout *layout, const struct region *region, uint64_t address,
                        struct variable *variable)
{
    if (region->role == ROLE_TLS) {
        bool is_found =
            variable_in_tls(region->module->dwfl, address - region->tls_block, variable);
        variable->address += region->tls_block;
        return is_found;
    }
    if (region->role == ROLE_SYMBOL || region->role == ROLE_UNNAMED)
        return variable_at(region->module->dwfl, address, variable);
    const struct frame *frame = region->role == ROLE_FRAME ? region->frame : NULL;
    const struct module *module = frame ? runtime_module_at(&layout->runtime, frame->pc) : NULL;
    return module && variable_in_frame(module->dwfl,
                                       &(struct frame_state){frame->pc,
                                                             frame->top,
                                                             {CPU_SP, CPU_FRAME_POINTER},
                                                             {frame->sp, frame->frame_pointer}},
                                       address, variable);
}

/*
 * Adds the thread's ID to `text`, which it frees, unless that is the thread that was asked about.
 */
static char *with_thread(const struct layout *layout, char *text, int thread)
{
    if (!thread || thread == layout->runtime.target->tasks.items->id)
        return text;
    char *whole = policy_format("%s, in thread %d", text, thread);
    free(text);
    return whole;
}

static struct holder holder_in_register(const struct layout *layout, uint64_t number)
{
    const struct activation *activation = &layout->stacks.activations.items[number / CPU_WORDS];
    uint64_t pc = activation->pc;
    const struct module *module = runtime_module_at(&layout->runtime, pc);
    number %= CPU_WORDS;
    size_t argument = (size_t)((uint8_t *)memchr(cpu_order, (int)number, CPU_WORDS) - cpu_order);
    struct variable variable;
    bool is_named = module && number < CPU_PC &&
                    ((activation->activity != CALLING && argument < ARGUMENT_REGISTER_COUNT &&
                      variable_in_argument(module->dwfl, pc, argument, &variable)) ||
                     variable_in_register(module->dwfl, pc, (unsigned)number, &variable));
    char *name = cpu_register_name((unsigned)number), *function = code_label(layout, pc);
    char *where =
        with_thread(layout, policy_format("register %s of %s", name, function), activation->thread);
    struct holder holder = is_named ? holder_in_variable(&variable, variable.address, where)
                                    : holder_called(policy_format("%s", where));
    free(name);
    free(function);
    free(where);
    return holder;
}

static struct holder holder_in_region(const struct layout *layout, struct region *region,
                                      uint64_t address)
{
    if (region->kind == KIND_CODE)
        return holder_called(prefixed("a reference in ", code_description(layout, address)));
    if (region->role == ROLE_GOT)
        return holder_called(policy_format("an entry in the GOT of %s", region->module->name));
    struct variable variable;
    if (!variable_in(layout, region, address, &variable))
        return (struct holder){0};
    char *where = region->role == ROLE_FRAME ? prefixed("in ", region_label(layout, region)) : NULL;
    struct holder holder = holder_in_variable(&variable, address, where);
    free(where);
    return holder;
}

/* The caller has already found the holder of the place's parent. */
static struct holder find_holder(const struct snapshot *snapshot, const struct place *place)
{
    const struct explainer *explainer = explainer_of(snapshot);
    struct layout *layout = explainer->layout;
    if (place->parent == FROM_REGISTER)
        return holder_in_register(layout, place->holder);
    const struct place *parent = &snapshot->places.items[place->parent];
    struct holder *previous = &explainer->holders[place->parent];
    struct region *region = parent->note & IS_BLOCK ? NULL : region_of(layout, parent);
    /* A type that was only declared is most likely defined where the block was made. */
    const struct module *maker = runtime_module_at(
        &layout->runtime, region ? region->start : site_of(layout, parent)->return_address);
    holder_complete(previous, maker ? maker->dwfl : NULL);

    struct holder holder = holder_behind(previous, place->holder - parent->pointer, false);
    if (!holder.text && region)
        holder = holder_in_region(layout, region, place->holder);
    if (!holder.text && (!region || region->role != ROLE_FRAME))
        holder = holder_behind(previous, place->holder - parent->pointer, true);
    if (holder.text)
        return holder;
    if (region && region->role == ROLE_SYMBOL && region->end - region->start == WORD_BYTES)
        return holder_called(region_label(layout, region));
    if (region && region->role == ROLE_UNNAMED)
        return holder_called(prefixed("the word at ", offset_label(region->module, place->holder)));
    struct block block = {0};
    if (!region)
        blocks_find(layout->blocks, parent->start, &block);
    char *label = region ? region_label(layout, region) : policy_format("that block");
    holder =
        holder_called(policy_format("the word at offset %lu of %s",
                                    place->holder - (region ? region->start : block.start), label));
    free(label);
    return holder;
}

/* Types are handed down a path, which may be too long for recursion. */
static const struct holder *holder_of(const struct snapshot *snapshot, uint32_t index)
{
    const struct place *places = snapshot->places.items;
    struct holder *holders = explainer_of(snapshot)->holders;
    LIST(uint32_t) unknown = {0};
    for (uint32_t at = index;
         at < FROM_REGISTER && places[at].parent != FROM_NOTHING && !holders[at].text;
         at = places[at].parent)
        list_add(&unknown, at);
    while (unknown.count--)
        holders[unknown.items[unknown.count]] =
            find_holder(snapshot, &places[unknown.items[unknown.count]]);
    free(unknown.items);
    return &holders[index];
}

/* In a function with no name, a site is given as a policy's `sites` would give it. */
static char *site_description(const struct layout *layout, uint64_t return_address)
{
    struct module *module = runtime_module_at(&layout->runtime, return_address - 1);
    const struct region *region =
        module ? range_at(module_regions(module), return_address - 1) : NULL;
    return region && region->role != ROLE_SYMBOL ? offset_label(module, return_address)
                                                 : code_description(layout, return_address - 1);
}

static char *describe_block(const struct layout *layout, const struct site *site, uint64_t size,
                            bool is_freed)
{
    uint64_t pc = site->return_address;
    char *maker = pc ? prefixed(" from ", site_description(layout, pc)) : policy_format("%s", "");
    char *text = policy_format("a %sblock of %lu bytes%s", is_freed ? "freed " : "", size, maker);
    free(maker);
    return text;
}

static char *describe_region(const struct layout *layout, const struct region *region,
                             const struct place *place)
{
    char *label = region_label(layout, region), *text;
    struct variable variable;
    if (region->role == ROLE_FRAME && place->parent != FROM_NOTHING &&
        variable_in(layout, region, place->pointer, &variable))
        text = policy_format("%s, and the rest of %s", variable.name, label);
    else if (region->role == ROLE_SYMBOL || (region->role == ROLE_TLS && region->name))
        text = policy_format("the %s %s",
                             region->role == ROLE_TLS    ? "thread-local variable"
                             : region->kind == KIND_CODE ? "function"
                                                         : "variable",
                             label);
    else if (region->role == ROLE_UNNAMED)
        text = policy_format("unnamed %s at %s",
                             region->name ? region->name : kind_name(region->kind), label);
    else
        text = policy_format("%s", label);
    free(label);
    return with_thread(layout, text, region->thread);
}

static struct step explain_place(const struct snapshot *snapshot, uint32_t index)
{
    struct layout *layout = explainer_of(snapshot)->layout;
    const struct place *place = &snapshot->places.items[index];
    struct step step = {.target = place->note & IS_BLOCK
                                      ? describe_block(layout, site_of(layout, place),
                                                       place->end - place->start, false)
                                      : describe_region(layout, region_of(layout, place), place)};
    if (place->parent != FROM_NOTHING)
        step.holder = policy_format("%s%s", holder_of(snapshot, index)->text,
                                    place->note & WAS_MANGLED ? ", demangled" : "");
    return step;
}

static char *describe_copy(const struct snapshot *snapshot, const struct copy *copy)
{
    struct layout *layout = explainer_of(snapshot)->layout;
    const struct region *region = layout_region_at(layout, copy->start);
    struct variable variable;
    if (region && region->role == ROLE_FRAME &&
        variable_in(layout, region, copy->start, &variable)) {
        char *label = region_label(layout, region);
        char *text = policy_format("%s, in %s", variable.name, label);
        free(label);
        return with_thread(layout, text, region->thread);
    }
    if (region && region->kind == KIND_HEAP)
        return policy_format("%s, in a live or a freed block", region->name);
    if (region)
        return describe_region(layout, region, &(struct place){.parent = FROM_NOTHING});
    const struct region *unused = range_at(&layout->regions, copy->start);
    if (unused && copy->kind == KIND_STACK)
        return with_thread(layout, policy_format("dead stack, below the live frames"),
                           unused->thread);
    if (copy->kind != KIND_HEAP)
        return policy_format("the runtime's or the loader's own memory");
    struct block block;
    if (!blocks_find_any(layout->blocks, copy->start, &block))
        return policy_format("unused memory of the heap");
    return prefixed(copy->state == COPY_UNUSED ? "unused memory beside " : "",
                    describe_block(layout, blocks_site(layout->blocks, block.site), block.size,
                                   block.is_freed));
}

static bool is_retracted(const struct snapshot *snapshot, uint64_t address)
{
    return blocks_is_retracted(explainer_of(snapshot)->layout->blocks, address);
}

static void locate_symbol(const struct snapshot *snapshot, const char *wanted, span_list *found)
{
    const struct layout *layout = explainer_of(snapshot)->layout;
    list_each (module, &layout->runtime.modules) {
        list_each (symbol, module_symbols(module)) {
            if (!symbol_matches(symbol->name, module->name, wanted))
                continue;
            uint64_t size = symbol->end > symbol->start ? symbol->end - symbol->start : 1;
            /*
             * A thread-local variable gets an empty span, so that its name is known even if no
             * thread has a copy yet.
             */
            list_add(found, {.start = symbol->start,
                             .end = symbol->type == STT_TLS ? 0 : symbol->start + size});
            list_each (region, &layout->regions)
                if (symbol->type == STT_TLS && region->role == ROLE_TLS && region->module == module)
                    list_add(found, {.start = region->tls_block + symbol->start,
                                     .end = region->tls_block + symbol->start + size});
        }
    }
}

void explain_snapshot(struct snapshot *snapshot, struct layout *layout)
{
    static const struct source source = {name_place, explain_place, locate_symbol, describe_copy,
                                         is_retracted};
    struct explainer *explainer = allocate_zeroed(sizeof *explainer);
    explainer->layout = layout;
    explainer->holders = allocate_zeroed(snapshot->places.count * sizeof *explainer->holders);
    snapshot->source = &source;
    snapshot->state = explainer;
}
