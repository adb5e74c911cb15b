#include "rtld/violation.h"

#include "rtld/object.h"
#include "rtld/runtime.h"
#include "rtld/stats.h"
#include "trampolines/context.h"

#define SEEN_BITS 16
#define LONGEST_CHAIN 24
#define CHAIN_BYTES 1200

static uint64_t seen[1 << SEEN_BITS];

static const char *shown_name(const struct denial *denial)
{
    return *denial->symbol || !denial->label ? denial->symbol : denial->label;
}

static bool is_new(const struct denial *denial)
{
    const char *parts[] = {shown_name(denial), denial->subject, denial->owner};
    uint64_t hash =
        hash_bytes(HASH_START, &denial->kind, sizeof denial->kind) + (uintptr_t)denial->table;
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

/* More grants in the user's policy cure neither an export list nor an embedded policy. */
static bool can_be_learned(const struct denial *denial)
{
    return *session->lessons.path && (!denial->rule || (denial->table == session_policy(session) &&
                                                        denial->rule->kind != POLICY_EXPORT));
}

static void note_lesson(const struct denial *denial)
{
    const char *fields[] = {denial->subject, denial->owner, denial->symbol};
    size_t size = 1;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        size += strlen(fields[i]) + 1;
    char *record = sys_allocate(size);
    long result = -ENOMEM;
    if (record) {
        record[0] = (char)denial->kind;
        for (size_t i = 0, at = 1; i < COUNT_OF(fields); at += strlen(fields[i++]) + 1)
            memcpy(record + at, fields[i], strlen(fields[i]));
        result = log_file_write(&session->lessons, record, size);
        sys(munmap, record, size);
    }
    if (result < 0)
        say("the learned policy will lack %s for %s: %s", shown_name(denial), denial->subject,
            text_error(result));
}

static void say_denial(const struct denial *denial)
{
    bool is_direct = denial->kind == DENIED_DIRECT_SYSCALL;
    const char *action = denial->kind == DENIED_FUNCTION   ? "executing"
                         : denial->kind == DENIED_VARIABLE ? "accessing"
                         : is_direct                       ? "the direct system call"
                                                           : "the system call";
    say("policy forbids %s %s from %s%s", action, shown_name(denial), denial->subject,
        session->audit ? " (let pass by --audit)" : "");
    if (!denial->rule) {
        say("  it belongs to %s, and needs an explicit grant", denial->owner);
        return;
    }
    struct policy_place place = denial->rule->place;
    const char *file = policy_string(denial->table, place.file);
    if (denial->rule->kind == POLICY_SYSCALL)
        say("  the rule in force is at %s:%u:%u; one with \"allow\": [\"%s\"]%s would let it pass",
            file, place.line, place.column, denial->symbol,
            is_direct ? " and \"direct\": true" : "");
    else
        say("  it belongs to %s; the rule in force is at %s:%u:%u", denial->owner, file, place.line,
            place.column);
}

void violation_deny(const struct denial *denial)
{
    if (session->audit && !is_new(denial))
        return;
    if (can_be_learned(denial)) {
        note_lesson(denial);
        return;
    }
    say_denial(denial);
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
