#include "rtld/purecap/compartment.h"

#include <string.h>

#include "base/text.h"
#include "policy/denial.h"
#include "rtld/purecap/memory.h"
#include "rtld/purecap/options.h"
#include "rtld/purecap/target.h"

struct compartment compartments[MOST_COMPARTMENTS];
struct lookup_entry stack_lookup_table[MOST_COMPARTMENTS];
static const char *names[MOST_COMPARTMENTS];

size_t compartment_count(void)
{
    return purecap_debug.compartment_count;
}

static struct compartment *create(struct policy_name name, bool is_group)
{
    if (compartment_count() == MOST_COMPARTMENTS)
        refuse("%s: a program can have at most %d compartments", name.full, MOST_COMPARTMENTS);
    size_t index = purecap_debug.compartment_count++;
    names[index] = name.full;
    compartments[index] = (struct compartment){
        .name = name,
        .is_group = is_group,
        .stack_bytes = STACK_BYTES,
        .is_filtered = policy_limit(options.policies.user, POLICY_SYSCALL, name),
    };
    return &compartments[index];
}

void compartments_start(void)
{
    purecap_debug.names = (uintptr_t)names;
    purecap_debug.stack_lookup_table = (uintptr_t)stack_lookup_table;
    memory_describe(stack_lookup_table, sizeof stack_lookup_table, REGION_LOADER, PURECAP_NOBODY);
    create((struct policy_name){"[loader]", NULL}, false)->is_filtered = false;
    create((struct policy_name){POLICY_LIBC, NULL}, true);
}

struct compartment *compartment_for(const struct policy_object *object, struct policy_name part,
                                    const char *what)
{
    struct policy_membership member = policy_membership(&options.policies, object, part);
    struct policy_assignment assigned = member.assigned;
    denial_refuse_rivals(assigned.table, assigned.claim, what);
    if (assigned.native_stack_reason)
        refuse("%s needs the thread's native stack, which the CHERI targets lack: %s", what,
               assigned.native_stack_reason);
    if (!assigned.table)
        return create(member.name, false);
    for (size_t i = 0; i < compartment_count(); i++)
        if (compartments[i].is_group && strcmp(names[i], assigned.name) == 0)
            return &compartments[i];
    return create((struct policy_name){assigned.name, NULL}, true);
}

void compartment_refer(struct capability *to, const struct compartment *compartment)
{
    capability_over(to, compartment_entry(compartment), ENTRY_BYTES, target.permissions.variable);
}

void compartment_reset_stack(struct compartment *compartment)
{
    if (!compartment->stack) {
        void *stack = memory_take(compartment->stack_bytes, CAPABILITY_BYTES, "another stack");
        memory_describe(stack, compartment->stack_bytes, REGION_STACK,
                        compartment_index(compartment));
        compartment->stack = (uintptr_t)stack;
    }
    capability_derive(compartment_entry(compartment), compartment->stack, compartment->stack_bytes,
                      compartment->stack + compartment->stack_bytes, target.permissions.variable);
}

struct compartment *compartment_of_stack(const struct capability *sp)
{
    struct capability_facts facts = capability_facts(sp);
    if (!facts.tag || facts.type != target.unsealed)
        return NULL;
    for (size_t i = 0; i < compartment_count(); i++)
        if (compartments[i].stack == facts.base && compartments[i].stack_bytes == facts.length)
            return &compartments[i];
    return NULL;
}
