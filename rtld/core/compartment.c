#include "rtld/core/compartment.h"

#include <string.h>

#include "policy/builtin.h"
#include "rtld/core/lock.h"
#include "rtld/core/memory.h"
#include "rtld/core/object.h"
#include "rtld/core/rights.h"
#include "rtld/core/stats.h"
#include "rtld/core/syscall_filter.h"
#include "rtld/core/trace.h"

struct compartment compartments[MOST_COMPARTMENTS];
static size_t count;
static bool allows_quick_path = true, have_rules;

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

/* Two tags differ above these bits, which not every gate compares. */
static uint32_t low_tag_bits(void)
{
    return keys_are_on ? TAG_LOW_HALF : TAG_BITS;
}

static bool is_tag_taken(uint32_t tag)
{
    uint32_t low = low_tag_bits();
    for (size_t i = 0; i < count; i++)
        if ((compartments[i].word.tag ^ tag) <= low)
            return true;
    return (TAG_OF_NOBODY ^ tag) <= low;
}

static void require_room(const char *name)
{
    if (count == MOST_COMPARTMENTS)
        refuse("%s: a process can have at most %d compartments", name, MOST_COMPARTMENTS);
}

static struct compartment *create(const struct policy_membership *member, uint32_t tag)
{
    const char *name = memory_keep_text(member->name.full);
    const char *local_name = member->name.local ? memory_keep_text(member->name.local) : NULL;
    uint64_t mask = keys_lock();
    require_room(name);
    union compartment_word word = {.id = (uint16_t)count, .tag = tag};
    while (is_tag_taken(word.tag))
        word.tag += low_tag_bits() + 1;
    struct compartment *compartment = &compartments[count];
    *compartment = (struct compartment){
        .word =
            word_on_stack(word, STACK_NATIVE + (member->assigned.native_stack_reason ? 0 : count)),
        .name = name,
        .local_name = local_name,
        .is_group = member->assigned.table,
    };
    stats_add_compartment(compartment);
    __atomic_store_n(&count, count + 1, __ATOMIC_RELEASE);
    keys_unlock(mask);
    return compartment;
}

const size_t *compartment_counter(void)
{
    return &count;
}

void compartment_add_lent_stack(const struct compartment *owner, uint32_t region)
{
    require_room(owner->name);
    compartments[count] =
        (struct compartment){.word = word_on_stack((union compartment_word){.id = (uint16_t)count},
                                                   STACK_NATIVE + count),
                             .name = owner->name,
                             .is_restricted = owner->is_restricted,
                             .is_never_quick = owner->is_never_quick,
                             .executable_stack = owner->executable_stack,
                             .stack_region = region,
                             .lender = owner};
    roles[2 * count].flags = ROLE_HAS_SHARED_STACK;
    __atomic_store_n(&count, count + 1, __ATOMIC_RELEASE);
}

static bool is_same_text(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) == 0 : left == right;
}

/* Two libraries of one name stay apart, but one that is loaded again takes its old place. */
static struct compartment *find(const struct policy_membership *member)
{
    for (size_t i = 0; i < count; i++) {
        struct compartment *known = &compartments[i];
        bool is_native = word_stack_index(known->word) == STACK_NATIVE;
        bool is_vacant = !known->object && !known->lender &&
                         is_native == !!member->assigned.native_stack_reason &&
                         is_same_text(known->local_name, member->name.local);
        if (known->is_group == !!member->assigned.table && (known->is_group || is_vacant) &&
            strcmp(known->name, member->name.full) == 0)
            return known;
    }
    return NULL;
}

const struct compartment *compartment_named(const char *name)
{
    for (const struct compartment *each = compartments; each < compartments + count; each++)
        if (is_same_text(each->name, name) || is_same_text(each->local_name, name))
            return each;
    return NULL;
}

static bool trusts_functions(const struct policy_table *table)
{
    for (uint32_t i = 0; table && i < table->rules.count; i++)
        if (policy_rules(table)[i].kind == POLICY_TRUSTED)
            return true;
    return false;
}

/* Only the general path leaves a caller's registers where a garbage collector looks. */
static void leave_registers_on_native_stacks(void)
{
    uint64_t mask = runtime_lock();
    libc_compartment()->is_never_quick = true;
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        thread->home->stacks[STACK_NATIVE].quick_limit = NEVER_QUICK;
    runtime_unlock(mask);
}

void compartment_apply(struct compartment *compartment, const struct object *object,
                       const struct policy_membership *member, bool is_new)
{
    bool restricts = member->is_restricted || compartment->is_learned;
    bool filters = member->is_filtered || member->has_paths || compartment->is_learned;
    bool trusts =
        trusts_functions(session_policy(session)) || trusts_functions(object_policy(object));
    if (filters)
        syscall_filter_turn_on();

    /* The quick path heeds a rule only on stacks that are made after it. */
    bool is_late =
        !is_new && (filters > compartment->is_filtered || restricts > compartment->is_restricted);
    bool may_collect = member->assigned.native_stack_reason && compartment != libc_compartment();
    allows_quick_path &=
        !(is_late || (may_collect && keys_are_on) || trusts || member->has_exports);
    if (may_collect)
        leave_registers_on_native_stacks();
    have_rules |= restricts || member->has_exports;

    if (is_new && (restricts || filters))
        compartment->word.tag &= ~TAG_BITS;
    else if (is_new && keys_are_on && !keys_guard_everyone && member->is_deputy &&
             !compartment->is_confined && !compartment->serves)
        compartment->word.tag |= TAG_HAS_ALL_RIGHTS;
    compartment->word.tag |= compartment->is_caged ? TAG_IS_CAGED : 0;
    /* This object may bring rules of its own. */
    memset(compartment->allowed_syscalls, 0, sizeof compartment->allowed_syscalls);
    compartment->has_boundary |= member->has_boundary;
    compartment->is_language_runtime = member->is_language_runtime;
    compartment->is_unlisted =
        member->name.local && strcmp(member->name.local, POLICY_UNLISTED) == 0;
    compartment->has_syscall_rule |= member->is_filtered;
    compartment->lets_calls_fail |= member->lets_calls_fail;
    compartment->has_paths |= member->has_paths || compartment->is_learned;
    compartment->is_filtered |= filters;
    compartment->is_restricted |= restricts;
    compartment->is_never_quick |= restricts;
    compartment->is_judged |= restricts || trusts || keys_are_on;
    compartment->has_exports |= member->has_exports;
    compartment->has_embedded_policy |= object_policy(object) != NULL;
}

void compartments_start(void)
{
    struct policy_membership libc = {
        .assigned = {.table = policy_builtin(), .native_stack_reason = ""},
        .name = {POLICY_LIBC, NULL}};
    /*
     * With keys its own gates must let it through, whatever rights it has. Those of passing
     * functions must not, since it may be running one as another's destructor.
     */
    uint32_t tag = plan_tag(POLICY_LIBC, "");
    create(&libc, keys_are_on ? (tag | TAG_HAS_ALL_RIGHTS) & ~TAG_MAY_CALL_PASSING : tag);
}

struct compartment *compartment_for(const struct policy_membership *member, uint32_t tag)
{
    struct compartment *known = find(member);
    return known ? known : create(member, tag);
}
