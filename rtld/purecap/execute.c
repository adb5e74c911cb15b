#include "rtld/purecap/execute.h"

#include "rtld/purecap/alarm.h"
#include "rtld/purecap/report.h"
#include "rtld/purecap/services.h"
#include "rtld/purecap/trampoline.h"
#include "rtld/purecap/trusted_stack.h"

uint64_t execute_function_of(const struct capability *pointer, const struct compartment *holder)
{
    struct capability_facts facts = capability_facts(pointer);
    if (!facts.tag || facts.type != target.sentry)
        return 0;
    const struct snare *snare = snare_at(facts.address);
    if (snare && snare->kind == SNARE_DENIED) {
        report_denial(&snare->denial);
        return trampoline_function(snare->code.address);
    }
    /* A sentry's address can be outside its bounds. */
    if (!range_holds(capability_bounds(pointer), range_at(facts.address, 1)))
        return 0;
    const struct part *part = part_at(facts.address);
    if (part)
        return part->compartment == holder ? facts.address : 0;
    return trampoline_function(facts.address);
}

/* True if the call that the loader made for `awaited` has returned. */
static bool answer_snare(const struct snare *snare, enum interruption_kind awaited)
{
    if (snare->kind == SNARE_DENIED) {
        report_denial(&snare->denial);
        target_jump(&snare->code);
        return false;
    }
    enum interruption_kind returned = trusted_stack_returned();
    if (returned == INTERRUPTION_SIGNAL)
        trusted_stack_resume(INTERRUPTION_SIGNAL);
    else if (returned != awaited)
        report_violation("%s tried to return past its caller", running_compartment()->name.full);
    return returned == awaited;
}

/* A compartment can jump to that address too, but not with a capability that may run there. */
static bool is_waiting_trampoline(struct trap trap)
{
    struct capability_facts pc = capability_facts(&registers.pc);
    return trap.kind == TRAP_TAG && pc.address == (uintptr_t)trampolines_load_stack && pc.tag &&
           pc.base == (uintptr_t)trampolines_start && pc.type == target.unsealed;
}

static void run_until_return(enum interruption_kind awaited)
{
    for (;;) {
        struct trap trap = target_run(trusted_stack_is_interrupted(INTERRUPTION_SIGNAL));
        uint64_t pc = registers.pc.address;
        const struct snare *snare = trap.kind == TRAP_INSTRUCTION ? snare_at(pc) : NULL;
        if (trap.kind == TRAP_CALL)
            services_answer();
        else if (trap.kind == TRAP_TIMER)
            alarm_deliver();
        else if (is_waiting_trampoline(trap))
            trampoline_resume();
        else if (!snare)
            report_fault(trap);
        else if (answer_snare(snare, awaited))
            return;
    }
}

void execute_call(const struct capability *function, const struct compartment *principal,
                  struct capability *values, size_t count)
{
    struct capability *first = &registers.general[target.first_argument];
    target_publish_code();
    trusted_stack_interrupt(INTERRUPTION_START, function, principal);
    capabilities_copy(first, values, count);
    run_until_return(INTERRUPTION_START);
    capability_copy(values, first);
    trusted_stack_resume(INTERRUPTION_START);
}

void execute_last_call(const struct capability *function, const struct compartment *principal)
{
    target_publish_code();
    trusted_stack_interrupt(INTERRUPTION_FINISH, function, principal);
    run_until_return(INTERRUPTION_FINISH);
    trusted_stack_resume(INTERRUPTION_FINISH);
}
