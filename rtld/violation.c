#include "rtld/violation.h"

#include "rtld/object.h"
#include "rtld/runtime.h"
#include "rtld/stats.h"
#include "trampolines/context.h"

#define SEEN_BITS 16
#define LONGEST_CHAIN 24
#define CHAIN_BYTES 1200

static uint64_t seen[1 << SEEN_BITS];

static bool is_new(const struct denial *denial)
{
    const char *parts[] = {denial->action, denial->symbol, denial->subject, denial->owner};
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_bytes(hash, parts[i], strlen(parts[i]) + 1);
    hash |= 1;
    for (size_t probe = 0; probe < COUNT_OF(seen); probe++) {
        uint64_t *slot = &seen[(hash_slot(hash, SEEN_BITS) + probe) % COUNT_OF(seen)];
        uint64_t found = __sync_val_compare_and_swap(slot, 0, hash);
        if (found == 0 || found == hash)
            return found == 0;
    }
    return true;
}

/* Oldest first, and only the newest of a long one. */
static void say_chain(void)
{
    struct context *context = context_current();
    uint16_t ids[LONGEST_CHAIN] = {context->current.id};
    size_t count = 1;
    struct trusted_frame *frame = context->top;
    for (; frame > context->bottom && count < LONGEST_CHAIN; frame = frame_before(frame))
        ids[count++] = frame->caller.id;
    char chain[CHAIN_BYTES];
    text_format(chain, sizeof chain, "%s", frame > context->bottom ? "... -> " : "");
    while (count--) {
        size_t used = strlen(chain);
        text_format(chain + used, sizeof chain - used, "%s%s", compartments[ids[count]].name,
                    count ? " -> " : "");
    }
    say("  chain of calls: %s", chain);
}

static _Noreturn void die(void)
{
    sys_mask_signals(SIG_SETMASK, ~0ULL);
    stats_flush(true);
    /* Again, should another thread set a handler in between. */
    for (int attempt = 0; attempt < 3; attempt++) {
        sys_set_disposition(SIGABRT, SIG_DFL);
        sys(tgkill, sys_pid(), sys_tid(), SIGABRT);
        sys_mask_signals(SIG_UNBLOCK, signal_bit(SIGABRT));
    }
    /* The first process of a PID namespace is immune. */
    sys_exit(128 + SIGABRT);
}

void violation_deny(const struct denial *denial)
{
    if (session->audit && !is_new(denial))
        return;
    say("policy forbids %s %s from %s%s", denial->action, denial->symbol, denial->subject,
        session->audit ? " (let pass by --audit)" : "");
    if (denial->rule) {
        struct policy_place place = denial->rule->place;
        say("  it belongs to %s; the rule in force is at %s:%u:%u", denial->owner,
            policy_string(denial->table, place.file), place.line, place.column);
    } else {
        say("  it belongs to %s, and needs an explicit grant", denial->owner);
    }
    say_chain();
    if (!session->audit)
        die();
}

void violation_stop(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_write_line(2, "cloison: ", format, arguments);
    va_end(arguments);
    say_chain();
    die();
}
