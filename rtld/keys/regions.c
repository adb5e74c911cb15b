#include "rtld/keys/regions.h"

#include "rtld/core/frame_check.h"
#include "rtld/core/lock.h"
#include "rtld/core/memory.h"
#include "rtld/core/object.h"
#include "rtld/core/set_aside.h"
#include "rtld/core/site_names.h"
#include "rtld/core/violation.h"

struct region *regions;
static uint32_t count = FIRST_OWNED_REGION;

static void make_room(void)
{
    static struct growing_table table;
    regions = table_make_room(&table, (count + 1) * sizeof *regions, "region of memory");
}

void regions_start(void)
{
    make_room();
}

static struct policy_memory describe(const struct region *region, struct site_names *names)
{
    struct policy_memory memory = {
        compartment_name(region->owner), region->kind, {0}, region->lent_by};
    site_spell(region->kind == POLICY_REGION_HEAP ? region->site : 0, names);
    for (size_t i = 0; i < POLICY_SITE_SPELLINGS; i++)
        memory.site[i] = *names->text[i] ? names->text[i] : NULL;
    return memory;
}

/* A library's embedded policy can share its own memory, but cannot take another's. */
const struct policy_table *regions_table(const struct object *owner, size_t which)
{
    return which == 0   ? session_policy(session)
           : which == 1 ? object_policy(objects_first())
                        : object_policy(owner);
}

static enum level level_by_policy(const struct region *region, const struct policy_memory *memory,
                                  const struct compartment *subject)
{
    if (subject->lender)
        return LEVEL_NONE;
    if (region->is_thrown)
        return subject->is_confined && subject != region->owner ? LEVEL_READ : LEVEL_WRITE;
    if (subject == region->owner || subject == region->peer ||
        !(subject->is_confined || region->owner->is_private))
        return LEVEL_WRITE;
    unsigned permissions = 0;
    for (size_t i = 0; i < SHARE_TABLE_COUNT; i++)
        permissions |= policy_shared(regions_table(region->owner->object, i),
                                     compartment_name(subject), memory);
    enum level level = permissions & POLICY_WRITE ? LEVEL_WRITE
                       : permissions              ? LEVEL_READ
                                                  : LEVEL_NONE;
    enum level inherited =
        region->parent ? region_level(region->parent, 2U * subject->word.id + 1) : LEVEL_NONE;
    return inherited > level ? inherited : level;
}

/* The frame check cannot see what a thread writes while the frame's own function runs. */
void regions_note_reach(struct compartment *subject, enum reach reach)
{
    if (subject->is_caged && __atomic_or_fetch(&subject->reach, reach, __ATOMIC_RELAXED) ==
                                 (REACH_BY_THREAD | REACH_INTO_STACK))
        violation_forbid("%s, which is caged, both to start threads and to write another's stack",
                         subject->name);
}

static void note_level(const struct region *region, struct compartment *subject, enum level level)
{
    if (region->kind != POLICY_REGION_STACK || level != LEVEL_WRITE || subject == region->owner ||
        !(subject->is_confined || region->owner->is_private))
        return;
    stacks_are_shared = true;
    roles[2 * (size_t)region->owner->word.id].flags |= region->parent ? 0 : ROLE_HAS_SHARED_STACK;
    for (uint32_t serves = 0; serves <= 1; serves++)
        roles[2 * subject->word.id + serves].flags |= ROLE_WRITES_STACKS;
    regions_note_reach(subject, REACH_INTO_STACK);
}

static uint32_t create(struct region region)
{
    static struct site_names names;
    if (count == MOST_REGIONS)
        refuse("cannot tell more than %u regions of memory apart", MOST_REGIONS);
    make_room();
    struct policy_memory memory = describe(&region, &names);
    struct audience *draft = audience_draft(NULL, region.owner->is_private && !region.is_thrown);
    for (size_t id = 0; id < audience_size(); id++)
        note_level(&region, &compartments[id],
                   draft->levels[id] = level_by_policy(&region, &memory, &compartments[id]));
    region.audience = audience_join(draft);
    regions[count] = region;
    return __atomic_fetch_add(&count, 1, __ATOMIC_RELEASE);
}

/* 0 if there is none. This needs no lock, since these fields never change. */
static uint32_t find(struct region wanted)
{
    uint32_t end = __atomic_load_n(&count, __ATOMIC_ACQUIRE);
    for (uint32_t number = FIRST_OWNED_REGION; number < end; number++)
        if (regions[number].site == wanted.site && regions[number].owner == wanted.owner &&
            regions[number].kind == wanted.kind && regions[number].peer == wanted.peer &&
            regions[number].parent == wanted.parent && regions[number].lent_by == wanted.lent_by &&
            regions[number].is_thrown == wanted.is_thrown)
            return number;
    return 0;
}

static uint32_t find_or_create_locked(struct region wanted)
{
    return find(wanted) ?: create(wanted);
}

uint32_t region_within(uint32_t parent, const struct policy_rule *rule, uintptr_t mark)
{
    for (uint32_t outer = parent; outer; outer = regions[outer].parent)
        if (regions[outer].lent_by == rule && regions[outer].site == mark)
            return parent;
    return find_or_create_locked((struct region){regions[parent].owner, regions[parent].kind, mark,
                                                 .parent = parent, .lent_by = rule});
}

static uint32_t find_or_create(struct region wanted)
{
    uint32_t number = find(wanted);
    if (number)
        return number;
    uint64_t mask = keys_lock();
    number = find_or_create_locked(wanted);
    keys_unlock(mask);
    return number;
}

uint32_t region_of(struct compartment *owner, enum policy_rule_flag kind)
{
    return owner->serves ? REGION_RUNTIME : find_or_create((struct region){owner, kind, .site = 0});
}

/* An audit and `cloison learn` must tell every site from the others. */
static bool is_apart(const struct region *region, bool is_mapping)
{
    struct site_names names;
    struct policy_memory memory = describe(region, &names);
    bool is_apart = (session->audit || is_mapping) && *site_name(&names);
    for (size_t i = 0; !is_apart && i < SHARE_TABLE_COUNT; i++)
        is_apart = policy_names_site(regions_table(region->owner->object, i), &memory);
    return is_apart && !region->owner->serves;
}

uint32_t region_of_site(struct compartment *owner, uintptr_t site, bool is_mapping)
{
    struct region region = {owner, POLICY_REGION_HEAP, .site = site};
    return is_apart(&region, is_mapping) ? find_or_create(region)
                                         : region_of(owner, POLICY_REGION_HEAP);
}

uint32_t region_behind(uint32_t inner, uintptr_t site)
{
    struct region region = {regions[inner].owner, POLICY_REGION_HEAP, site, .parent = inner};
    return is_apart(&region, false) ? find_or_create(region) : inner;
}

uint32_t region_of_pair(struct compartment *owner, const struct compartment *peer)
{
    return find_or_create((struct region){owner, POLICY_REGION_HEAP, .peer = peer});
}

uint32_t region_of_thrown(struct compartment *thrower)
{
    return find_or_create((struct region){thrower, POLICY_REGION_HEAP, .is_thrown = true});
}

int region_key(uint32_t region)
{
    const int fixed[] = {[REGION_COMMON] = 0,
                         [REGION_RUNTIME] = runtime_key,
                         [REGION_THROWN] = runtime_key,
                         [REGION_LOADER] = trusted_key};
    return region < FIRST_OWNED_REGION ? fixed[region] : audience_key(regions[region].audience);
}

void region_take_locked(uint32_t region, uintptr_t start, size_t size, int protection)
{
    if (region >= FIRST_OWNED_REGION)
        keyring_offer(regions[region].audience);
    ranges_put(start, start + size, region, protection);
    memory_set_key(align_down(start, PAGE_BYTES), align_up(start + size, PAGE_BYTES), protection,
                   region_key(region));
}

void region_take(uint32_t region, uintptr_t start, size_t size, int protection)
{
    if (!keys_are_on)
        return;
    uint64_t mask = keys_lock();
    region_take_locked(region, start, size, protection);
    keys_unlock(mask);
}

void regions_forget(uintptr_t start, size_t size)
{
    if (!keys_are_on)
        return;
    uint64_t mask = keys_lock();
    ranges_remove(start, start + size);
    keys_unlock(mask);
}

enum level region_level(uint32_t region, uint32_t role)
{
    if (region >= FIRST_OWNED_REGION)
        return audience_level(regions[region].audience, role);
    return arch_level(roles[role].rights, region_key(region));
}

void region_change_audience(uint32_t region, struct audience *draft)
{
    regions[region].audience->region_count--;
    regions[region].audience = audience_join(draft);
    for (const struct page_range *range = range_from(0); range; range = range_after(range)) {
        if (range->region != region)
            continue;
        keyring_offer(regions[region].audience);
        memory_set_key(range_low(range), range_high(range), range->protection, region_key(region));
    }
}

void region_grant(uint32_t region, struct compartment *subject, enum level level)
{
    const struct audience *before = regions[region].audience;
    note_level(&regions[region], subject, level);
    if (before->levels[subject->word.id] >= level)
        return;
    struct audience *draft = audience_draft(before, before->is_private);
    draft->levels[subject->word.id] = level;
    region_change_audience(region, draft);
}

void regions_add_compartment(struct compartment *compartment)
{
    static struct site_names names;
    uint64_t mask = keys_lock();
    keyring_add_compartment(compartment);
    for (uint32_t number = FIRST_OWNED_REGION; number < count; number++) {
        struct policy_memory memory = describe(&regions[number], &names);
        region_grant(number, compartment, level_by_policy(&regions[number], &memory, compartment));
    }
    keys_unlock(mask);
    compartment->stack_region = region_of(compartment, POLICY_REGION_STACK);
}
