#include "rtld/heap/report.h"

#include "rtld/blocks/backtraces.h"
#include "rtld/blocks/find.h"
#include "rtld/core/process.h"
#include "rtld/core/shortage.h"
#include "rtld/core/stack_report.h"
#include "rtld/core/violation.h"

#define PLACE_BYTES (2 * LABEL_BYTES)

/* The address is the one that addr2line takes. */
static const char *describe(const struct compartment *compartment, uintptr_t pc, char *text)
{
    const struct object *object = object_at(pc), *gated = object_with_stub(pc);
    const char *name = compartment ? compartment->name : "an unrecorded caller";
    if (gated) {
        const struct plan_move *move = object_move_at(gated, pc);
        object = move ? gated : NULL;
        pc = object ? object->base + move->address : pc;
    }
    if (object)
        text_format(text, PLACE_BYTES, "%s at %s+0x%lx", name, object->name,
                    pc - object->base + object->plan.link_base);
    else
        text_format(text, PLACE_BYTES, pc ? "%s at 0x%lx" : "%s", name, pc);
    return text;
}

/* The call, and not what follows it. */
static const char *describe_site(uint32_t number, char *text)
{
    struct site site = site_numbered(number);
    return describe(site.compartment, site.return_address ? site.return_address - 1 : 0, text);
}

/* A block in a slab has only its site: a backtrace would cost more than the allocation does. */
static void say_event(const char *event, uint32_t site)
{
    char text[PLACE_BYTES];
    say("  %s by %s", event, describe_site(site, text));
    uintptr_t return_address = site_numbered(site).return_address;
    const uintptr_t *calls = &return_address;
    size_t count = backtraces_find(site, &calls);
    stack_report_recorded(calls, count ? count : return_address != 0);
}

static void say_history(const struct block *block)
{
    say_event("allocated", block->seen.allocated);
    if (block->seen.state != BLOCK_LIVE)
        say_event("freed", block->seen.freed);
}

static _Noreturn void end_with_caller(const char *function)
{
    char text[PLACE_BYTES];
    violation_stop("  passed to %s by %s", function, describe_site(site_of_caller(), text));
}

void report_use(const struct block *block, uintptr_t address, ucontext_t *interrupted)
{
    char text[PLACE_BYTES], caller[PLACE_BYTES];
    violation_begin_ending();
    say("use after free: %s 0x%lx, in the block of %lu bytes at 0x%lx",
        ucontext_fault_is_write(interrupted) ? "write to" : "read of", address, block->size,
        block->start);
    say_history(block);
    const struct compartment *user = compartment_of(context_current()->current);
    describe(user, *ucontext_pc(interrupted), text);
    if (user == libc_compartment())
        violation_stop("  used by %s, called by %s", text, describe_site(site_of_caller(), caller));
    violation_stop("  used by %s", text);
}

void report_late_write(const struct block *block)
{
    const char *written = (const char *)block->start;
    while (!*written)
        written++;
    violation_begin_ending();
    say("use after free: write to 0x%lx, in the block of %lu bytes at 0x%lx", (uintptr_t)written,
        block->size, block->start);
    say_history(block);
    violation_stop("  found later, by a sweep; --heap colored stops at the write itself");
}

void report_overrun(const struct block *block, const char *function)
{
    violation_begin_ending();
    say("heap overflow: something wrote past the end of the block of %lu bytes at 0x%lx",
        block->size, block->start);
    say_history(block);
    end_with_caller(function);
}

void report_bad_pointer(uintptr_t address, const char *function, bool would_free)
{
    struct block block;
    const char *invalid = would_free ? "invalid free" : "invalid pointer";
    violation_begin_ending();
    if (!block_find(address, &block)) {
        say("%s: 0x%lx is in no block of the heap", invalid, address);
        end_with_caller(function);
    }
    if (address != block.start)
        say("%s: 0x%lx is not the start of the block of %lu bytes at 0x%lx", invalid, address,
            block.size, block.start);
    else if (block.record->all != block.seen.all)
        say("damaged record: something wrote over that of the block at 0x%lx", block.start);
    else
        say("%s: the block of %lu bytes at 0x%lx", would_free ? "double free" : "use after free",
            block.size, block.start);
    say_history(&block);
    end_with_caller(function);
}

void report_shortage(const char *cause)
{
    static bool is_said;
    if (session->heap == HEAP_COLORED && !__atomic_exchange_n(&is_said, true, __ATOMIC_RELAXED))
        say("--heap colored: %s; while that lasts, blocks fall back to quarantine",
            cause ? cause : shortage_cause());
}
