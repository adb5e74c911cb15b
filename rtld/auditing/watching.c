/* Lets a denied access pass, and still sees the next one that needs another grant. */
#include "base/syscalls.h"
#include "rtld/auditing/auditing.h"
#include "rtld/core/lock.h"
#include "rtld/core/site_names.h"
#include "rtld/core/violation.h"
#include "rtld/keys/denials.h"
#include "rtld/keys/lending.h"
#include "rtld/keys/regions.h"
#include "rtld/keys/syscalls.h"

/*
 * Frames share pages, so each access to a function that is already under way costs two signals.
 * After this many, only the first of each crossing is looked at.
 */
#define MOST_STEPS 100000

static void note_unwatched(const struct access *access, const uintptr_t *lenders, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char name[SITE_NAME_BYTES];
        site_spell_start(lenders[i], name);
        violation_note(NOTED_UNWATCHED, role_holder(access->role)->name,
                       regions[access->region].owner->name, "stack", name);
    }
}

static void note_wrappers(const struct region *region)
{
    struct site_names outer, inner;
    for (; region->parent; region = &regions[region->parent]) {
        site_spell(region->site, &outer);
        site_spell(regions[region->parent].site, &inner);
        violation_note(NOTED_WRAPPER, "", region->owner->name, site_name(&outer),
                       site_name(&inner));
    }
}

/* If one can be had. To open that for a while then hides no access to any other region. */
static void give_own_key(uint32_t region)
{
    const struct audience *before = regions[region].audience;
    if (!before->only_for) {
        struct audience *draft = audience_draft(before, before->is_private);
        draft->only_for = region;
        region_change_audience(region, draft);
    }
    keyring_find_room(regions[region].audience);
}

enum exemption watching_let_pass(const struct access *access)
{
    static unsigned steps;
    struct compartment *subject = role_holder(access->role);
    uintptr_t lenders[MOST_LENDERS];
    enum policy_rule_flag kind = regions[access->region].kind;
    size_t count = kind == POLICY_REGION_STACK ? denial_find_lenders(access, lenders) : 0;
    if (kind == POLICY_REGION_HEAP)
        note_wrappers(&regions[access->region]);
    bool is_whole = !count || regions[access->region].site == gate_body_of(lenders[0]);

    uint64_t mask = keys_lock();
    uint32_t region = access->region;
    const struct page_range *range = range_at(access->address);
    if (kind == POLICY_REGION_DATA && range && object_at(access->address)) {
        region = region_within(range->region, NULL, 4U * subject->word.id + access->level);
        region_take_locked(region, access->address, 1, range->protection);
    }
    if (is_whole) {
        region_grant(region, subject, access->level);
    } else {
        lending_add_function(lenders[0]);
        give_own_key(region);
    }
    bool has_steps = is_whole || steps++ < MOST_STEPS;
    keys_unlock(mask);

    if (kind == POLICY_REGION_STACK && access->level == LEVEL_WRITE)
        regions_note_reach(subject, REACH_INTO_STACK);
    if (!has_steps)
        note_unwatched(access, lenders, count);
    return is_whole ? NOT_EXEMPT : has_steps ? EXEMPT_OUTRIGHT : EXEMPT_UNTIL_CROSSING;
}

/* For a buffer that the runtime does not know, such as one that an ioctl's structure points to. */
long watching_let_call_pass(const struct registers *registers)
{
    char unlisted[SYSCALL_NAME_BYTES];
    thread_self()->has_passed_buffer = true;
    long result = keys_perform_syscall(registers);
    if (result != -EFAULT)
        violation_forbid("some memory that %s hands to the system call %s; share it by hand",
                         role_holder(context_current()->role)->name,
                         syscall_name((int)registers->result, unlisted));
    return result;
}
