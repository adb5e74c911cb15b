#include "tools/lib/analysis/x86_64/shortcuts.h"

#include <stdlib.h>
#include <string.h>

#include "base/sys.h"
#include "shortcut.h"
#include "tools/lib/analysis/x86_64/hazards.h"

#define OP_CALL 0xe8
#define PREFIX_ADDRESS_SIZE 0x67
/* A processor remembers only a few branches for each line of code. */
#define SHORTCUT_ALIGNMENT 32

struct shortcut {
    const struct site *site;
    const struct relocation *slot; /* That the calls go through, or NULL. */
    uint32_t stub;                 /* 0 if it could not be made. */
};

struct use {
    uint32_t call, callee; /* The callee is a key of `shortcuts`. */
};

struct shortcuts {
    struct emitter *emitter;
    const struct sites *sites;
    struct address_map shortcuts; /* By the address of the slot, or else of the function. */
    LIST(struct use) uses;
    bool is_imported[SHORTCUT_SWITCHES]; /* The switch is set in any run. */
    struct extent watched_slots;
};

static bool may_have_shortcut(const struct survey *survey, const struct site *site)
{
    if (!site->gate || site->gate->hook || site->gate->sleeps || site->moves_loop_head)
        return false;
    for (uint32_t at = site->start; at < site->moved_end; at++)
        if (survey_has(survey, at, MARK_SYSCALL))
            return false;
    return true;
}

static bool is_untouched(const struct survey *survey, const struct instruction *call)
{
    for (uint32_t at = call->address; at < call->end; at++)
        if (survey_has(survey, at,
                       MARK_CLAIMED | MARK_RELOCATED | (at > call->address ? MARK_TARGET : 0)))
            return false;
    return true;
}

static void consider(struct shortcuts *all, uint32_t address)
{
    const struct survey *survey = all->emitter->survey;
    const struct elf_object *object = survey->object;
    struct instruction call;
    if (!decode(object, address, &call))
        return;
    uint32_t function = target_of(&call);
    const struct relocation *slot = NULL;
    if (!call.is_direct || !survey_has(survey, function, MARK_CLAIMED)) {
        slot =
            call.is_direct && !object_is_linkage(object, function) ? NULL : slot_of(object, &call);
        if (!slot || !slot->symbol || slot->symbol->type != STT_FUNC ||
            slot->target != slot->symbol->address)
            return;
        function = slot->target;
    }
    const struct site *site = list_at_or_before(&all->sites->list, function);
    if (!site || site->start != function || (slot && object_code_at(object, slot->address)) ||
        !may_have_shortcut(survey, site) || !is_untouched(survey, &call) ||
        embed_owner(&object->embedded, object->base + address) != site->gate->part)
        return;
    uint32_t callee = slot ? slot->address : function;
    *(struct shortcut *)address_map_put(&all->shortcuts, callee, sizeof(struct shortcut),
                                        &(bool){0}) = (struct shortcut){site, slot, 0};
    list_add(&all->uses, {address, callee});
}

static uint8_t *patched_bytes(const struct emitter *emitter, uint32_t address, size_t *available)
{
    const struct elf_object *object = emitter->survey->object;
    return emitter->out->file + (object_bytes(object, address, available) - object->file);
}

/* The loader tells the runtime what it binds a PLT's slot to. Under full RELRO, that is final. */
static bool is_watched(const struct shortcuts *all, const struct relocation *slot)
{
    const struct elf_object *object = all->emitter->survey->object;
    const Elf64_Phdr *relro = object_segment(object, PT_GNU_RELRO);
    uint64_t address = object->base + slot->address;
    return slot->is_announced && object_binds_now(object) && relro && address >= relro->p_vaddr &&
           address + sizeof address <= align_down(relro->p_vaddr + relro->p_memsz, PAGE_BYTES) &&
           !all->is_imported[shortcut_switch_for(slot->symbol->name)];
}

/* Returns the end of its branch. */
static uint32_t put_switch_test(struct emitter *emitter, size_t number)
{
    PUT(emitter, 0x80, 0x3d); // cmpb $0, switch(%rip)
    put(emitter, &(uint32_t){number - SHORTCUT_SWITCHES - here(emitter) - 5}, sizeof(uint32_t));
    PUT(emitter, 0, 0x75, 0); // jne long_way
    return here(emitter);
}

static uint32_t put_slot_test(struct emitter *emitter, const struct shortcut *shortcut)
{
    PUT(emitter, 0x4c, 0x89, 0x5c, 0x24, 0xf8); // mov %r11, -8(%rsp)
    PUT(emitter, 0x4c, 0x8d, 0x1d);             // lea function(%rip), %r11
    put_to_object(emitter, shortcut->site->start);
    PUT(emitter, 0x4c, 0x39, 0x1d); // cmp %r11, slot(%rip)
    put_to_object(emitter, shortcut->slot->address);
    PUT(emitter, 0x4c, 0x8b, 0x5c, 0x24, 0xf8); // mov -8(%rsp), %r11
    PUT(emitter, 0x75, 0);                      // jne long_way
    return here(emitter);
}

static bool put_shortcut(struct shortcuts *all, const struct shortcut *shortcut)
{
    struct emitter *emitter = all->emitter;
    const struct relocation *slot = shortcut->slot;
    uint32_t function = shortcut->site->start;
    bool watched = slot && is_watched(all, slot);
    emitter->has_unwind_table = survey_function_at(emitter->survey, function) != NULL;
    list_add(&emitter->out->moves, {here(emitter), function, emitter->has_unwind_table});
    uint32_t first = put_switch_test(emitter, watched ? shortcut_switch_for(slot->symbol->name)
                                                      : SHORTCUT_COMMON_SWITCH);
    uint32_t second = slot && !watched ? put_slot_test(emitter, shortcut) : first;
    put_moved(emitter, shortcut->site);

    uint32_t long_way = here(emitter);
    emitter->out->gates.items[first - 1] = (uint8_t)(long_way - first);
    emitter->out->gates.items[second - 1] = (uint8_t)(long_way - second);
    list_add(&emitter->out->moves, {long_way, function, emitter->has_unwind_table});
    if (slot) {
        PUT(emitter, 0xff, 0x25); // jmp *slot(%rip)
        put_to_object(emitter, slot->address);
    } else {
        put_jump(emitter, function);
    }
    if (watched && (!all->watched_slots.end || slot->address < all->watched_slots.start))
        all->watched_slots.start = slot->address;
    if (watched && slot->address + sizeof(uint64_t) > all->watched_slots.end)
        all->watched_slots.end = slot->address + sizeof(uint64_t);
    return long_way - first <= INT8_MAX;
}

static void try_shortcut(struct shortcuts *all, struct shortcut *shortcut)
{
    struct emitter *emitter = all->emitter;
    while (here(emitter) % SHORTCUT_ALIGNMENT)
        PUT(emitter, OP_INT3);
    struct emitter_mark before = emitter_mark(emitter);
    if (put_shortcut(all, shortcut) && !hazards_lie_in(emitter->out->gates.items + before.stub,
                                                       emitter->out->gates.items + here(emitter)))
        shortcut->stub = before.stub;
    else
        emitter_go_back(emitter, before);
}

/* The instruction keeps its end, which is a call's return address. */
static void redirect(struct emitter *emitter, uint32_t address, uint32_t stub)
{
    struct instruction call;
    if (!decode(emitter->survey->object, address, &call))
        return;
    int64_t distance = emitter->out->gates_address + stub - call.end;
    size_t available, field = call.form->length - sizeof(int32_t);
    uint8_t *bytes = patched_bytes(emitter, address, &available);
    if (distance != (int32_t)distance)
        return;
    if (!call.is_direct) {
        bytes[field - 2] = call.flow == FLOW_CALL ? PREFIX_ADDRESS_SIZE : OP_NOP;
        bytes[field - 1] = call.flow == FLOW_CALL ? OP_CALL : OP_JUMP;
    }
    memcpy(bytes + field, &(int32_t){(int32_t)distance}, sizeof(int32_t));
    if (hazards_lie_in(bytes, bytes + least(available, call.form->length + 3))) {
        memcpy(bytes, call.bytes, call.form->length);
        return;
    }
    note_patch(emitter, address, call.form->length);
    list_add(&emitter->out->jumps_in, address + (uint32_t)field);
}

/* Whether all of its code runs in its own compartments, and none can change without notice. */
static bool is_suitable(const struct survey *survey)
{
    return !object_has_writable_code(survey->object) && !survey->is_in_function_table &&
           !survey->ungated && !survey->has_trusted && !survey->may_write_code;
}

static int compare_functions(const void *left, const void *right)
{
    const struct shortcut *a = *(struct shortcut *const *)left,
                          *b = *(struct shortcut *const *)right;
    return a->site != b->site ? (a->site > b->site) - (a->site < b->site) : (a > b) - (a < b);
}

/* Functions that lie together tend to run together, so their shortcuts keep that order. */
static void put_all(struct shortcuts *all)
{
    LIST(struct shortcut *) order = {0};
    for (size_t i = 0; i < all->shortcuts.values.count; i++)
        list_add(&order, (struct shortcut *)all->shortcuts.values.items + i);
    if (order.count)
        qsort(order.items, order.count, sizeof(struct shortcut *), compare_functions);
    list_each (shortcut, &order)
        try_shortcut(all, *shortcut);
    free(order.items);
}

void shortcuts_put(struct emitter *emitter, const struct sites *sites)
{
    const struct survey *survey = emitter->survey;
    if (!is_suitable(survey))
        return;
    struct shortcuts all = {.emitter = emitter, .sites = sites};
    list_each (symbol, &survey->object->dynamic_symbols)
        if (!symbol->defined)
            all.is_imported[shortcut_switch_for(symbol->name)] = true;
    list_each (address, &survey->calls_within) {
        survey_expect_later(survey, address, &survey->calls_within);
        consider(&all, *address);
    }
    put_all(&all);
    list_each (use, &all.uses) {
        const struct shortcut *shortcut =
            address_map_get(&all.shortcuts, use->callee, sizeof *shortcut);
        if (shortcut->stub)
            redirect(emitter, use->call, shortcut->stub);
    }
    list_each (code, &survey->object->code)
        list_add(&emitter->out->assumed, {code->start, code->end - code->start, 0});
    emitter->out->watches_bindings = all.watched_slots.end;
    if (all.watched_slots.end)
        list_add(&emitter->out->assumed,
                 {all.watched_slots.start, all.watched_slots.end - all.watched_slots.start, 0});
    address_map_free(&all.shortcuts);
    free(all.uses.items);
}
