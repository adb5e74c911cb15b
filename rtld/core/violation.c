#include "rtld/core/violation.h"

#include <string.h>

#include "launch/log_file.h"
#include "rtld/core/context.h"
#include "rtld/core/process.h"
#include "rtld/core/stats.h"

void violation_say_chain(void)
{
    struct context *context = context_current();
    const char *names[LONGEST_CHAIN] = {compartment_of(context->current)->name};
    size_t count = 1;
    struct trusted_frame *frame = context->top;
    for (; frame > context->bottom && count < LONGEST_CHAIN; frame = frame_before(frame))
        names[count++] = compartment_of(frame->caller)->name;
    denial_say_chain(names, count, frame > context->bottom);
}

static _Noreturn void die(void)
{
    sys_mask_signals(SIG_SETMASK, ~0ULL);
    stats_flush(true);
    /* Tries again, in case another thread sets a handler in between. */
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
    return *session->lessons.path && denial->kind != DENIED_OUTRIGHT &&
           (!denial->rule ||
            (denial->table == session_policy(session) && denial->rule->kind != POLICY_EXPORT));
}

static void note_lesson(const struct denial *denial)
{
    const char *fields[] = {denial->subject, denial->owner, denial->symbol,
                            denial->site ? denial->site : ""};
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
        say("the learned policy will lack %s for %s: %s", denial_name(denial), denial->subject,
            text_error(result));
}

void violation_deny(const struct denial *denial)
{
    if (session->audit && !denial_is_new(denial))
        return;
    if (can_be_learned(denial)) {
        note_lesson(denial);
        return;
    }
    denial_say(denial, *session->lessons.path
                           ? " (let pass for now, but the learned policy cannot allow it)"
                       : session->audit ? PASSED_BY_AUDIT
                                        : "");
    violation_say_chain();
    if (!session->audit)
        die();
}

void violation_forbid(const char *format, ...)
{
    char what[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(what, sizeof what, format, arguments);
    va_end(arguments);
    violation_deny(
        &(struct denial){.kind = DENIED_OUTRIGHT, .symbol = what, .subject = "", .owner = ""});
}

void violation_stop(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_write_line(2, "cloison: ", format, arguments);
    va_end(arguments);
    violation_say_chain();
    die();
}
