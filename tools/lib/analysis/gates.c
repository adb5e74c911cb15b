/* Chooses the functions that get a gate: each one that code in another compartment could reach. */
#include <string.h>

#include "base/text.h"
#include "gate.h"
#include "policy/builtin.h"
#include "policy/files/functions.h"
#include "policy/query.h"
#include "tools/lib/analysis/arch.h"
#include "tools/lib/analysis/survey.h"
#include "tools/lib/analysis/traits.h"

#define MAY_NEED_GATE (MARK_WANTED | MARK_TAKEN | MARK_DESCRIBED)

#define KNOWN_ROW(enumerator, library, symbol, ...) [KNOWN_##enumerator] = {library, symbol},

static const struct {
    const char *library, *symbol;
} known_functions[KNOWN_COUNT] = {HOOKED_FUNCTIONS(KNOWN_ROW) CALLED_FUNCTIONS(KNOWN_ROW)};

/* The symbols at an address, as a range of object->named. */
static const struct symbol *symbols_at(const struct elf_object *object, uint32_t address,
                                       const struct symbol **end)
{
    const struct symbol *last = list_at_or_before(&object->named, address);
    const struct symbol *first = *end = last ? last + 1 : object->named.items;
    while (first != object->named.items && first[-1].address == address)
        first--;
    return first;
}

static enum known_function known_as(const struct elf_object *object, const struct symbol *symbol)
{
    for (int known = 0; symbol->dynamic && known < KNOWN_COUNT; known++)
        if (known_functions[known].library && *known_functions[known].symbol == *symbol->name &&
            strcmp(known_functions[known].library, object->soname) == 0 &&
            strcmp(known_functions[known].symbol, symbol->name) == 0)
            return known;
    return KNOWN_NONE;
}

static bool is_trusted(const struct elf_object *object, const struct symbol *symbol)
{
    struct policy_object definer = {.soname = object->soname, .path = object->path};
    struct policy_target target = {.names = &symbol->name,
                                   .name_count = 1,
                                   .object = &definer,
                                   .is_function = true,
                                   .is_ifunc = symbol->type == STT_GNU_IFUNC};
    return symbol->dynamic && policy_trust(policy_builtin(), POLICY_EVERY_CALLER, &target);
}

static bool needs_gate(const struct survey *survey, uint32_t address)
{
    /* A PLT entry only passes a call on. With a gate, it would do so as its own compartment. */
    if (!object_code_at(survey->object, address) || object_is_linkage(survey->object, address))
        return false;
    if (survey_has(survey, address, MARK_WANTED))
        return true;
    /* Only libc calls its own static functions, and its assembly shares code between entries. */
    if (survey->is_libc)
        return false;
    const struct function *function = survey_function_at(survey, address);
    bool taken = survey_has(survey, address, MARK_TAKEN);
    /* If no branch leads to a function, a pointer does, even one that the scan cannot see. */
    if (function && function->extent.start == address)
        return function->starts_at_call && !function->is_copied &&
               (taken || !survey_has(survey, address, MARK_BRANCHED));
    if (!taken || survey_has(survey, address, MARK_DATA))
        return false;
    return survey_has(survey, address, MARK_FUNCTION) ||
           (!function && survey_has(survey, address, MARK_BOUNDARY) &&
            arch_looks_like_function(survey, address));
}

static void add_name(struct gate *gate, const char *name)
{
    list_each (existing, &gate->names)
        if (strcmp(*existing, name) == 0)
            return;
    list_add(&gate->names, name);
    /*
     * Messages show the first name, so put the one that people write there: free, not __libc_free.
     */
    const char **first = gate->names.items;
    if (strspn(name, "_") < strspn(*first, "_") ||
        (strspn(name, "_") == strspn(*first, "_") && strlen(name) < strlen(*first))) {
        gate->names.items[gate->names.count - 1] = *first;
        *first = name;
    }
}

/* Whether the system's loader calls a function of this name, in whichever object provides it. */
static bool serves_loader(const char *name)
{
    static const char *const names[] = {"malloc",
                                        "calloc",
                                        "realloc",
                                        "free",
                                        "__libc_early_init",
                                        "pthread_mutex_lock",
                                        "pthread_mutex_unlock"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return strncmp(name, "_dl_", strlen("_dl_")) == 0;
}

static void consider(struct survey *survey, uint32_t address)
{
    const struct elf_object *object = survey->object;
    const struct function *function = survey_function_at(survey, address);
    /* A handler returns to it, and the kernel expects its frame at the stack pointer. */
    if (arch_returns_from_signal(object, address))
        return;
    struct gate gate = {.function = address,
                        .hook = address == object_entry(object) ? KNOWN_PROGRAM_ENTRY : KNOWN_NONE,
                        .traits =
                            survey_has(survey, address, MARK_LOADER_CALLS) ? GATE_LOADER_CALLS : 0};
    gate.part = embed_owner(&object->embedded, object->base + address);
    bool runs_in_caller = gate.part == EMBED_SHARED;
    unsigned listed = 0;
    const struct symbol *end, *first = symbols_at(object, address, &end);
    for (const struct symbol *symbol = first; symbol != end; symbol++) {
        enum known_function known = known_as(object, symbol);
        if ((KNOWN_IS_FOR_KEYS(known) && !survey->hooks_every_syscall) ||
            (known == KNOWN_UNWIND_SET_IP && !survey->is_for_keys))
            known = KNOWN_NONE;
        if (known != KNOWN_NONE)
            survey->known[known] = address;
        if (known != KNOWN_NONE && known < KNOWN_HOOK_COUNT)
            gate.hook = known;
        const struct function_entry *entry =
            survey->is_in_function_table ? function_entry_of(object->soname, symbol->name) : NULL;
        listed |= entry ? entry->traits : 0;
        if (entry && symbol->dynamic && (!gate.listed || entry < gate.listed))
            gate.listed = entry;
        if (entry && survey->is_libc && !gate.destinations)
            gate.destinations = function_destinations(symbol->name);
        gate.traits |= symbol_has_copies(symbol) ? GATE_HAS_COPIES : 0;
        gate.serves_loader |= serves_loader(symbol->name);
        gate.traits |= gate.serves_loader ? GATE_LOADER_CALLS : 0;
        bool trusted = survey->is_named_by_builtin && is_trusted(object, symbol);
        runs_in_caller |= trusted;
        survey->has_trusted |= trusted;
        if (symbol->dynamic)
            add_name(&gate, symbol->name);
    }
    if (runs_in_caller && gate.hook == KNOWN_NONE)
        return;
    if (survey->is_in_function_table)
        gate.traits |= gate_traits_of(listed);
    else if (gate.names.count)
        gate.traits |= GATE_KEEPS_RIGHTS;
    gate.callbacks = gate_callbacks_of(listed);
    gate.traits |= gate.destinations && !gate.callbacks ? GATE_IS_CHECKED : 0;
    bool is_go = survey->shares_go_code && !function;
    if (gate.hook == KNOWN_NONE && (is_go || !arch_can_read(object, address))) {
        survey->ungated = address;
        return;
    }
    gate.is_exported = gate.names.count > 0;
    for (const struct symbol *symbol = first; symbol != end && !gate.is_exported; symbol++)
        add_name(&gate, symbol->name);
    struct function described = function ? *function : arch_undescribed_function(survey, address);
    /* A constructor often ends with an indirect jump, but the loader passes only registers. */
    bool is_moot = described.stack_bytes == STACK_BYTES_UNKNOWN && !gate.is_exported &&
                   survey_has(survey, address, MARK_LOADER_CALLS) &&
                   !survey_has(survey, address, MARK_BRANCHED);
    gate.stack_bytes = is_moot ? 0 : described.stack_bytes;
    gate.writes_arguments = described.writes_arguments;
    if (!survey->is_for_keys && !function && !gate.is_exported && !gate.hook &&
        (gate.traits & GATE_LOADER_CALLS) && arch_is_startup_code(survey, address))
        gate.hook = KNOWN_STARTUP_CODE;
    list_add(&survey->gates, gate);
}

static struct gate *gate_at(const struct survey *survey, uint32_t address)
{
    struct gate *gate = list_at_or_before(&survey->gates, address);
    return gate && gate->function == address ? gate : NULL;
}

struct ifunc {
    const struct survey *survey;
    const char *name;
};

static void name_choice(uint32_t address, void *argument)
{
    const struct ifunc *ifunc = argument;
    struct gate *gate = gate_at(ifunc->survey, address);
    if (!gate)
        return;
    /* Its importers know it by the IFUNC's name alone. */
    if (!gate->is_exported)
        gate->names.count = 0;
    gate->is_exported = true;
    if (!ifunc->survey->is_in_function_table)
        gate->traits |= GATE_KEEPS_RIGHTS;
    add_name(gate, ifunc->name);
}

/*
 * dlopen and dlsym run in their caller's compartment, because they read their return address. Like
 * dlclose, they do their work through one unexported function. This finds it, so that a gate there
 * moves the rest of the work into libc's compartment.
 */
static uint32_t find_loader_door(const struct survey *survey)
{
    list_each (symbol, &survey->object->dynamic_symbols)
        if (survey->is_libc && symbol->defined && strcmp(symbol->name, "dlclose") == 0)
            return arch_first_callee(survey, symbol->address);
    return NO_ADDRESS;
}

/*
 * Go's plugins and their hosts call one another's Go code, which has no unwind table. It must stay
 * on its goroutine's stack, where Go's runtime has to recognize every return address.
 */
static bool shares_go_code(const struct elf_object *object)
{
    list_each (symbol, &object->dynamic_symbols)
        if (text_after(symbol->name, "runtime.morestack"))
            return true;
    return false;
}

void survey_choose_gates(struct survey *survey)
{
    const struct elf_object *object = survey->object;
    /* A rule that covers even functions with no name covers the whole object. */
    if (is_trusted(object, &(struct symbol){.name = "", .dynamic = true}))
        return;
    survey->is_in_function_table = function_table_covers(object->soname);
    survey->shares_go_code = shares_go_code(object);
    uint32_t door = find_loader_door(survey);
    survey_mark(survey, door, MARK_TARGET | MARK_FUNCTION | MARK_WANTED);
    uint32_t address = 0;
    list_each (code, &survey->object->code)
        for (address = code->start > address ? code->start : address;
             (address = survey_next_marked(survey, address, code->end, MAY_NEED_GATE)) < code->end;
             address++)
            if (needs_gate(survey, address))
                consider(survey, address);

    struct gate *door_gate = gate_at(survey, door);
    if (door_gate) {
        add_name(door_gate, "_dlerror_run");
        door_gate->traits = gate_traits_of(function_traits(object->soname, "_dlerror_run")) |
                            (door_gate->traits & GATE_LOADER_CALLS);
    }

    /* A rule on an IFUNC is a rule on whichever function its resolver picks. */
    list_each (symbol, &object->named)
        if (symbol->type == STT_GNU_IFUNC && gate_at(survey, symbol->address))
            arch_each_choice(survey, symbol->address, name_choice,
                             &(struct ifunc){survey, symbol->name});

    for (size_t i = 0; i < object->embedded.function_count; i++) {
        const struct embed_function *function = &object->embedded.functions[i];
        struct gate *gate = gate_at(survey, object_address(object, function->address));
        const char *name = embed_string(&object->embedded, function->name);
        if (gate && *name)
            add_name(gate, name);
        if (gate && (function->flags & EMBED_SAME_OBJECT))
            gate->oddities |= GATE_KEEPS_SCRATCH;
    }
    arch_find_conventions(survey);
}
