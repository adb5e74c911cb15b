/* Makes the runtime an auditing one, and says what it loads. */
#include "policy/notes.h"
#include "rtld/auditing/auditing.h"
#include "rtld/core/violation.h"

#define MOST_WAITS_TO_LEARN 2000

static void take_new_compartment(struct compartment *compartment, const struct object *object)
{
    compartment->is_learned = session->learns_libraries
                                  ? !object->is_program && !compartment->serves
                                  : session->is_learning && compartment->is_confined;
    /* Only some input may start a child, too. Without "unlisted", that would hide a slip. */
    bool is_later =
        objects_have_started() || (session->learns_confinement && sys_pid() != session->first_pid);
    if (compartment->is_learned)
        violation_deny(&(struct denial){.kind = session->learns_confinement ? DENIED_ALL_MEMORY
                                                                            : DENIED_EVERYTHING,
                                        .symbol = "",
                                        .subject = compartment->name,
                                        .owner = "",
                                        .site = is_later ? LOADED_LATER : ""});
}

static void note_object(const struct object *object)
{
    for (uint32_t i = 0; object->facts.real_path && i < object_count(object, PLAN_PARTS); i++) {
        const struct compartment *part = object_compartment(object, i);
        enum loaded_as role =
            part == libc_compartment() || part->is_language_runtime   ? LOADED_RUNTIME
            : part->is_confined || (part->is_learned && !keys_are_on) ? LOADED_LIMITED
            : part->borrows_rights                                    ? LOADED_BORROWING
                                                                      : LOADED_DEPUTY;
        violation_note(NOTED_OBJECT, part->name, object->name, object->facts.real_path,
                       (char[]){(char)role, '\0'});
    }
}

/* `cloison learn` lets it use all parked pages from now on, and will leave it unconfined. */
static void note_wait_for_key(uint32_t role, int waits, int parked)
{
    if (!session->learns_confinement || waits != MOST_WAITS_TO_LEARN)
        return;
    role_holder(role)->is_crowded_out = true;
    for (struct role *each = &roles[role & ~1U]; each <= &roles[role | 1]; each++)
        __atomic_store_n(&each->rights, arch_with_level(each->rights, parked, LEVEL_WRITE),
                         __ATOMIC_RELAXED);
    violation_note(DENIED_OUTRIGHT, role_holder(role)->name, "",
                   "threads in other libraries held all the protection keys", "");
}

/* Before the constructor that starts the runtime. */
__attribute__((constructor(101))) static void install(void)
{
    static const struct auditor table = {
        .let_pass = lessons_let_pass,
        .note = lessons_note,
        .take_build = builds_take,
        .take_new_compartment = take_new_compartment,
        .take_object = note_object,
        .note_wait_for_key = note_wait_for_key,
        .let_access_pass = watching_let_pass,
        .let_call_pass = watching_let_call_pass,
    };
    auditor = &table;
}
