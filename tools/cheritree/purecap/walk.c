#include "tools/cheritree/purecap/walk.h"

#include <search.h>
#include <string.h>

#include "policy/files/memory.h"
#include "tools/cheritree/ranges.h"

#define GENERAL_REGISTERS 32
#define INSTRUCTION_BYTES 4

static const struct registers {
    const char *top_frame;
    const char *visible[6]; /* The special registers that a compartment can read. */
} riscv_registers = {"utidc", {"pcc", "ddc", "utidc"}},
  morello_registers = {"csp_el0",
                       {"pcc", "rcsp_el0", "rddc_el0", "rctpidr_el0", "ctpidrro_el0", "cid_el0"}};

struct walk {
    struct snapshot *snapshot;
    const struct guest *guest;
    void *seen;
};

static const struct registers *registers_of(const struct guest *guest)
{
    return guest->isa == MACHINE_MORELLO ? &morello_registers : &riscv_registers;
}

static uint64_t top_frame(const struct guest *guest)
{
    return machine_register_named(guest->machine, registers_of(guest)->top_frame).address;
}

uint16_t running_owner(const struct guest *guest)
{
    return guest_entry_owner(guest, top_frame(guest) + FRAME_CALLEE);
}

static int compare_reach(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    return compare_ranges(a, b) ?: (a->permissions - b->permissions) ?: (a->note - b->note);
}

/* Cuts what a capability covers at the edges of areas. Padding goes with what lies before it. */
static void add_places(struct walk *walk, struct place whole)
{
    struct place *kept = memcpy(allocate_zeroed(sizeof whole), &whole, sizeof whole);
    if (*(struct place **)policy_checked(tsearch(kept, &walk->seen, compare_reach)) != kept) {
        free(kept);
        return;
    }
    const struct guest *guest = walk->guest;
    struct place part = whole;
    part.owner = guest_loader(guest);
    part.kind = KIND_MAPPING;
    for (; part.start < whole.end; part.start = part.end) {
        const struct area *area = first_ending_after(&guest->areas, part.start);
        bool is_last = area == list_end(&guest->areas),
             is_inside = !is_last && area->start <= part.start;
        uint64_t edge = is_last ? whole.end : is_inside ? area->end : area->start;
        part.end = edge < whole.end ? edge : whole.end;
        if (is_inside) {
            part.kind = area_kind(area);
            part.owner = area->kind == REGION_HEAP
                             ? guest_owner(guest, guest_block_at(guest, area, part.start).owner)
                             : area->owner;
        }
        list_add(&walk->snapshot->places, part);
    }
}

/* What a sentry would run: for a trampoline, the function that it crosses to. */
static struct capability behind_sentry(const struct guest *guest, struct capability sentry)
{
    uint64_t index = (sentry.address - guest->debug.trampolines) / TRAMPOLINE_BYTES;
    return index < guest->debug.trampoline_count
               ? guest_capability(guest, guest->debug.trampolines + index * TRAMPOLINE_BYTES +
                                             TRAMPOLINE_TARGET)
               : sentry;
}

/* Of another compartment's code, a sentry gives only the function. */
static void add_entry(struct walk *walk, uint64_t address, struct place place)
{
    place.start = address & ~UINT64_C(1);
    const struct definition *function = guest_symbol_at(walk->guest, place.start);
    place.end = function ? function->end : place.start + INSTRUCTION_BYTES;
    place.permissions = MAY_EXECUTE;
    place.note = IS_ENTRY;
    add_places(walk, place);
}

static void hold(struct walk *walk, struct capability capability, uint32_t parent, uint64_t holder)
{
    const struct guest *guest = walk->guest;
    if (!capability.tag)
        return;
    struct place place = {.pointer = capability.address, .holder = holder, .parent = parent};
    struct capability_view view = machine_view(guest->machine, capability);
    if (view.is_sentry) {
        capability = behind_sentry(guest, capability);
        const struct area *area = range_at(&guest->areas, capability.address);
        if (!area || area->kind != REGION_CODE)
            return;
        if (area->owner != walk->snapshot->from) {
            add_entry(walk, capability.address, place);
            return;
        }
        /* A sentry to the compartment's own code gives all that the code runs with. */
        view = machine_view(guest->machine, capability);
    } else if (view.is_sealed || view.is_retracted) {
        return;
    }
    bool is_mutable = parent >= FROM_REGISTER ||
                      (walk->snapshot->places.items[parent].note & LOADS_MUTABLE) || view.is_sentry;
    place.start = view.base;
    place.end = view.top;
    place.permissions = (view.loads ? MAY_READ : 0) | (view.stores && is_mutable ? MAY_WRITE : 0) |
                        (view.executes ? MAY_EXECUTE : 0);
    place.note = (view.loads && view.loads_capabilities ? LOADS_CAPABILITIES : 0) |
                 (view.loads_mutable && is_mutable ? LOADS_MUTABLE : 0);
    if (place.permissions)
        add_places(walk, place);
}

/* Adds what the compartment is given whenever it is called: its code, stack and thread pointer. */
static void hold_own(struct walk *walk)
{
    const struct guest *guest = walk->guest;
    uint16_t from = walk->snapshot->from;
    for (uint64_t i = 0; i < guest->debug.trampoline_count; i++) {
        uint64_t record = guest->debug.trampolines + i * TRAMPOLINE_BYTES;
        if (guest_entry_owner(guest, record + TRAMPOLINE_ENTRY) == from)
            hold(walk, guest_capability(guest, record + TRAMPOLINE_TARGET), FROM_NOTHING, 0);
    }
    uint64_t entry = guest->debug.stack_lookup_table + (from + 1) * ENTRY_BYTES;
    hold(walk, guest_capability(guest, entry), FROM_NOTHING, 0);
    hold(walk, guest_capability(guest, entry + ENTRY_THREAD_POINTER), FROM_NOTHING, 0);
}

static void hold_registers(struct walk *walk)
{
    const struct machine *machine = walk->guest->machine;
    const struct registers *registers = registers_of(walk->guest);
    const char *name;
    for (unsigned number = 0; (name = machine_register_name(machine, number)); number++) {
        bool is_visible = number < GENERAL_REGISTERS;
        for (size_t i = 0; i < sizeof registers->visible / sizeof *registers->visible; i++)
            is_visible |= registers->visible[i] && strcmp(name, registers->visible[i]) == 0;
        if (is_visible)
            hold(walk, machine_register(machine, number), FROM_REGISTER, number);
    }
}

static void hold_saved(struct walk *walk, uint64_t start, uint64_t end)
{
    for (uint64_t at = start; at < end; at += CAPABILITY_BYTES)
        hold(walk, guest_capability(walk->guest, at), FROM_REGISTER, at);
}

/* Returns the top frame of the code that a signal handler has set aside. */
static uint64_t hold_interrupted(struct walk *walk)
{
    const struct guest *guest = walk->guest;
    uint64_t saved = guest->debug.signal_registers,
             frame = guest_word(guest, saved + REGISTERS_FRAME);
    const struct area *area = range_at(&guest->areas, guest_word(guest, saved + REGISTERS_PC));
    if (area && area->kind == REGION_TRAMPOLINES) {
        list_add(&walk->snapshot->caveats,
                 "a signal has interrupted a crossing, whose registers are left out");
    } else if (guest_entry_owner(guest, frame + FRAME_CALLEE) == walk->snapshot->from) {
        hold_saved(walk, saved, saved + REGISTERS_FRAME);
        hold_saved(walk, saved + REGISTERS_SPECIAL, saved + REGISTERS_STATUS);
    }
    return frame;
}

/* Adds the registers that the compartment will get back when its open calls return. */
static void hold_waiting(struct walk *walk)
{
    const struct guest *guest = walk->guest;
    for (uint64_t frame = top_frame(guest);;) {
        if (frame == guest_word(guest, guest->debug.signal_frame))
            frame = hold_interrupted(walk);
        if (guest_entry_owner(guest, frame + FRAME_CALLEE) == guest_loader(guest))
            return;
        if (guest_entry_owner(guest, frame - FRAME_BYTES + FRAME_CALLEE) == walk->snapshot->from)
            hold_saved(walk, frame, frame + FRAME_CALLEE);
        frame -= FRAME_BYTES;
    }
}

void walk_capabilities(struct snapshot *snapshot, const struct guest *guest)
{
    struct walk walk = {snapshot, guest, NULL};
    hold_own(&walk);
    if (running_owner(guest) == snapshot->from)
        hold_registers(&walk);
    hold_waiting(&walk);
    for (uint32_t i = 0; i < snapshot->places.count; i++) {
        const struct place place = snapshot->places.items[i];
        struct capability found;
        for (uint64_t at = place.start + -place.start % CAPABILITY_BYTES;
             (place.note & LOADS_CAPABILITIES) && at + CAPABILITY_BYTES <= place.end &&
             machine_read_capability(guest->machine, at, &found);
             at += CAPABILITY_BYTES)
            hold(&walk, found, i, at);
    }
    tdestroy(walk.seen, free);
}
