/* Reports what the policy forbids, or tells `cloison learn` of it, and lets it pass. */
#include "launch/mailbox.h"
#include "policy/advice.h"
#include "rtld/auditing/auditing.h"
#include "rtld/core/violation.h"

/* More grants in the user's policy cure neither an export list nor an embedded policy. */
static bool can_be_learned(const struct denial *denial)
{
    return denial->kind != DENIED_OUTRIGHT &&
           (!denial->rule ||
            (denial->table == session_policy(session) && denial->rule->kind != POLICY_EXPORT));
}

static bool add_lesson(const struct denial *denial)
{
    bool fits = violation_add_lesson(denial);
    builds_note(denial->symbol);
    builds_note(denial->site ? denial->site : "");
    return fits;
}

static void note_lesson(const struct denial *denial)
{
    mailbox_begin(LETTER_LESSON);
    bool fits = add_lesson(denial);
    if (mailbox_send() < 0 || !fits)
        say("the learned policy will lack %s for %s", denial_name(denial), denial->subject);
}

void lessons_note(const struct denial *note)
{
    if (mailbox && denial_is_new(note))
        note_lesson(note);
}

static __attribute__((noinline)) void say_advice(const struct denial *denial)
{
    char advice[LINE_BYTES];
    policy_advise(denial, advice);
    say("%s", advice);
}

void lessons_let_pass(const struct denial *denial)
{
    if (denial->kind == DENIED_OUTRIGHT && session->learns_confinement && confined_holder())
        violation_note(DENIED_OUTRIGHT, confined_holder()->name, "", denial->symbol, "at run time");
    if (!denial_is_new(denial))
        return;
    if (session->is_learning && can_be_learned(denial)) {
        note_lesson(denial);
        return;
    }
    mailbox_begin(can_be_learned(denial) ? LETTER_PASSED : LETTER_PASSED_UNLEARNABLE);
    add_lesson(denial);
    if (denial_say(denial, session->is_learning
                               ? " (let pass for now, but the learned policy cannot allow it)"
                               : PASSED_BY_AUDIT))
        say_advice(denial);
    violation_say_chain();
    mailbox_send();
}
