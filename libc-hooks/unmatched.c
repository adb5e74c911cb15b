#include "libc-hooks/unmatched.h"

#include <sys/shm.h>

#include "policy/slips.h"
#include "rtld/core/memory.h"
#include "rtld/core/object.h"
#include "rtld/core/process.h"

/* A table has at least this many bytes for each that it needs below. */
#define ITEM_BYTES (sizeof(struct policy_rule) / 2)

/*
 * A byte for each item: even ones are declarations, and odd ones rules. It is shared memory, so
 * that it outlasts fork and exec.
 */
static char *matched;

static bool has_item(const struct policy_table *table, uint32_t item)
{
    return item / 2 < (item % 2 ? table->rules.count : table->compartments.count);
}

/* Each table of --policy-dir starts with the items of the --policy files. */
static char *match_of(uint32_t item)
{
    bool is_common = session->policy_size > session->folder_size &&
                     has_item((const struct policy_table *)(session + 1), item);
    return &matched[item + (is_common ? 0 : session->start.policy_offset / ITEM_BYTES)];
}

static void attach(void)
{
    size_t size = session->policy_size / ITEM_BYTES + 1;
    long address = session->matches_id ? sys(shmat, session->matches_id - 1, NULL, 0) : -1;
    if (address < 0 && sys_pid() == session->first_pid) {
        long id = sys(shmget, IPC_PRIVATE, size, IPC_CREAT | 0600);
        address = sys(shmat, id, NULL, 0);
        sys(shmctl, id, IPC_RMID, NULL);
        session->matches_id = address < 0 ? 0 : (int)id + 1;
    }
    if (address >= 0)
        memory_trust((uintptr_t)address, size, PROT_READ | PROT_WRITE);
    matched = address < 0 ? memory_keep(size) : (char *)address;
}

/* Returns whether any item has yet to match. */
static bool note_matches(const struct policy_table *table)
{
    bool lacks_any = false;
    for (uint32_t item = 0; has_item(table, item) || has_item(table, item ^ 1); item++) {
        if (!has_item(table, item))
            continue;
        struct policy_compartment *declared =
            (struct policy_compartment *)policy_compartments(table) + item / 2;
        if (item % 2 ? policy_rules(table)[item / 2].flags & POLICY_MUST_MATCH
                     : !(declared->has_matched =
                             declared->has_matched || !policy_must_match(declared) ||
                             compartment_named(policy_string(table, declared->name))))
            lacks_any = true;
        else if (matched)
            *match_of(item) = true;
    }
    return lacks_any;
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
    if (!matched &&
        (session->matches_id || (note_matches(table) && sys_pid() == session->first_pid)))
        attach();
    note_matches(table);
}

void unmatched_report(void)
{
    const struct policy_table *table = session_policy(session);
    if (!matched || sys_pid() != session->first_pid)
        return;
    /* A daemon that this process leaves behind may yet load it. */
    struct shmid_ds segment = {0};
    sys(shmctl, session->matches_id - 1, IPC_STAT, &segment);
    for (uint32_t item = 0; has_item(table, item) || has_item(table, item ^ 1); item++) {
        if (!has_item(table, item) || __atomic_exchange_n(match_of(item), true, __ATOMIC_RELAXED))
            continue;
        const struct policy_compartment *declared = &policy_compartments(table)[item / 2];
        const struct policy_rule *rule = &policy_rules(table)[item / 2];
        /* A learned policy may serve several programs, each with libraries of its own. */
        if (item % 2 && (rule->flags & POLICY_LEARNED))
            continue;
        struct policy_place place = item % 2 ? rule->place : declared->place;
        say("%s:%u:%u: \"%s\" matched nothing %s; if that is expected, add \"optional\": true",
            policy_string(table, place.file), place.line, place.column,
            policy_string(table,
                          item % 2 ? policy_patterns(table)[rule->subject].glob : declared->name),
            segment.shm_nattch > 1 ? "so far, but the program's children are still running"
                                   : "in this run, so it protected nothing");
    }
}
