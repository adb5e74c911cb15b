#include "rtld/core/violation.h"

#include "launch/mailbox.h"
#include "rtld/core/auditor.h"
#include "rtld/core/context.h"
#include "rtld/core/process.h"
#include "rtld/core/rights.h"
#include "rtld/core/stack_report.h"
#include "rtld/core/stats.h"

const struct auditor *auditor;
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

bool violation_add_lesson(const struct denial *denial)
{
    const char *fields[] = {denial->subject, denial->owner, denial->symbol,
                            denial->site ? denial->site : ""};
    return mailbox_add_lesson((char)denial->kind, fields, COUNT_OF(fields));
}

void violation_note(enum denial_kind kind, const char *subject, const char *owner, const char *name,
                    const char *site)
{
    if (auditor)
        auditor->note(&(struct denial){kind, name, subject, owner, .site = site});
}

bool violation_deny(const struct denial *denial)
{
    if (auditor) {
        auditor->let_pass(denial);
        return false;
    }
    if (!denial->may_fail)
        violation_begin_ending();
    else if (denial_is_new(denial))
        mailbox_begin(LETTER_FAILED);
    else
        return true;
    violation_add_lesson(denial);
    if (denial_say(denial, denial->may_fail ? " (it fails with EPERM)" : ""))
        stack_report_advice(denial);
    violation_say_chain();
    if (!denial->may_fail)
        die();
    mailbox_send();
    return true;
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
