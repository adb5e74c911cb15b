#include "tools/lib/analysis/tables.h"
#include "tools/lib/analysis/classes.h"
#include "tools/lib/build_id.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/sys.h"
#include "base/text.h"
#include "gate.h"
#include "policy/builtin.h"
#include "policy/checked_calls.h"
#include "policy/decide.h"
#include "policy/files/reader.h"
#include "shortcut.h"
#include "tools/lib/analysis/allocators.h"
#include "tools/lib/analysis/lenders.h"
#include "tools/lib/analysis/memory_tables.h"
#include "tools/lib/analysis/thread_locals.h"
#include "tools/lib/analysis/traits.h"

/*
 * The kernel maps libraries downwards from a base, and leaves the addresses above that base empty.
 * Gates at this distance above their library land there, each as far from the next as the
 * libraries.
 */
#define GATES_ABOVE_LIBRARY 0x60000000
#define LOWEST_MAPPABLE_ADDRESS 0x10000

uint32_t add_string(struct draft *draft, const char *text)
{
    return (uint32_t)bytes_add(&draft->strings, text, strlen(text) + 1);
}

void add_rows(struct draft *draft, enum plan_table table, const void *rows, size_t count,
              size_t row_size)
{
    while (draft->tables.count % sizeof(uint64_t))
        list_add(&draft->tables, 0);
    draft->plan.tables[table].offset = (uint32_t)draft->tables.count;
    draft->plan.tables[table].count = (uint32_t)count;
    bytes_add(&draft->tables, rows, count * row_size);
}

static void move_to_end(struct draft *draft, enum plan_table table, size_t row_size)
{
    size_t count = draft->plan.tables[table].count;
    list_grow(&draft->tables, count * row_size + sizeof(uint64_t));
    add_rows(draft, table, draft->tables.items + draft->plan.tables[table].offset, count, row_size);
}

/* Objects that the built-in policy groups get one tag, so their gates can be used as they are. */
static uint32_t *add_parts(struct draft *draft, const struct elf_object *object)
{
    struct policy_object facts = {.soname = *object->soname ? object->soname : NULL,
                                  .path = object->path,
                                  .needed = object->needed.items,
                                  .needed_count = object->needed.count};
    const char *name =
        policy_assign(&(struct policy_set){.builtin = policy_builtin()}, &facts).name;
    draft->rewrite.is_libcs = strcmp(name, POLICY_LIBC) == 0;
    size_t count = object->embedded.compartment_count ? object->embedded.compartment_count : 1;
    uint32_t *tags = allocate_zeroed(count * sizeof *tags);
    LIST(struct plan_part) parts = {0};
    for (uint32_t i = 0; i < count; i++) {
        const char *part = i ? embed_compartment_name(&object->embedded, i) : "";
        tags[i] = plan_tag(name, part);
        list_add(&parts, {add_string(draft, part), tags[i]});
    }
    add_table(draft, PLAN_PARTS, &parts);
    draft->plan.links_size = (uint32_t)align_up(
        sizeof(struct gate_links) + count * sizeof(struct gate_part) + SHORTCUT_SWITCHES,
        PAGE_BYTES);

    LIST(struct plan_range) ranges = {0};
    for (size_t i = 0; i < object->embedded.range_count; i++) {
        const struct embed_range *range = &object->embedded.ranges[i];
        list_add(&ranges, {object_address(object, range->address), (uint32_t)range->size,
                           range->compartment == EMBED_SHARED ? PLAN_NOWHERE : range->compartment});
    }
    add_table(draft, PLAN_RANGES, &ranges);
    return tags;
}

/* A program has free addresses below it, and its heap above. */
static int64_t choose_links_address(const struct survey *survey, uint32_t links_size)
{
    const struct elf_object *object = survey->object;
    uint64_t size = links_size + align_up(arch_gates_size_bound(survey), PAGE_BYTES);
    bool fits_below = object_is_position_dependent(object)
                          ? object->base >= LOWEST_MAPPABLE_ADDRESS + size
                          : object_segment(object, PT_INTERP) && !*object->soname;
    return fits_below || object->size > GATES_ABOVE_LIBRARY ? -(int64_t)size : GATES_ABOVE_LIBRARY;
}

static void add_segments(struct draft *draft, const struct elf_object *object)
{
    LIST(struct plan_segment) segments = {0};
    for (size_t i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        uint64_t start = segment->p_vaddr - object->base, low = UINT64_MAX, high = 0;
        if (segment->p_type != PT_LOAD)
            continue;
        list_each (patch, &draft->rewrite.patched) {
            if (patch->start - start >= segment->p_filesz)
                continue;
            low = patch->start < low ? patch->start : low;
            high = patch->end > high ? patch->end : high;
        }
        if (low > high)
            continue;
        low = align_down(low, PAGE_BYTES);
        list_add(&segments, {.file_offset = segment->p_offset + low - start,
                             .address = (uint32_t)low,
                             .size = (uint32_t)(align_up(high, PAGE_BYTES) - low),
                             .protection = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0) |
                                           (segment->p_flags & PF_W ? PROT_WRITE : 0)});
    }
    add_table(draft, PLAN_SEGMENTS, &segments);
}

static const char *checks_of(const struct survey *survey, const struct gate *gate)
{
    if (!survey->is_in_function_table || !gate->is_exported || (gate->traits & GATE_KEEPS_RIGHTS))
        return NULL;
    list_each (name, &gate->names) {
        const char *checks = checked_call_arguments(survey->object->soname, *name);
        if (checks)
            return checks;
    }
    return NULL;
}

static void note_allocator(struct draft *draft, const char *function)
{
    const char *foreign = (const char *)draft->strings.items + draft->plan.allocator_function;
    draft->plan.flags |= (strcmp(function, "malloc") == 0 ? PLAN_HAS_MALLOC : 0) |
                         (strcmp(function, "free") == 0 ? PLAN_HAS_FREE : 0) |
                         (strcmp(function, foreign) == 0 ? PLAN_HAS_ALLOCATOR : 0);
}

static void add_gates(struct draft *draft, const struct survey *survey)
{
    LIST(struct plan_gate) gates = {0};
    LIST(uint32_t) names = {0};
    LIST(struct plan_checked_call) checked = {0};
    list_each (gate, &survey->gates) {
        const char *checks = checks_of(survey, gate);
        if (checks || gate->destinations)
            list_add(&checked, {gate->stub, checks ? add_string(draft, checks) : PLAN_NOWHERE,
                                add_string(draft, gate->destinations ?: "")});
        list_add(&gates,
                 {gate->function, gate->stub, (uint32_t)names.count, (uint32_t)gate->names.count});
        list_each (name, &gate->names) {
            list_add(&names, add_string(draft, *name));
            note_allocator(draft, *name);
        }
    }
    add_table(draft, PLAN_GATES, &gates);
    add_table(draft, PLAN_NAMES, &names);
    add_table(draft, PLAN_CHECKED_CALLS, &checked);
}

static void add_sleepers(struct draft *draft, const struct survey *survey)
{
    const struct elf_object *object = survey->object;
    LIST(struct plan_name) names = {0};
    LIST(uint32_t) taken = {0};
    bool *is_taken = allocate_zeroed(object->dynamic_symbols.count);
    list_each (relocation, &object->relocations)
        if (relocation->symbol && !relocation->is_announced)
            is_taken[relocation->symbol - object->dynamic_symbols.items] = true;
    list_each (symbol, &object->dynamic_symbols) {
        const struct gate *gate = draft->rewrite.sleepers.count
                                      ? list_at_or_before(&survey->gates, symbol->address)
                                      : NULL;
        if (gate && gate->function == symbol->address && gate->wakes_by_name)
            list_add(&names, {plan_name_hash(symbol->name), gate->function});
        if (is_taken[symbol - object->dynamic_symbols.items] && symbol->type != STT_TLS)
            list_add(&taken, plan_name_hash(symbol->name));
    }
    list_sort(&names);
    list_sort(&taken);
    add_table(draft, PLAN_SLEEPERS, &draft->rewrite.sleepers);
    add_table(draft, PLAN_SLEEPERS_NAMES, &names);
    add_table(draft, PLAN_TAKEN_NAMES, &taken);
    free(is_taken);
    free(taken.items);
}

static int compare_variables(const void *left, const void *right, void *strings)
{
    return strcmp((char *)strings + ((const struct plan_variable *)left)->name,
                  (char *)strings + ((const struct plan_variable *)right)->name);
}

static void add_by_name(struct draft *draft, enum plan_table table, struct plan_variable *rows,
                        size_t count)
{
    if (count)
        qsort_r(rows, count, sizeof *rows, compare_variables, draft->strings.items);
    add_rows(draft, table, rows, count, sizeof *rows);
}

static void add_exported_variables(struct draft *draft, const struct elf_object *object)
{
    LIST(struct plan_variable) exports = {0};
    list_each (symbol, &object->dynamic_symbols) {
        bool is_code = symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC ||
                       (symbol->type == STT_NOTYPE && object_code_at(object, symbol->address));
        if (!symbol->defined || symbol->copied || is_code || !*symbol->name)
            continue;
        if (strcmp(symbol->name, "__asan_option_detect_stack_use_after_return") == 0)
            draft->plan.flags |= PLAN_IS_SANITIZER;
        uint32_t part = embed_owner(&object->embedded, object->base + symbol->address);
        if (part != EMBED_SHARED)
            list_add(&exports, {add_string(draft, symbol->name), part, symbol->address});
    }
    add_by_name(draft, PLAN_EXPORTED_VARIABLES, exports.items, exports.count);
}

static void add_copied_functions(struct draft *draft, const struct elf_object *object)
{
    LIST(struct plan_variable) functions = {0};
    list_each (symbol, &object->dynamic_symbols) {
        if (!symbol_has_copies(symbol))
            continue;
        uint32_t part = embed_owner(&object->embedded, object->base + symbol->address);
        list_add(&functions, {add_string(draft, symbol->name),
                              part == EMBED_SHARED ? PLAN_NOWHERE : part, symbol->address});
    }
    add_by_name(draft, PLAN_COPIED_FUNCTIONS, functions.items, functions.count);
}

/* The runtime answers a cage's dlsym from these. */
static void add_found_by_dlsym(struct draft *draft, const struct elf_object *libc)
{
    LIST(struct plan_variable) functions = {0};
    list_each (symbol, &libc->dynamic_symbols)
        if (symbol->defined && !symbol->is_old_version &&
            (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC))
            list_add(&functions, {add_string(draft, symbol->name), symbol->type == STT_GNU_IFUNC,
                                  symbol->address});
    add_by_name(draft, PLAN_FOUND_BY_DLSYM, functions.items, functions.count);
    free(functions.items);
}

/* An untyped import is listed too: it counts if it turns out to be another object's variable. */
static void add_imported_variables(struct draft *draft, const struct elf_object *object)
{
    const struct embed_view *embedded = &object->embedded;
    LIST(struct plan_import) imports = {0};
    list_each (symbol, &object->dynamic_symbols) {
        if ((symbol->defined && !symbol->copied) || symbol->type == STT_FUNC || !*symbol->name)
            continue;
        if (strcmp(symbol->name, "__libc_stack_end") == 0)
            draft->plan.flags |= PLAN_USES_STACK_END;
        if (!embedded->compartment_count)
            list_add(&imports, {add_string(draft, symbol->name), 0, PLAN_NOWHERE});
    }
    for (size_t i = 0; i < embedded->reference_count; i++) {
        const struct embed_reference *reference = &embedded->references[i];
        if (reference->kind == EMBED_TO_DATA)
            list_add(&imports,
                     {add_string(draft, embed_string(embedded, reference->symbol)), reference->from,
                      reference->to == EMBED_IMPORT ? PLAN_NOWHERE : reference->to});
    }
    add_table(draft, PLAN_IMPORTED_VARIABLES, &imports);
}

static void add_policy(struct draft *draft, const struct elf_object *object)
{
    const char *text = object->embedded.policy;
    if (!text)
        return;
    char *error;
    const struct policy_table *table =
        policy_read(&(struct policy_source){object->path, text, strlen(text)}, 1, &error);
    if (!table)
        object_reject(object, error);
    add_rows(draft, PLAN_POLICY, table, table->size, 1);
}

/* Another object may reach an exported variable by the initial-exec model. */
static bool may_need_static_tls(const struct elf_object *object)
{
    list_each (symbol, &object->dynamic_symbols)
        if (symbol->type == STT_TLS && symbol->defined)
            return true;
    list_each (relocation, &object->relocations)
        if (relocation->kind == RELOCATION_STATIC_TLS)
            return true;
    return false;
}

static void describe_object(struct draft *draft, const struct elf_object *object)
{
    struct plan *plan = &draft->plan;
    plan->link_base = object->base;
    plan->size = object->size;
    plan->soname = add_string(draft, object->soname);
    char *build = build_id_of(object->elf);
    plan->build = add_string(draft, build);
    free(build);
    plan->allocator_function = add_string(draft, allocators_foreign_function(object));
    size_t available;
    const uint8_t *head = object_bytes(object, 0, &available);
    plan->head_size = (uint32_t)(available < PLAN_HEAD_BYTES ? available : PLAN_HEAD_BYTES);
    plan->head_hash = hash_bytes(HASH_START, head, plan->head_size);

    const Elf64_Phdr *tls = object_segment(object, PT_TLS);
    if (tls && may_need_static_tls(object))
        plan->static_tls_size = tls->p_memsz + tls->p_align;
    const Elf64_Phdr *stack = object_segment(object, PT_GNU_STACK);
    if (!stack || (stack->p_flags & PF_X))
        plan->flags |= PLAN_EXECUTABLE_STACK;

    LIST(uint32_t) needed = {0};
    list_each (name, &object->needed)
        list_add(&needed, add_string(draft, *name));
    add_table(draft, PLAN_NEEDED, &needed);
}

static uint8_t *copy_without_data(const struct elf_object *object)
{
    uint8_t *copy = policy_checked(malloc(object->file_size));
    size_t at = 0;
    list_each (pages, &object->data_pages) {
        memcpy(copy + at, object->file + at, pages->start - at);
        at = pages->end;
    }
    memcpy(copy + at, object->file + at, object->file_size - at);
    return copy;
}

void draft_plan(struct draft *draft, const struct elf_object *object, enum plan_variant variant,
                bool narrows_shares)
{
    *draft = (struct draft){.plan = {.magic = PLAN_MAGIC, .version = PLAN_VERSION}};
    struct plan *plan = &draft->plan;
    struct rewrite *rewrite = &draft->rewrite;
    describe_object(draft, object);

    struct survey *survey = &draft->survey;
    bool hooks_every_syscall = VARIANT_WITHOUT_ADDITIONS(variant) == VARIANT_EVERY_SYSCALL;
    bool is_loader = strcmp(object->soname, ARCH_LOADER_NAME) == 0;
    bool hooks_loader = is_loader && (variant & VARIANT_FOR_KEYS);
    survey_object(survey, object, hooks_every_syscall || hooks_loader,
                  hooks_every_syscall || narrows_shares, variant & VARIANT_GATES_ALL);
    /*
     * The system's loader is running when its plan is mapped, and works on behalf of whoever calls
     * it. With keys, each of its system calls that is not redirected costs a signal.
     */
    if (hooks_loader)
        arch_keep_loading_syscalls(survey);
    else if (is_loader)
        survey->syscalls.count = 0;
    else
        survey_choose_gates(survey);
    if (narrows_shares)
        lenders_add_gates(survey);
    if ((variant & VARIANT_FOR_CAGES) && survey->gates.count)
        arch_find_caged_stores(survey);

    rewrite->file = copy_without_data(object);
    rewrite->tags = add_parts(draft, object);
    rewrite->links_size = plan->links_size;
    plan->links_address = choose_links_address(survey, plan->links_size);
    rewrite->gates_address = plan->links_address + plan->links_size;
    rewrite->has_open_gates = gates_are_open(object);
    rewrite->lets_gates_sleep = variant == VARIANT_USUAL && !narrows_shares;
    rewrite->has_keyed_tests = variant & VARIANT_FOR_KEYS;
    rewrite->changes_new = allocators_change_new(object);
    arch_rewrite(survey, rewrite);
    plan->tls = variant & VARIANT_FOR_CAGES ? thread_locals_for_cage(object) : (struct plan_tls){0};
    if (plan->tls.module)
        thread_locals_announce(object, rewrite);
    plan->flags |= rewrite->has_keyed_tests ? PLAN_HAS_KEYED_TESTS : 0;
    plan->flags |= rewrite->has_open_gates ? PLAN_HAS_OPEN_GATES : 0;
    plan->reach = rewrite->reach > survey->marks_size ? rewrite->reach : survey->marks_size;
    plan->flags |=
        (survey->has_unwinder ? PLAN_HAS_UNWINDER : 0) | (rewrite->has_traps ? PLAN_HAS_TRAPS : 0);
    plan->flags |= survey->has_other_syscalls ? PLAN_HAS_OTHER_SYSCALLS : 0;
    plan->flags |= survey->shares_go_code ? PLAN_SHARES_GO_CODE : 0;
    plan->flags |= survey->takes_saved ? PLAN_TAKES_SAVED : 0;
    plan->flags |= rewrite->watches_bindings ? PLAN_WATCHES_BINDINGS : 0;
    plan->flags |= survey->may_write_code ? PLAN_MAY_WRITE_CODE : 0;
    plan->flags |= survey->is_named_by_builtin ? 0 : PLAN_IS_ORDINARY;
    plan->flags |= rewrite->changes_new ? PLAN_CHANGES_NEW : 0;
    plan->flags |= survey->spares_copied_code ? PLAN_SPARES_COPIED_CODE : 0;
    plan->ungated = survey->ungated;
    memcpy(plan->known, survey->known, sizeof plan->known);
    list_each (symbol, &object->dynamic_symbols)
        if (is_loader && strcmp(symbol->name, TLS_FUNCTION_NAME) == 0)
            plan->known[KNOWN_TLS_GET_ADDR] = symbol->address;
        else if (strcmp(symbol->name, "free") == 0 && symbol->address != NO_ADDRESS)
            plan->known[KNOWN_ADDRESS_OF_FREE] = symbol->address;
    for (size_t i = 0; i < KNOWN_COUNT; i++) {
        const struct gate *gate = list_at_or_before(&survey->gates, plan->known[i]);
        if (gate && gate->function == plan->known[i])
            plan->known_bodies[i] = gate->stub + GATE_BODY;
    }

    add_policy(draft, object);
    add_gates(draft, survey);
    add_imported_variables(draft, object);
    add_exported_variables(draft, object);
    add_copied_functions(draft, object);
    add_table(draft, PLAN_FRAMES, &survey->frames);
    add_table(draft, PLAN_RELIANCES, &survey->reliances);
    add_table(draft, PLAN_MOVES, &rewrite->moves);
    add_table(draft, PLAN_STARTS, &rewrite->starts);
    add_table(draft, PLAN_ASSUMED, &rewrite->assumed);
    add_sleepers(draft, survey);
    add_table(draft, PLAN_DETOURS, &rewrite->detours);
    add_table(draft, PLAN_JUMPS_IN, &rewrite->jumps_in);
    add_table(draft, PLAN_JUMPS_OUT, &rewrite->jumps_out);
    add_memory_tables(draft, survey);
    if ((hooks_every_syscall || narrows_shares) && survey->is_named_by_builtin)
        classes_add_table(draft, survey);
    if (narrows_shares)
        lenders_add_tables(draft, survey);
    if ((hooks_every_syscall || narrows_shares) && plan->known[KNOWN_DLSYM])
        add_found_by_dlsym(draft, object);
    /* Every start reads these and the first strings, so they should share a page. */
    move_to_end(draft, PLAN_TAKEN_NAMES, sizeof(uint32_t));
    move_to_end(draft, PLAN_PARTS, sizeof(struct plan_part));
    move_to_end(draft, PLAN_NEEDED, sizeof(uint32_t));
    add_segments(draft, object);
    add_table(draft, PLAN_STRINGS, &draft->strings);
}
