#include "rtld/purecap/trampoline.h"

#include <string.h>

#include "base/hash.h"
#include "base/numbers.h"
#include "base/text.h"
#include "rtld/purecap/memory.h"
#include "rtld/purecap/options.h"
#include "rtld/purecap/target.h"
#include "rtld/purecap/trusted_stack.h"
#include "rtld/purecap/watch.h"

#define INDEX_BITS 15

struct trampoline {
    uint32_t code[TRAMPOLINE_ENTRY / sizeof(uint32_t)];
    struct capability
        entry; /* The callee's. Without its tag, the trampoline stops in the loader. */
    struct capability target;
    struct capability unsealer;
};

AT_OFFSET(struct trampoline, entry, TRAMPOLINE_ENTRY);
AT_OFFSET(struct trampoline, target, TRAMPOLINE_TARGET);
AT_OFFSET(struct trampoline, unsealer, TRAMPOLINE_UNSEALER);
_Static_assert(sizeof(struct trampoline) == TRAMPOLINE_BYTES, "TRAMPOLINE_BYTES");
_Static_assert(MOST_TRAMPOLINES < 1 << INDEX_BITS, "the index never fills");

/* loader.lds puts these after the shared code. The first holds only that code's unsealer. */
extern struct trampoline trampolines[MOST_TRAMPOLINES];

static uint16_t by_function[1 << INDEX_BITS];
/* For each compartment, a chain of the trampolines that lead into it. */
static uint16_t first_into[MOST_COMPARTMENTS], next_into[MOST_TRAMPOLINES];
static uint64_t entry_offset;
static const struct snare *snares;

static struct trampoline *add(void)
{
    if (purecap_debug.trampoline_count == MOST_TRAMPOLINES)
        refuse("a program can have at most %d functions that are imported or pointed at",
               MOST_TRAMPOLINES - 1);
    struct trampoline *trampoline = &trampolines[purecap_debug.trampoline_count++];
    uint64_t type = trusted_stack_seal(SEAL_FRAME);
    if (target.seals_frames)
        capability_derive(&trampoline->unsealer, type, 1, type, target.permissions.unsealer);
    return trampoline;
}

void trampolines_prepare(void)
{
    purecap_debug.trampolines = (uintptr_t)trampolines;
    memory_describe(trampolines_start, trampolines_end - trampolines_start, REGION_TRAMPOLINES,
                    PURECAP_NOBODY);
    add();
}

static void set_entry(struct trampoline *trampoline, const struct compartment *callee)
{
    compartment_refer(&trampoline->entry, callee);
    if (!callee->stack || watch_is_on(callee))
        capability_clear_tag(&trampoline->entry);
}

static uint16_t *find_slot(uint64_t address)
{
    size_t slot = hash_slot(address, INDEX_BITS);
    while (by_function[slot] && trampolines[by_function[slot]].target.address != address)
        slot = (slot + 1) % COUNT_OF(by_function);
    return &by_function[slot];
}

void trampoline_for(struct capability *to, const struct part *part, uint64_t address)
{
    uint16_t *slot = find_slot(address);
    if (!*slot) {
        struct trampoline *trampoline = add();
        *slot = trampoline - trampolines;
        next_into[*slot] = first_into[compartment_index(part->compartment)];
        first_into[compartment_index(part->compartment)] = *slot;
        entry_offset = target_write_trampoline(trampoline) - (uintptr_t)trampoline;
        set_entry(trampoline, part->compartment);
        part_derive_code(&trampoline->target, part, address);
        capability_seal_entry(&trampoline->target);
    }
    capability_derive(to, (uintptr_t)trampolines_start, trampolines_end - trampolines_start,
                      (uintptr_t)&trampolines[*slot] + entry_offset, target.permissions.trampoline);
    capability_seal_entry(to);
}

uint64_t trampoline_function(uint64_t pointer)
{
    uint64_t offset = pointer - entry_offset - (uintptr_t)trampolines;
    size_t index = offset / TRAMPOLINE_BYTES;
    bool is_entry = offset % TRAMPOLINE_BYTES == 0 && index < purecap_debug.trampoline_count;
    return is_entry ? trampolines[index].target.address : 0;
}

void trampoline_resume(void)
{
    struct capability *entry = &registers.general[target.callee_entry];
    struct compartment *callee = compartment_of_entry(entry);
    if (!callee->stack) {
        compartment_reset_stack(callee);
        for (size_t i = first_into[compartment_index(callee)]; i; i = next_into[i])
            set_entry(&trampolines[i], callee);
    }
    compartment_refer(entry, callee);
    const struct compartment *caller =
        compartment_of_entry(&registers.general[target.caller_entry]);
    trusted_stack_note_caller(caller);
    watch_crossing(caller, callee, registers.general[target.callee_code].address);
}

struct snare *snare_new(struct capability *to)
{
    struct snare *snare = memory_array(struct snare, 1);
    snare->next = snares;
    snares = snare;
    capability_over(to, snare, sizeof snare->instruction, target.permissions.code);
    capability_seal_entry(to);
    return snare;
}

const struct snare *snare_at(uint64_t address)
{
    const struct snare *snare = snares;
    while (snare && (uintptr_t)snare != address)
        snare = snare->next;
    return snare;
}

void sentry_open(struct capability *to, const struct capability *sentry)
{
    struct capability_facts facts = capability_facts(sentry);
    capability_derive(to, facts.base, facts.length, facts.address, facts.permissions);
}
