#include "rtld/purecap/report.h"

#include "formats/purecap/bundle.h"
#include "rtld/purecap/blocks.h"
#include "rtld/purecap/console.h"
#include "rtld/purecap/heap.h"
#include "rtld/purecap/options.h"
#include "rtld/purecap/symbols.h"
#include "rtld/purecap/trusted_stack.h"
#include "rtld/purecap/undefined.h"

static void say_chain(void)
{
    const char *names[LONGEST_CHAIN];
    size_t count = 0;
    const struct trusted_frame *frame = trusted_stack_top();
    if (running_compartment() == LOADER_COMPARTMENT)
        frame = frame_before(frame - 1);
    for (; frame && count < LONGEST_CHAIN; frame = frame_before(frame))
        names[count++] = frame_callee(frame)->name.full;
    if (count > 0)
        denial_say_chain(names, count, frame);
}

static _Noreturn void die(enum signal_number signal)
{
    say_chain();
    console_kill(signal);
}

void report_denial(const struct denial *denial)
{
    if (options.audits && !denial_is_new(denial))
        return;
    denial_say(denial, options.audits ? PASSED_BY_AUDIT : "");
    if (!options.audits)
        die(SIGNAL_ABORT);
    say_chain();
}

void report_violation(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_write_line(CONSOLE_TO_ERRORS, "cloison: ", format, arguments);
    va_end(arguments);
    die(SIGNAL_ABORT);
}

void report_full_stack(void)
{
    say("the Trusted Stack is full: at most %d crossings can be open", MOST_FRAMES);
    die(SIGNAL_SEGMENT);
}

static _Noreturn void report_undefined(const struct undefined *import)
{
    say("%s: undefined symbol: %s", import->path, import->symbol);
    say_chain();
    target_exit(EXIT_NOT_FOUND);
}

void report_fault(struct trap trap)
{
    static const struct {
        const char *what;
        enum signal_number signal;
    } faults[] = {
        [TRAP_INSTRUCTION] = {"illegal instruction", SIGNAL_ILLEGAL},
        [TRAP_TAG] = {"capability fault: tag violation", SIGNAL_SEGMENT},
        [TRAP_SEAL] = {"capability fault: seal violation", SIGNAL_SEGMENT},
        [TRAP_BOUNDS] = {"capability fault: bounds violation", SIGNAL_SEGMENT},
        [TRAP_PERMISSION] = {"capability fault: permission violation", SIGNAL_SEGMENT},
        [TRAP_COLOR] = {"capability fault: color violation", SIGNAL_SEGMENT},
        [TRAP_ALIGNMENT] = {"misaligned access", SIGNAL_BUS},
        [TRAP_OTHER] = {"processor exception", SIGNAL_SEGMENT},
    };
    struct range shared_code = {(uintptr_t)trampolines_start, (uintptr_t)trampolines_landing};
    if (trap.kind == TRAP_BOUNDS && trusted_stack_is_full() &&
        range_holds(shared_code, range_at(registers.pc.address, 1)))
        report_full_stack();
    uint64_t address = trap.culprit ? trap.culprit->address : trap.address;
    if (trap.kind == TRAP_TAG && undefined_at(address))
        report_undefined(undefined_at(address));

    char place[LABEL_BYTES];
    const char *name = running_compartment()->name.full;
    symbols_describe(registers.pc.address, place);
    if ((trap.kind == TRAP_COLOR || trap.kind == TRAP_TAG) && trap.culprit &&
        heap_say_stale(trap.culprit, "use after free"))
        report_violation("  used by %s at %s", name, place);
    say("%s in %s at %s", faults[trap.kind].what, name, place);
    if (trap.kind == TRAP_TAG && block_at(address))
        say("  0x%lx is in the heap, where a sweep untags each pointer to a freed block", address);
    const struct capability *sp = &registers.general[target.stack];
    const struct compartment *owner = compartment_of_stack(sp) ?: running_compartment();
    if (sp->address < owner->stack)
        say("  %s has overflowed its stack of %lu KiB", owner->name.full, owner->stack_bytes >> 10);
    die(faults[trap.kind].signal);
}

void loader_crashed(uint64_t pc, uint64_t cause)
{
    refuse("internal error: the loader faulted at 0x%lx, with cause 0x%lx", pc, cause);
}
