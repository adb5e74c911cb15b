#include "rtld/purecap/trusted_stack.h"

#include <string.h>

#include "base/numbers.h"
#include "rtld/purecap/memory.h"
#include "rtld/purecap/report.h"
#include "rtld/purecap/trampoline.h"
#include "rtld/purecap/watch.h"

/* The frame after the top one may be half written, or popped but still being read. */
#define INTERRUPTION_GAP 2

struct registers registers;

static struct trusted_frame *frames;
static uint64_t first_seal;
static struct interruption interruptions[INTERRUPTION_KINDS];
static struct capability return_snare;
/* Only right for frames whose callee is watched. */
static const struct compartment *callers[MOST_FRAMES + 1];

uint64_t trusted_stack_seal(enum seal which)
{
    return first_seal + which;
}

/* Its bounds are what stops a trampoline when the stack is full. */
static void refer(struct capability *to, const struct trusted_frame *frame)
{
    capability_derive(to, (uintptr_t)frames, MOST_FRAMES * sizeof *frames, (uintptr_t)frame,
                      target.permissions.variable);
    if (target.seals_frames)
        capability_seal(to, trusted_stack_seal(SEAL_FRAME));
}

void trusted_stack_start(uint64_t seal)
{
    first_seal = seal;
    frames = memory_array(struct trusted_frame, MOST_FRAMES);
    memory_describe(frames, MOST_FRAMES * sizeof *frames, REGION_LOADER, PURECAP_NOBODY);
    memory_describe(&registers, sizeof registers, REGION_LOADER, PURECAP_NOBODY);
    memory_describe(interruptions, sizeof interruptions, REGION_LOADER, PURECAP_NOBODY);
    for (size_t i = 1; target.seals_frames && i < MOST_FRAMES; i++) {
        refer(&frames[i - 1].links[0], &frames[i]);
        refer(&frames[i].links[1], &frames[i - 1]);
    }
    purecap_debug.signal_registers = (uintptr_t)&interruptions[INTERRUPTION_SIGNAL].registers;
    purecap_debug.signal_frame = (uintptr_t)&interruptions[INTERRUPTION_SIGNAL].frame;
    compartment_refer(&frames[0].callee, LOADER_COMPARTMENT);
    refer(&registers.frame, frames);
    snare_new(&return_snare)->kind = SNARE_RETURN;
}

const struct trusted_frame *trusted_stack_top(void)
{
    return (const struct trusted_frame *)registers.frame.address;
}

bool trusted_stack_is_full(void)
{
    return trusted_stack_top() == &frames[MOST_FRAMES - 1];
}

const struct trusted_frame *frame_before(const struct trusted_frame *frame)
{
    frame--;
    while (frame > frames && frame_callee(frame) == LOADER_COMPARTMENT)
        frame -= INTERRUPTION_GAP;
    return frame > frames ? frame : NULL;
}

static struct interruption *interruption_at(const struct trusted_frame *frame)
{
    for (size_t i = 0; i < INTERRUPTION_KINDS; i++)
        if (interruptions[i].frame == frame)
            return &interruptions[i];
    return NULL;
}

void trusted_stack_note_caller(const struct compartment *caller)
{
    const struct interruption *call = interruption_at(frame_being_made() - 1);
    callers[frame_being_made() - frames] =
        call && caller == LOADER_COMPARTMENT ? call->principal : caller;
}

const struct compartment *trusted_stack_principal(void)
{
    const struct trusted_frame *top = trusted_stack_top(), *before = frame_before(top);
    if (frame_callee(top) != LIBC_COMPARTMENT)
        return frame_callee(top);
    if (watch_is_on(LIBC_COMPARTMENT))
        return callers[top - frames];
    return before ? frame_callee(before) : LIBC_COMPARTMENT;
}

/*
 * A function may run on any compartment's stack, so the table must cover all that is live. Each
 * waiting compartment's entry does; only the stack register's does not yet.
 */
static void record_stack(void)
{
    const struct capability *sp = &registers.general[target.stack];
    const struct compartment *owner = compartment_of_stack(sp);
    struct range switching = {(uintptr_t)trampolines_stack_saved,
                              (uintptr_t)trampolines_switch_end};
    if (!owner && !range_holds(switching, range_at(registers.pc.address, 1)))
        owner = running_compartment();
    if (owner)
        capability_copy(compartment_entry(owner), sp);
}

static void save_table(struct capability *tops)
{
    for (size_t i = 0; i < compartment_count(); i++)
        capability_copy(&tops[i], &stack_lookup_table[i].stack);
}

/* Stacks that were made since the copy hold nothing. */
static void restore_table(const struct capability *tops)
{
    for (size_t i = 0; i < compartment_count(); i++) {
        capability_copy(&stack_lookup_table[i].stack, &tops[i]);
        if (compartments[i].stack && !capability_facts(&tops[i]).tag)
            compartment_reset_stack(&compartments[i]);
    }
}

static void copy_registers(struct registers *to, const struct registers *from)
{
    capabilities_copy((void *)to, (const void *)from, REGISTERS_CAPABILITIES);
    to->status = from->status;
}

void trusted_stack_interrupt(enum interruption_kind kind, const struct capability *function,
                             const struct compartment *principal)
{
    size_t index = trusted_stack_top() - frames + INTERRUPTION_GAP;
    if (index >= MOST_FRAMES)
        report_full_stack();
    struct interruption *interruption = &interruptions[kind];
    interruption->frame = &frames[index];
    interruption->principal = principal;
    copy_registers(&interruption->registers, &registers);
    save_table(interruption->tops);
    target_take_floating(&interruption->floating);
    record_stack();
    save_table(interruption->handler_tops);

    compartment_refer(&frames[index].callee, LOADER_COMPARTMENT);
    for (size_t i = 0; i < REGISTERS_CAPABILITIES; i++)
        capability_set_integer((struct capability *)&registers + i, 0);
    refer(&registers.frame, &frames[index]);
    capability_copy(&registers.general[target.link], &return_snare);
    struct capability code;
    sentry_open(&code, function);
    target_jump(&code);
}

bool trusted_stack_is_interrupted(enum interruption_kind kind)
{
    return interruptions[kind].frame;
}

enum interruption_kind trusted_stack_returned(void)
{
    const struct interruption *interruption = interruption_at(trusted_stack_top());
    return interruption ? interruption - interruptions : INTERRUPTION_KINDS;
}

void trusted_stack_resume(enum interruption_kind kind)
{
    copy_registers(&registers, &interruptions[kind].registers);
    target_put_floating(&interruptions[kind].floating);
    restore_table(interruptions[kind].tops);
    interruptions[kind].frame = NULL;
}

bool trusted_stack_has(const struct trusted_frame *frame)
{
    /* There is no way back into a program that has called exit. */
    if (frame < interruptions[INTERRUPTION_FINISH].frame)
        return false;
    const struct trusted_frame *open = trusted_stack_top();
    while (open && open > frame)
        open = frame_before(open);
    return open && open == frame && frame_callee(frame) != LOADER_COMPARTMENT;
}

/*
 * The table is made again from the frames that stay. Undoing the dropped ones would trust a frame
 * that a signal found half written.
 */
void trusted_stack_unwind(const struct trusted_frame *frame, const struct capability *sp)
{
    if (interruptions[INTERRUPTION_SIGNAL].frame > frame)
        interruptions[INTERRUPTION_SIGNAL].frame = NULL;
    size_t last = frame - frames, first = last;
    while (frame_callee(&frames[first]) != LOADER_COMPARTMENT)
        first--;
    restore_table(interruption_at(&frames[first])->handler_tops);
    for (size_t i = first + 1; i <= last; i++) {
        capability_copy(compartment_entry(frame_callee(&frames[i - 1])), &frames[i].sp);
        capability_copy(&frames[i].callee_top, compartment_entry(frame_callee(&frames[i])));
    }
    capability_copy(compartment_entry(frame_callee(frame)), sp);
    capability_copy(target.thread_pointer,
                    &stack_lookup_table[compartment_index(frame_callee(frame))].thread_pointer);
    refer(&registers.frame, frame);
}
