#include "rtld/purecap/unwinding.h"

#include "base/numbers.h"
#include "rtld/purecap/report.h"
#include "rtld/purecap/services.h"
#include "rtld/purecap/trampoline.h"
#include "rtld/purecap/trusted_stack.h"

/* struct dl_c18n_compart_state: fp and pc, the other saved registers, then sp and osp. */
#define STATE_ENDS 2

static const char *caller_name(void)
{
    return trusted_stack_principal()->name.full;
}

static void make_handle(struct capability *to, const struct trusted_frame *frame)
{
    capability_set_integer(to, 0);
    if (frame) {
        capability_over(to, frame, 0, 0);
        capability_seal(to, trusted_stack_seal(SEAL_HANDLE));
    }
}

static const struct trusted_frame *frame_of_handle(const struct capability *handle)
{
    struct capability_facts facts = capability_facts(handle);
    const struct trusted_frame *frame = (const void *)facts.address;
    if (!facts.tag || facts.type != trusted_stack_seal(SEAL_HANDLE) || !trusted_stack_has(frame))
        report_violation("%s passed a handle that is not on the Trusted Stack", caller_name());
    return frame;
}

/* On Morello its lowest bit chooses the instruction set. */
static bool is_landing(const struct capability *pc)
{
    return capability_facts(pc).tag && align_down(pc->address, 2) == (uintptr_t)trampolines_landing;
}

void unwinding_get(struct capability *arguments)
{
    const struct trusted_frame *top = trusted_stack_top();
    make_handle(arguments, is_landing(arguments) ? frame_before(top) : top);
}

/* Whoever jumps goes on as the frame's callee, so it must hold that compartment's whole stack. */
void unwinding_unwind(struct capability *arguments)
{
    const struct trusted_frame *frame = frame_of_handle(&arguments[1]);
    if (compartment_of_stack(arguments) != frame_callee(frame))
        report_violation("%s asked to unwind to a stack pointer that is not its frame's",
                         caller_name());
    trusted_stack_unwind(frame, arguments);
}

void unwinding_is_trampoline(struct capability *arguments)
{
    bool has_caller = arguments[1].address && frame_of_handle(&arguments[1]);
    capability_set_integer(arguments, has_caller && is_landing(arguments));
}

void unwinding_pop(struct capability *arguments)
{
    if (!arguments[1].address) {
        capability_set_integer(arguments, 0);
        return;
    }
    const struct trusted_frame *frame = frame_of_handle(&arguments[1]);
    size_t saved = STATE_ENDS + target.other_saved_count;
    struct capability *state = services_reach(arguments, (saved + STATE_ENDS) * sizeof *state,
                                              target.permissions.variable);
    if (!state || (uintptr_t)state % sizeof *state != 0)
        report_violation("%s gave dl_c18n_pop_trusted_stack no room for a frame's state",
                         caller_name());
    capabilities_copy(state, &frame->fp, saved);
    capability_copy(&state[saved], &frame->sp);
    if (frame_callee(frame - 1) == LOADER_COMPARTMENT)
        capability_set_integer(&state[saved + 1], 0);
    else
        capability_copy(&state[saved + 1], &frame[-1].callee_top);
    make_handle(arguments, frame_before(frame));
}

void unwinding_get_target(struct capability *arguments)
{
    bool is_pointer = capability_facts(arguments).tag;
    capability_set_integer(arguments, is_pointer ? trampoline_function(arguments->address) : 0);
}
