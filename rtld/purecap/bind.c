#include "rtld/purecap/bind.h"

#include "base/numbers.h"
#include "base/text.h"
#include "rtld/purecap/execute.h"
#include "rtld/purecap/options.h"
#include "rtld/purecap/target.h"
#include "rtld/purecap/thread_storage.h"
#include "rtld/purecap/trampoline.h"
#include "rtld/purecap/undefined.h"

/* `likely` is any part, or NULL. A named one that holds `range` saves the search. */
static const struct part *part_holding(const struct object *object, struct range range,
                                       const struct part *likely)
{
    bool is_right = likely && likely->object == object && likely != object->parts &&
                    range.start < range.end && range_holds(likely->range, range);
    return is_right ? likely : object_part(object, range);
}

static const struct part *part_with_code(const struct object *object, uint64_t address,
                                         const struct part *likely)
{
    struct range first = range_at(address, 1);
    const struct part *part = part_holding(object, first, likely);
    if (!part || !elf_has_segment(&object->file, first, PF_X) || !range_holds(part->code, first))
        refuse("%s: the function at 0x%lx is outside its code", object->facts.path, address);
    return part;
}

/* A resolver runs in its own compartment, and chooses among that compartment's functions. */
static uint64_t resolve(const struct reference *reference, uint64_t resolver)
{
    struct capability function, result;
    trampoline_for(&function, reference->owner, resolver);
    execute_call(&function, reference->owner->compartment, &result, 0);
    uint64_t chosen = execute_function_of(&result, reference->owner->compartment);
    if (!chosen || part_at(chosen)->compartment != reference->owner->compartment)
        refuse("%s: the resolver of %s did not return a function of its own compartment",
               path_of(reference->owner), reference_name(reference));
    return chosen;
}

static void bind_function(const struct reference *reference)
{
    uint64_t address = reference->owner->object->base + reference->bounds.start;
    const struct part *part = reference->owner;
    if (reference->is_indirect) {
        address = resolve(reference, address);
        part = part_at(address);
    }
    bool stays = reference->is_call && !reference_crosses(reference);
    struct policy_decision decision =
        stays ? (struct policy_decision){.verdict = POLICY_RUNS_IN_CALLER}
              : reference_decide(reference);
    /* A pointer may be handed to anyone, so even one to the user's own function is a trampoline. */
    if (decision.verdict == POLICY_RUNS_IN_CALLER || reference_asks_loader(reference)) {
        part_derive_code(reference->slot, part, address);
        capability_seal_entry(reference->slot);
    } else {
        trampoline_for(reference->slot, part, address);
    }
    if (decision.verdict == POLICY_RUNS_IN_CALLER && decision.rule &&
        decision.table != options.policies.builtin)
        part->compartment->has_trusted_function = true;
    if (decision.verdict != POLICY_DENIED)
        return;
    struct capability code;
    sentry_open(&code, reference->slot);
    struct snare *snare = snare_new(reference->slot);
    snare->kind = SNARE_DENIED;
    snare->denial = reference_denial(reference, decision);
    capability_copy(&snare->code, &code);
}

/* No page is protected, so a capability must not allow what the segment does not. */
static void bind_data(const struct reference *reference)
{
    const struct object *object = reference->owner->object;
    struct range wanted = reference->bounds;
    uint64_t base = object->base + wanted.start, length = wanted.end - wanted.start;
    uint64_t grain = -capability_alignment_mask(length);
    struct range bounds = {align_down(wanted.start, grain), align_up(wanted.end, grain)};
    bool is_exact = range_holds(wanted, bounds);
    if (!is_exact) {
        capability_derive(reference->slot, base, length, base, 0);
        struct capability_facts widened = capability_facts(reference->slot);
        bounds = range_at(widened.base - object->base, widened.length);
    }
    if (!is_exact &&
        (reference_crosses(reference) || object_part(object, bounds) != reference->owner))
        refuse("%s: %s is not aligned and padded enough for a capability to reach it alone",
               path_of(reference->owner), reference_name(reference));
    bool is_writable = (!reference_crosses(reference) || reference_may_write(reference)) &&
                       !reference->is_constant && !elf_is_protected(&object->file, bounds);
    capability_derive(reference->slot, base, length, base + reference->addend,
                      is_writable ? target.permissions.variable : target.permissions.constant);
}

static void bind(struct reference *reference, const struct object *definer)
{
    reference->owner = reference->is_function
                           ? part_with_code(definer, reference->bounds.start, reference->user)
                           : part_holding(definer, reference->bounds, reference->user);
    if (!reference->owner)
        refuse("%s: %s at 0x%lx does not lie in one compartment of the file", definer->facts.path,
               reference_name(reference), reference->bounds.start);
    if (reference->is_function || reference_crosses(reference))
        reference->name_count =
            symbols_add_names(definer, reference->bounds.start, reference->is_function,
                              reference->names, reference->name_count);
    if (reference->is_function)
        bind_function(reference);
    else
        bind_data(reference);
}

static void bind_symbol(struct reference *reference, const struct relocation *relocation,
                        struct definition found)
{
    const struct elf_symbols *symbols = &reference->user->object->file.symbols;
    const Elf64_Sym *symbol = &symbols->items[relocation->symbol];
    reference->names[reference->name_count++] = elf_symbol_name(symbols, symbol);
    if (!found.object && relocation->kind != RELOCATION_SYMBOL_ADDRESS &&
        thread_storage_binds_getter(reference))
        return;
    if (found.object && ELF64_ST_TYPE(found.symbol->st_info) == STT_TLS)
        refuse("%s: it refers to %s as if that were not thread-local", path_of(reference->user),
               reference_name(reference));
    bool is_absolute = found.object && found.symbol->st_shndx == SHN_ABS;
    uint64_t value = relocation->addend;
    if (found.object)
        value += found.symbol->st_value + (is_absolute ? 0 : found.object->base);
    else if (ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL)
        value += undefined_address(path_of(reference->user), reference_name(reference));
    if (relocation->kind == RELOCATION_SYMBOL_ADDRESS) {
        *(uint64_t *)reference->slot = value;
    } else if (!found.object || is_absolute) {
        capability_set_integer(reference->slot, value);
    } else {
        reference->is_function = elf_is_function(found.symbol);
        if (reference->is_function && relocation->addend != 0)
            refuse("%s: it refers to the middle of the function %s", path_of(reference->user),
                   reference_name(reference));
        reference->bounds = range_at(found.symbol->st_value, found.symbol->st_size);
        bind(reference, found.object);
    }
}

static void bind_own(struct reference *reference, const struct relocation *relocation,
                     bool marks_functions)
{
    const struct object *object = reference->user->object;
    reference->bounds = relocation->bounds;
    reference->is_constant = relocation->kind == RELOCATION_CONSTANT;
    reference->is_function = relocation->kind >= RELOCATION_LABEL;
    if (reference->is_function)
        reference->bounds.start += relocation->addend;
    /* A label is only jumped to, by its own function. */
    reference->is_call = relocation->kind == RELOCATION_LABEL ||
                         (relocation->kind == RELOCATION_CODE && marks_functions);
    bind(reference, object);
}

static bool marks_its_functions(const struct object *object)
{
    struct elf_walk walk = {.file = &object->file};
    for (struct relocation relocation; elf_next_relocation(&walk, &relocation);)
        if (relocation.kind == RELOCATION_FUNCTION)
            return true;
    return false;
}

static bool is_indirect(const struct relocation *relocation, struct definition found)
{
    bool names_function =
        relocation->kind == RELOCATION_SYMBOL || relocation->kind == RELOCATION_CALL;
    return relocation->kind == RELOCATION_RESOLVER ||
           (names_function && found.object &&
            ELF64_ST_TYPE(found.symbol->st_info) == STT_GNU_IFUNC);
}

/* Binds either the indirect functions or all else. Returns whether it left any relocation. */
static bool bind_object(const struct object *object, bool indirect_ones)
{
    bool marks_functions = marks_its_functions(object), has_left = false;
    struct elf_walk walk = {.file = &object->file};
    struct relocation relocation;
    const char *names[MOST_ALIASES];
    const struct part *user = NULL;
    while (elf_next_relocation(&walk, &relocation)) {
        struct definition found = object->definitions[relocation.symbol];
        bool is_due = is_indirect(&relocation, found) == indirect_ones;
        has_left |= !is_due;
        if (!is_due || relocation.kind == RELOCATION_NOTHING)
            continue;
        user = part_holding(object, range_at(relocation.slot, sizeof(uint64_t)), user);
        struct reference reference = {
            .user = user,
            .slot = (struct capability *)(object->base + relocation.slot),
            .addend = relocation.addend,
            .is_indirect = indirect_ones,
            .is_call = relocation.kind == RELOCATION_CALL,
            .names = names,
        };
        if (relocation.kind == RELOCATION_OWN_ADDRESS)
            *(uint64_t *)reference.slot = object->base + relocation.addend;
        else if (relocation.kind < RELOCATION_THREAD_OFFSET)
            bind_symbol(&reference, &relocation, found);
        else if (relocation.kind < RELOCATION_CONSTANT)
            thread_storage_bind(&reference, &relocation, found);
        else
            bind_own(&reference, &relocation, marks_functions);
    }
    if (walk.error)
        refuse("%s: the relocation at 0x%lx (type %u) %s", object->facts.path, relocation.slot,
               relocation.type, walk.error);
    return has_left;
}

void bind_all(void)
{
    symbols_resolve();
    thread_storage_lay_out();
    bool *has_indirect = memory_array(bool, object_count);
    for (size_t i = 0; i < object_count; i++)
        has_indirect[i] = bind_object(&objects[i], false);
    for (size_t i = object_count; i-- > 0;)
        if (has_indirect[i])
            bind_object(&objects[i], true);
    thread_storage_start();
}
