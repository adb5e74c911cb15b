#include "tools/lib/analysis/survey.h"

#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#include "policy/builtin.h"
#include "policy/overview.h"
#include "tools/lib/analysis/arch.h"
#include "tools/lib/analysis/copies.h"

#define INDEX_STEP 128
#define LONG_STRETCH_BYTES 4096

struct function *survey_function_at(const struct survey *survey, uint32_t address)
{
    if (address >= survey->marks_size)
        return NULL;
    struct function *found = survey->functions.items + survey->function_index[address / INDEX_STEP];
    const struct function *end = survey->functions.items + survey->functions.count;
    while (found != end && found->extent.end <= address)
        found++;
    return found != end && found->extent.start <= address ? found : NULL;
}

void survey_note_jump(struct survey *survey, struct function *from, uint32_t address)
{
    const struct function *to = survey_function_at(survey, address);
    if (!to)
        from->stack_bytes = STACK_BYTES_UNKNOWN;
    else if (to != from)
        list_add(&survey->jumps, {(uint32_t)(from - survey->functions.items),
                                  (uint32_t)(to - survey->functions.items)});
}

void survey_note_call(struct survey *survey, uint32_t address, const struct frame_row *row)
{
    struct plan_frame frame = {.address = address};
    int64_t offset = row ? row->offset - row->saved_bytes : 0;
    if (row && row->base == FRAME_REALIGNED) {
        frame.kind = PLAN_FRAME_FROM_FP;
    } else if (row && (row->base == FRAME_AT_SP || row->base == FRAME_AT_FP)) {
        frame.offset = (int32_t)offset;
        if (frame.offset == offset)
            frame.kind = row->base == FRAME_AT_SP ? PLAN_FRAME_FROM_SP : PLAN_FRAME_FROM_FP;
    }
    const struct plan_frame *last = list_last(&survey->frames);
    if (!last || last->kind != frame.kind || last->offset != frame.offset)
        list_add(&survey->frames, frame);
}

void survey_note_saves(struct survey *survey, uint32_t address, const struct frame_row *row)
{
    struct plan_saves saves = {.address = address};
    if (row && (row->base == FRAME_AT_SP || row->base == FRAME_AT_FP) && row->has_caller) {
        struct plan_saves described = {address, (int32_t)row->offset,
                                       row->base == FRAME_AT_SP ? PLAN_FRAME_FROM_SP
                                                                : PLAN_FRAME_FROM_FP,
                                       row->slots, row->frame_pointer_slot};
        if (described.offset == row->offset && described.slots == row->slots &&
            !row->has_other_saves)
            saves = described;
    }
    struct plan_saves realigned = {address, row ? row->realigned_offset : 0, PLAN_FRAME_REALIGNED,
                                   row ? row->realigned_slots : 0, 0};
    if (realigned.slots && realigned.slots == row->realigned_slots)
        saves = realigned;
    const struct plan_saves *last = list_last(&survey->saves);
    if (!last || memcmp(&last->address + 1, &saves.address + 1, sizeof saves - sizeof address) != 0)
        list_add(&survey->saves, saves);
}

static void mark_symbols(struct survey *survey)
{
    const struct elf_object *object = survey->object;
    list_each (symbol, &object->named) {
        bool is_function = symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC;
        unsigned marks = MARK_TARGET;
        if (symbol->type == STT_OBJECT)
            marks |= MARK_DATA;
        if (symbol->type == STT_GNU_IFUNC)
            marks |= MARK_LOADER_CALLS;
        if (is_function)
            marks |= MARK_FUNCTION;
        if (symbol->dynamic && symbol->type != STT_OBJECT)
            marks |= is_function ? MARK_WANTED : MARK_TAKEN;
        survey_mark(survey, symbol->address, marks);
    }
    list_each (initializer, &object->initializers)
        survey_mark(survey, *initializer,
                    MARK_TARGET | MARK_FUNCTION | MARK_WANTED | MARK_LOADER_CALLS);
    survey_mark(survey, object_entry(object), MARK_TARGET | MARK_FUNCTION | MARK_WANTED);
    for (size_t i = 0; i < object->embedded.function_count; i++) {
        const struct embed_function *function = &object->embedded.functions[i];
        survey_mark(survey, object_address(object, function->address),
                    MARK_TARGET | MARK_FUNCTION | (function->flags ? MARK_WANTED : 0));
    }
}

static void mark_relocations(struct survey *survey)
{
    list_each (relocation, &survey->object->relocations) {
        survey_mark(survey, relocation->target, MARK_TARGET | MARK_TAKEN);
        if (relocation->kind == RELOCATION_RESOLVER)
            survey_mark(survey, relocation->target, MARK_FUNCTION | MARK_LOADER_CALLS);
        if (object_code_at(survey->object, relocation->address))
            for (uint32_t i = 0; i < sizeof(uint64_t); i++)
                survey_mark(survey, relocation->address + i, MARK_RELOCATED);
    }
}

/* A program at a fixed address has no relocations for its pointers, so any word may be one. */
static void mark_fixed_pointers(struct survey *survey)
{
    const struct elf_object *object = survey->object;
    for (size_t i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        uint64_t word;
        for (uint64_t at = -segment->p_vaddr % sizeof word; at + sizeof word <= segment->p_filesz;
             at += sizeof word) {
            const uint8_t *place = object->file + segment->p_offset + at;
            memcpy(&word, place, sizeof word);
            /* A symbol's value is no pointer of the program's. */
            if ((uintptr_t)place - (uintptr_t)object->symbol_table >=
                object->dynamic_symbols.count * sizeof *object->symbol_table)
                survey_mark(survey, object_address(object, word), MARK_TARGET | MARK_TAKEN);
        }
    }
}

static void list_functions(struct survey *survey)
{
    list_each (extent, &survey->unwind.functions) {
        const struct frame_row *row = unwind_table_row(&survey->unwind, extent->start);
        /* A cold part that would start with a landing pad gets a filler first, with no frame. */
        bool is_filler = row->end == extent->start + 1 && row->end < extent->end &&
                         arch_is_padding(survey->object, extent->start);
        list_add(&survey->functions,
                 {.extent = *extent,
                  .starts_at_call = !is_filler && row->has_caller && row->base == FRAME_AT_SP &&
                                    row->offset == arch_dwarf.offset_at_call});
        survey_mark(survey, extent->start, MARK_TARGET | MARK_DESCRIBED);
    }
}

static void index_functions(struct survey *survey)
{
    size_t count = survey->marks_size / INDEX_STEP + 1;
    survey->function_index = allocate_zeroed(count * sizeof *survey->function_index);
    for (uint32_t i = 0, passed = 0; i < count; survey->function_index[i++] = passed)
        while (passed < survey->functions.count &&
               survey->functions.items[passed].extent.end <= i * INDEX_STEP)
            passed++;
}

uint32_t survey_next_marked(const struct survey *survey, uint32_t from, uint32_t end,
                            unsigned marks)
{
    uint64_t four[2], in_each = marks * 0x0001000100010001UL;
    for (; from + 8 <= end; from += 8) {
        memcpy(four, survey->marks + from, sizeof four);
        if ((four[0] | four[1]) & in_each)
            break;
    }
    while (from < end && !(survey->marks[from] & marks))
        from++;
    return from;
}

typedef LIST(struct extent) extent_list;

/* Lists the long stretches. A few functions that have an unwind table do not end one. */
static void note_undescribed(extent_list *stretches, struct extent extent)
{
    struct extent *last = list_last(stretches);
    if (extent.end - extent.start < LONG_STRETCH_BYTES)
        return;
    if (last && extent.start - last->end < LONG_STRETCH_BYTES)
        last->end = extent.end;
    else
        list_add(stretches, extent);
}

static void scan_code(struct survey *survey)
{
    extent_list undescribed = {0};
    struct function *next = survey->functions.items;
    const struct function *end = next + survey->functions.count;
    list_each (code, &survey->object->code)
        for (uint32_t at = code->start;; at = next++->extent.end) {
            bool is_last = next == end || next->extent.start >= code->end;
            struct extent before = {at, is_last ? code->end : next->extent.start};
            if (before.start < before.end) {
                arch_scan(survey, before, NULL);
                note_undescribed(&undescribed, before);
            }
            if (is_last)
                break;
            arch_scan(survey, next->extent, next);
        }
    list_each (extent, &undescribed)
        arch_mark_copied_code(survey, *extent);
    free(undescribed.items);
}

/* A function needs all the stack arguments that anything it jumps to does. */
static void follow_jumps(struct survey *survey)
{
    struct function *functions = survey->functions.items;
    for (bool changed = true; changed;) {
        changed = false;
        list_each (jump, &survey->jumps) {
            if (functions[jump->from].stack_bytes < functions[jump->to].stack_bytes) {
                functions[jump->from].stack_bytes = functions[jump->to].stack_bytes;
                changed = true;
            }
        }
    }
}

/*
 * If libc made one of these system calls unhooked, threads would share stacks or a child would run
 * unprotected.
 */
static void require_syscalls(const struct survey *survey)
{
    static const int64_t required[] = {SYS_clone, SYS_clone3,       SYS_vfork,         SYS_execve,
                                       SYS_exit,  SYS_rt_sigaction, SYS_rt_sigprocmask};
    bool has_threads = false;
    list_each (symbol, &survey->object->dynamic_symbols)
        has_threads |= symbol->defined && strcmp(symbol->name, "pthread_create") == 0;
    if (!has_threads)
        object_reject(survey->object, "this glibc is too old: threads are part of libc from 2.34");
    for (size_t i = 0; i < sizeof required / sizeof *required; i++) {
        bool is_found = false;
        list_each (site, &survey->syscalls)
            is_found |= site->number == required[i];
        if (!is_found)
            object_reject(survey->object,
                          "its system calls are made in a way that is not recognized");
    }
}

/* Looking for the rarest byte first is several times faster than memmem. */
static bool names_own_memory(const struct elf_object *object)
{
    static const char name[] = "self/mem";
    const uint8_t *end = object->file + object->file_size;
    size_t before = strlen("self"), after = sizeof name - before;
    for (const uint8_t *at = object->file + before; (at = memchr(at, '/', (size_t)(end - at)));
         at++)
        if ((size_t)(end - at) >= after && memcmp(at - before, name, sizeof name) == 0)
            return true;
    return false;
}

void survey_object(struct survey *survey, const struct elf_object *object, bool hooks_every_syscall,
                   bool is_for_keys, bool gates_all)
{
    *survey = (struct survey){.object = object,
                              .is_libc = !strcmp(object->soname, "libc.so.6"),
                              .hooks_every_syscall = hooks_every_syscall,
                              .is_for_keys = is_for_keys,
                              .gates_all = gates_all};
    list_each (code, &object->code)
        if (code->end > survey->marks_size)
            survey->marks_size = code->end;
    survey->marks = allocate_zeroed(survey->marks_size * sizeof *survey->marks);
    unwind_table_read(&survey->unwind, object);

    survey->is_named_by_builtin = policy_concerns(
        policy_builtin(), &(struct policy_object){.soname = object->soname, .path = object->path});
    survey->may_write_code = names_own_memory(object);
    list_functions(survey);
    index_functions(survey);
    mark_symbols(survey);
    mark_relocations(survey);
    if (object_is_position_dependent(object))
        mark_fixed_pointers(survey);
    if (is_for_keys)
        copies_locate(survey);
    arch_read_code(survey);
    scan_code(survey);
    list_sort(&survey->loops);
    arch_mark_cases(survey);
    arch_find_syscalls(survey);
    follow_jumps(survey);
    if (survey->is_libc)
        require_syscalls(survey);
}
