#include "rtld/core/violation.h"

#include "launch/mailbox.h"
#include "rtld/core/builds.h"
#include "rtld/core/context.h"
#include "rtld/core/process.h"
#include "rtld/core/rights.h"
#include "rtld/core/stack_report.h"
#include "rtld/core/stats.h"

/* A child of fork or vfork may find its parent's id here. */
int violation_ending_pid;
static int ending_tid;

void violation_wait_if_ending(void)
{
    while (__atomic_load_n(&violation_ending_pid, __ATOMIC_ACQUIRE) == sys_pid() &&
           ending_tid != sys_tid())
        sys(futex, &violation_ending_pid, FUTEX_WAIT_PRIVATE, sys_pid(), NULL);
}

void violation_begin_ending(void)
{
    sys_mask_signals(SIG_SETMASK, ~0ULL);
    if (__atomic_exchange_n(&violation_ending_pid, sys_pid(), __ATOMIC_ACQ_REL) != sys_pid())
        ending_tid = sys_tid();
    violation_wait_if_ending();
    stack_report_lift_limit();
    mailbox_begin(LETTER_STOPPED);
}

void violation_say_chain(void)
{
    stack_report_current();
    struct context *context = context_current();
    const char *names[LONGEST_CHAIN] = {compartment_of(context->current)->name};
    size_t count = 1;
    struct trusted_frame *frame = context->top;
    for (; frame > context->bottom && count < LONGEST_CHAIN; frame = frame_before(frame))
        /* A function whose frame is lent is entered by a crossing from its own compartment. */
        if (!keys_are_on || compartment_of(frame->caller)->name != names[count - 1])
            names[count++] = compartment_of(frame->caller)->name;
    denial_say_chain(names, count, frame > context->bottom);
}

static _Noreturn void die(void)
{
    mailbox_send();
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
    return denial->kind != DENIED_OUTRIGHT &&
           (!denial->rule ||
            (denial->table == session_policy(session) && denial->rule->kind != POLICY_EXPORT));
}

static bool add_lesson(const struct denial *denial)
{
    const char *fields[] = {denial->subject, denial->owner, denial->symbol,
                            denial->site ? denial->site : ""};
    bool fits = mailbox_add_lesson((char)denial->kind, fields, COUNT_OF(fields));
    if (session->audit) {
        builds_note(denial->symbol);
        builds_note(fields[3]);
    }
    return fits;
}

static void note_lesson(const struct denial *denial)
{
    mailbox_begin(LETTER_LESSON);
    bool fits = add_lesson(denial);
    if (mailbox_send() < 0 || !fits)
        say("the learned policy will lack %s for %s", denial_name(denial), denial->subject);
}

void violation_note(enum denial_kind kind, const char *subject, const char *owner, const char *name,
                    const char *site)
{
    struct denial note = {kind, name, subject, owner, .site = site};
    if (session->audit && mailbox && denial_is_new(&note))
        note_lesson(&note);
}

bool violation_deny(const struct denial *denial)
{
    if (denial->kind == DENIED_OUTRIGHT && session->learns_confinement && confined_holder())
        violation_note(DENIED_OUTRIGHT, confined_holder()->name, "", denial->symbol, "at run time");
    bool fails = denial->may_fail && !session->audit;
    if ((session->audit || fails) && !denial_is_new(denial))
        return fails;
    if (session->is_learning && can_be_learned(denial)) {
        note_lesson(denial);
        return false;
    }
    if (session->audit)
        mailbox_begin(can_be_learned(denial) ? LETTER_PASSED : LETTER_PASSED_UNLEARNABLE);
    else if (fails)
        mailbox_begin(LETTER_FAILED);
    else
        violation_begin_ending();
    add_lesson(denial);
    denial_say(denial, session->is_learning
                           ? " (let pass for now, but the learned policy cannot allow it)"
                       : session->audit ? PASSED_BY_AUDIT
                       : fails          ? " (it fails with EPERM)"
                                        : "");
    violation_say_chain();
    if (!session->audit && !fails)
        die();
    mailbox_send();
    return fails;
}

bool violation_forbid_call(bool may_fail, const char *format, ...)
{
    char what[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(what, sizeof what, format, arguments);
    va_end(arguments);
    return violation_deny(&(struct denial){
        .kind = DENIED_OUTRIGHT, .symbol = what, .subject = "", .owner = "", .may_fail = may_fail});
}

void violation_stop(const char *format, ...)
{
    va_list arguments;
    violation_begin_ending();
    va_start(arguments, format);
    text_write_line(2, "cloison: ", format, arguments);
    va_end(arguments);
    violation_say_chain();
    die();
}
