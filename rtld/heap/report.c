#include "rtld/heap/report.h"

#include "launch/mailbox.h"
#include "rtld/blocks/find.h"
#include "rtld/core/context.h"
#include "rtld/core/process.h"
#include "rtld/core/shortage.h"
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

/* No handler of the program's may run from here on, and no second report mix with this one. */
static void begin(void)
{
    static int reporter;
    int pid = sys_pid();
    sys_mask_signals(SIG_SETMASK, ~0ULL);
    while (__atomic_exchange_n(&reporter, pid, __ATOMIC_RELAXED) == pid)
        sys(ppoll, NULL, 0, NULL, NULL);
    mailbox_begin(LETTER_STOPPED);
}

static void say_history(const struct block *block)
{
    char text[PLACE_BYTES];
    say("  allocated by %s", describe_site(block->seen.allocated, text));
    if (block->seen.state != BLOCK_LIVE)
        say("  freed by %s", describe_site(block->seen.freed, text));
}

static _Noreturn void end_with_caller(const char *function)
{
    char text[PLACE_BYTES];
    violation_stop("  passed to %s by %s", function, describe_site(site_of_caller(), text));
}

void report_use(const struct block *block, uintptr_t address, ucontext_t *interrupted)
{
    char text[PLACE_BYTES], caller[PLACE_BYTES];
    begin();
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
    begin();
    say("use after free: write to 0x%lx, in the block of %lu bytes at 0x%lx", (uintptr_t)written,
        block->size, block->start);
    say_history(block);
    violation_stop("  found later, by a sweep; --heap colored stops at the write itself");
}

void report_overrun(const struct block *block, const char *function)
{
    begin();
    say("heap overflow: something wrote past the end of the block of %lu bytes at 0x%lx",
        block->size, block->start);
    say_history(block);
    end_with_caller(function);
}

void report_bad_pointer(uintptr_t address, const char *function, bool would_free)
{
    struct block block;
    const char *invalid = would_free ? "invalid free" : "invalid pointer";
    begin();
    if (!block_find(address, &block)) {
        say("%s: 0x%lx is in no block of the heap", invalid, address);
        end_with_caller(function);
    }
    if (address != block.start)
        say("%s: 0x%lx is not the start of the block of %lu bytes at 0x%lx", invalid, address,
            block.size, block.start);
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
