#include "libc-hooks/unmatched.h"

#include <sys/shm.h>

#include "policy/slips.h"
#include "rtld/core/memory.h"
#include "rtld/core/object.h"
#include "rtld/core/process.h"

/* Entry N is for a table's Nth declaration and rule. Shared memory outlasts fork and exec. */
static struct match {
    bool declaration, rule;
} * matches;

_Static_assert(sizeof(struct policy_compartment) >= sizeof(struct policy_rule),
               "a table needs no more entries than it has room for rules");

/* Each table of --policy-dir starts with the declarations and rules of the --policy files. */
static bool *match_of(uint32_t index, bool is_rule)
{
    const struct policy_table *common = (const struct policy_table *)(session + 1);
    if (session->policy_size <= session->folder_size ||
        index >= (is_rule ? common->rules.count : common->compartments.count))
        index += session->start.policy_offset / sizeof(struct policy_rule);
    return is_rule ? &matches[index].rule : &matches[index].declaration;
}

static void attach(void)
{
    size_t size = (session->policy_size / sizeof(struct policy_rule) + 1) * sizeof *matches;
    long address = session->matches_id ? sys(shmat, session->matches_id - 1, NULL, 0) : -1;
    if (address < 0 && sys_pid() == session->first_pid) {
        long id = sys(shmget, IPC_PRIVATE, size, IPC_CREAT | 0600);
        address = sys(shmat, id, NULL, 0);
        sys(shmctl, id, IPC_RMID, NULL);
        session->matches_id = address < 0 ? 0 : (int)id + 1;
    }
    if (address >= 0)
        memory_trust((uintptr_t)address, size);
    matches = address < 0 ? memory_keep(size) : (struct match *)address;
}

/* Returns whether all have matched. */
static bool note_matches(const struct policy_table *table)
{
    bool have_all = true;
    for (uint32_t i = 0; i < table->compartments.count; i++) {
        struct policy_compartment *declared =
            (struct policy_compartment *)policy_compartments(table) + i;
        declared->has_matched = declared->has_matched || !policy_must_match(declared) ||
                                compartment_named(policy_string(table, declared->name));
        if (!declared->has_matched)
            have_all = false;
        else if (matches)
            *match_of(i, false) = true;
    }
    for (uint32_t i = 0; i < table->rules.count; i++)
        if (policy_rules(table)[i].flags & POLICY_MUST_MATCH)
            have_all = false;
        else if (matches)
            *match_of(i, true) = true;
    return have_all;
}

void unmatched_check(void)
{
    static struct policy_candidate candidates[MOST_COMPARTMENTS];
    static char message[POLICY_SLIP_BYTES];
    const struct policy_table *table = session_policy(session);
    if (!table)
        return;
    size_t count = 0;
    for (const struct object *object = objects_first(); object; object = object->next) {
        for (uint32_t i = 0; object->size && !object->imports_are_checked &&
                             i < object_count(object, PLAN_PARTS) && count < COUNT_OF(candidates);
             i++) {
            const struct compartment *compartment = object_compartment(object, i);
            candidates[count++] =
                (struct policy_candidate){&object->facts, compartment_name(compartment),
                                          compartment->is_confined || compartment->is_private};
        }
    }
    if (policy_find_slip((struct policy_table *)table, candidates, count, message))
        refuse("%s", message);
    /* The usual run, in which all have matched at the start, needs no shared memory. */
    if (!matches &&
        (session->matches_id || (!note_matches(table) && sys_pid() == session->first_pid)))
        attach();
    note_matches(table);
}

/* Says nothing if it has matched, or has been reported already. */
static void report(const struct policy_table *table, bool *match, struct policy_place place,
                   policy_text name)
{
    if (__atomic_exchange_n(match, true, __ATOMIC_RELAXED))
        return;
    /* A daemon that this process leaves behind may yet load it. */
    struct shmid_ds segment = {0};
    sys(shmctl, session->matches_id - 1, IPC_STAT, &segment);
    say("%s:%u:%u: \"%s\" matched nothing %s; if that is expected, add \"optional\": true",
        policy_string(table, place.file), place.line, place.column, policy_string(table, name),
        segment.shm_nattch > 1 ? "so far, but the program's children are still running"
                               : "in this run, so it protected nothing");
}

void unmatched_report(void)
{
    const struct policy_table *table = session_policy(session);
    if (!matches || sys_pid() != session->first_pid)
        return;
    const struct policy_compartment *declared = policy_compartments(table);
    for (uint32_t i = 0; i < table->compartments.count; i++)
        report(table, match_of(i, false), declared[i].place, declared[i].name);
    /* A learned policy may serve several programs, each with libraries of its own. */
    const struct policy_rule *rules = policy_rules(table);
    for (uint32_t i = 0; i < table->rules.count; i++)
        if (!(rules[i].flags & POLICY_LEARNED))
            report(table, match_of(i, true), rules[i].place,
                   policy_patterns(table)[rules[i].subject].glob);
}
