#include "rtld/core/compartment.h"

#include <string.h>

#include "base/text.h"
#include "policy/builtin.h"
#include "rtld/core/memory.h"
#include "rtld/core/object.h"
#include "rtld/core/stats.h"
#include "rtld/core/syscall_gate.h"
#include "rtld/core/trace.h"
#include "rtld/core/violation.h"
#include "rtld/keys/objects.h"
#include "rtld/keys/regions.h"
#include "rtld/runtime.h"
#include "trampolines/thread.h"

#define NAME_BYTES 2048

struct compartment compartments[MOST_COMPARTMENTS];
static size_t count;
static bool allows_quick_path = true, have_rules;

struct request {
    const char *name, *local_name;
    uint32_t tag;
    bool is_group, needs_native_stack;
};

size_t compartment_count(void)
{
    return count;
}

bool compartments_have_rules(void)
{
    return have_rules;
}

bool compartments_allow_quick_path(void)
{
    return allows_quick_path && !stats_are_on && !trace_is_on;
}

static bool is_tag_taken(uint32_t tag)
{
    for (size_t i = 0; i < count; i++)
        if (compartments[i].word.tag == tag)
            return true;
    return tag == TAG_OF_NOBODY;
}

static struct compartment *create(const struct request *request)
{
    if (count == MOST_COMPARTMENTS)
        refuse("%s: a process can have at most %d compartments", request->name, MOST_COMPARTMENTS);
    union compartment_word word = {.id = (uint16_t)count, .tag = request->tag};
    while (is_tag_taken(word.tag))
        word.tag++;
    struct compartment *compartment = &compartments[count];
    *compartment = (struct compartment){
        .word = word_on_stack(word, STACK_NATIVE + (request->needs_native_stack ? 0 : count)),
        .name = memory_keep_text(request->name),
        .local_name = request->local_name ? memory_keep_text(request->local_name) : NULL,
        .is_group = request->is_group,
    };
    stats_add_compartment(compartment);
    __atomic_store_n(&count, count + 1, __ATOMIC_RELEASE);
    return compartment;
}

static bool is_same_text(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) == 0 : left == right;
}

/* Two libraries of one name stay apart, but one that is loaded again takes its old place. */
static struct compartment *find(const struct request *request)
{
    for (size_t i = 0; i < count; i++) {
        struct compartment *known = &compartments[i];
        bool is_native = word_stack_index(known->word) == STACK_NATIVE;
        bool is_vacant = !known->object && is_native == request->needs_native_stack &&
                         is_same_text(known->local_name, request->local_name);
        if (known->is_group == request->is_group && (known->is_group || is_vacant) &&
            strcmp(known->name, request->name) == 0)
            return known;
    }
    return NULL;
}

static bool trusts_functions(const struct policy_table *table)
{
    for (uint32_t i = 0; table && i < table->rules.count; i++)
        if (policy_rules(table)[i].kind == POLICY_TRUSTED)
            return true;
    return false;
}

/* The quick path heeds a restriction only on stacks that are made after it, for one compartment. */
static void apply_policy(struct compartment *compartment, const struct policy_table *table,
                         struct policy_name name, bool has_stacks)
{
    bool restricts = policy_restriction(table, name), trusts = trusts_functions(table);
    bool has_exports = policy_has_exports(table, name);
    bool filters = policy_syscall_filter(table, name) || compartment->is_learned;
    restricts |= compartment->is_learned;
    if (filters)
        syscall_gate_turn_on();
    if (filters && has_stacks && !compartment->is_filtered)
        allows_quick_path = false;
    compartment->is_filtered |= filters;
    if (trusts || has_exports || (restricts && has_stacks && !compartment->is_restricted))
        allows_quick_path = false;
    have_rules |= restricts || has_exports;
    compartment->is_restricted |= restricts;
    compartment->is_judged |= restricts || trusts || keys_are_on;
    compartment->has_exports |= has_exports;
}

void compartments_start(void)
{
    struct request request = {POLICY_LIBC, NULL, plan_tag(POLICY_LIBC, ""), true, true};
    struct compartment *libc = create(&request);
    libc->serves = libc->is_judged = keys_are_on;
    if (keys_are_on)
        regions_add_compartment(libc);
}

static struct request request_for(const struct object *object, uint32_t part, char *buffer)
{
    struct policy_set set = {.builtin = policy_builtin(), .user = session_policy(session)};
    const struct plan_part *planned = object_table(object, PLAN_PARTS, struct plan_part) + part;
    bool is_split = object_count(object, PLAN_PARTS) > 1 || object_policy(object);
    struct request request = {.local_name = is_split ? object_string(object, planned->name) : NULL,
                              .tag = planned->tag};
    if (part == 0) {
        struct policy_assignment assigned = policy_assign(&set, &object->facts);
        denial_refuse_rivals(assigned.table, assigned.claim, object->name);
        request.name = assigned.name;
        request.is_group = assigned.table;
        if (!is_split && !request.is_group)
            request.local_name = policy_resolved_name(&object->facts);
        request.needs_native_stack = assigned.native_stack_reason;
        return request;
    }
    if (!text_format(buffer, NAME_BYTES, "%s:%s", object->name, request.local_name))
        refuse("%s: the name of a compartment is too long", object->facts.path);
    struct policy_assignment assigned = policy_assign_part(&set, buffer);
    denial_refuse_rivals(assigned.table, assigned.claim, buffer);
    request.name = assigned.name;
    request.is_group = assigned.table;
    request.needs_native_stack = assigned.native_stack_reason;
    return request;
}

struct compartment *compartment_for(struct object *object, uint32_t part)
{
    static char buffer[NAME_BYTES];
    struct request request = request_for(object, part, buffer);
    struct compartment *compartment = find(&request);
    bool is_new = !compartment;
    if (is_new)
        compartment = create(&request);
    if (!request.is_group)
        compartment->object = object;

    struct policy_name name = {compartment->name, request.local_name};
    keys_take_compartment(compartment, object, name, is_new);
    bool is_to_learn = session->learns_libraries
                           ? !object->is_program && !compartment->serves
                           : *session->lessons.path && compartment->is_confined;
    if (is_new && is_to_learn) {
        compartment->is_learned = true;
        violation_deny(&(struct denial){.kind = session->learns_confinement ? DENIED_ALL_MEMORY
                                                                            : DENIED_EVERYTHING,
                                        .symbol = "",
                                        .subject = compartment->name,
                                        .owner = ""});
    }

    apply_policy(compartment, session_policy(session), name, !is_new);
    apply_policy(compartment, object_policy(object), name, !is_new);
    compartment->has_embedded_policy |= object_policy(object) != NULL;
    /* Only the general path leaves a caller's registers where its collector looks. */
    if (request.needs_native_stack && compartment != libc_compartment())
        allows_quick_path = false;

    struct compartment *stack_owner = compartment_of_stack(word_stack_index(compartment->word));
    if ((object->plan.flags & PLAN_EXECUTABLE_STACK) && !stack_owner->executable_stack) {
        stack_owner->executable_stack = true;
        threads_refresh_stacks();
    }
    return compartment;
}
