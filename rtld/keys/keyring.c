#include "rtld/keys/keyring.h"

#include <linux/membarrier.h>
#include <string.h>
#include <time.h>

#include "rtld/core/auditor.h"
#include "rtld/core/lock.h"
#include "rtld/core/memory.h"
#include "rtld/core/shortage.h"
#include "rtld/keys/regions.h"

/* One instruction may need its stack's key and two more. */
#define FEWEST_POOLED_KEYS 6
#define WAIT_NS 1000000
#define MOST_WAITS 10000
/* Costs are in calls of pkey_mprotect, each of which takes about as long as this many pages. */
#define PAGES_PER_CALL 512
/* Nothing shows that a key is idle, so it is taken once turns have cost this many times its own. */
#define PATIENCE 256

int runtime_key;
uint64_t keyring_turns;

static struct audience *audiences, *spare_draft;
static struct audience *unconfined; /* What no confined compartment may use. It keeps its key. */
static size_t size;

static struct pooled_key {
    int key;
    struct audience *holder;
    uint64_t cost, given_at; /* Of marking the holder's pages; and `spent` just after that. */
} pool[KEY_COUNT];
static size_t pool_size, pool_hand;
static uint64_t spent;

bool keyring_start(void)
{
    for (long key; pool_size < KEY_COUNT && (key = sys(pkey_alloc, 0, 0)) > 0;)
        pool[pool_size++].key = (int)key;
    if (pool_size < FEWEST_POOLED_KEYS + 5)
        return false;
    trusted_key = pool[--pool_size].key;
    runtime_key = pool[--pool_size].key;
    hidden_key = pool[--pool_size].key;
    frames_key = pool[--pool_size].key;
    if (keys_have_cages)
        open_key = pool[--pool_size].key;
    return true;
}

size_t audience_size(void)
{
    return size;
}

struct audience *audience_draft(const struct audience *model, bool is_private)
{
    if (!spare_draft && !(spare_draft = sys_allocate(sizeof *spare_draft)))
        refuse("cannot keep track of another set of rights: %s", shortage_cause());
    spare_draft->is_private = is_private;
    spare_draft->only_for = model ? model->only_for : 0;
    if (model)
        memcpy(spare_draft->levels, model->levels, size);
    return spare_draft;
}

struct audience *audience_join(struct audience *draft)
{
    struct audience *found = audiences, *unused = NULL;
    for (; found; found = found->next) {
        if (found->is_private == draft->is_private && found->only_for == draft->only_for &&
            !memcmp(found->levels, draft->levels, size))
            break;
        if (!found->region_count && !found->key)
            unused = found;
    }
    if (!found && unused) {
        found = unused;
        found->is_private = draft->is_private;
        found->only_for = draft->only_for;
        memcpy(found->levels, draft->levels, size);
    } else if (!found) {
        draft->next = audiences;
        audiences = found = draft;
        spare_draft = NULL;
    }
    found->region_count++;
    return found;
}

int audience_key(const struct audience *audience)
{
    return audience->key ? audience->key : audience->is_private ? hidden_key : unconfined->key;
}

/* A key with no holder is left open to those who are not guarded, so that they never switch. */
static enum level pooled_level(const struct audience *holder, uint32_t role)
{
    return holder ? audience_level(holder, role) : role_is_guarded(role) ? LEVEL_NONE : LEVEL_WRITE;
}

static void set_level(uint32_t role, int key, enum level level)
{
    uint32_t rights = arch_with_level(roles[role].rights, key, level);
    __atomic_store_n(&roles[role].rights, rights, __ATOMIC_RELAXED);
    __atomic_store_n(&roles[role + UNWINDING_ROLES].rights,
                     rights & ~arch_opening(frames_key, LEVEL_READ), __ATOMIC_RELAXED);
}

static void publish(struct pooled_key *pooled, struct audience *holder)
{
    pooled->holder = holder;
    for (uint32_t role = 0; role < 2 * size; role++)
        set_level(role, pooled->key, pooled_level(holder, role));
    keyring_turns++;
}

void keyring_add_compartment(const struct compartment *compartment)
{
    if (!unconfined) {
        unconfined = audience_join(audience_draft(NULL, false));
        unconfined->key = keys_guard_everyone ? pool[--pool_size].key : hidden_key;
    }
    uint32_t id = compartment->word.id;
    size = id + 1;
    for (struct audience *audience = audiences; audience; audience = audience->next)
        audience->levels[id] =
            compartment->is_confined || audience->is_private ? LEVEL_NONE : LEVEL_WRITE;
    for (uint32_t role = 2 * id; role <= 2 * id + 1; role++) {
        bool is_guarded = role_is_guarded(role);
        roles[role].flags = compartment->serves           ? ROLE_SERVES
                            : compartment->borrows_rights ? ROLE_BORROWS_RIGHTS
                                                          : 0;
        if (compartment->is_confined || compartment->is_private)
            roles[role].flags |= ROLE_IS_ISOLATED;
        if (compartment->is_confined && role == 2 * id)
            roles[role].flags |= ROLE_IS_CONFINED | (compartment->is_caged ? ROLE_IS_CAGED : 0);
        /* This sends the runtime's own calls down the general path, which copies its frames. */
        if (role == ROLE_OF_RUNTIME)
            roles[role].flags |= ROLE_WRITES_STACKS;
        roles[role + UNWINDING_ROLES].flags = roles[role].flags;
        set_level(role, 0, roles[role].flags & ROLE_IS_CAGED ? LEVEL_READ : LEVEL_WRITE);
        set_level(role, trusted_key, is_guarded ? LEVEL_READ : LEVEL_WRITE);
        set_level(role, runtime_key,
                  roles[role].flags & ROLE_IS_CONFINED ? LEVEL_READ : LEVEL_WRITE);
        set_level(role, hidden_key, is_guarded ? LEVEL_NONE : LEVEL_WRITE);
        set_level(role, frames_key, is_guarded ? LEVEL_NONE : LEVEL_WRITE);
        set_level(role, unconfined->key, audience_level(unconfined, role));
        for (size_t i = 0; i < pool_size; i++)
            set_level(role, pool[i].key, pooled_level(pool[i].holder, role));
    }
}

/* Returns the cost. */
static uint64_t mark_pages_of(const struct audience *audience)
{
    uint64_t cost = 1;
    for (const struct page_range *range = range_from(0); range; range = range_after(range)) {
        if (range->region < FIRST_OWNED_REGION || regions[range->region].audience != audience)
            continue;
        memory_set_key(range_low(range), range_high(range), range->protection,
                       audience_key(audience));
        cost += 1 + (range->end - range->first) / PAGES_PER_CALL;
    }
    spent += cost;
    return cost;
}

static bool needs_key(const struct audience *audience, uint32_t role)
{
    return audience && audience->region_count && audience_level(audience, role) != LEVEL_NONE &&
           (audience->is_private || role_holder(role)->is_confined);
}

bool keyring_lacks_key(const struct audience *audience, uint32_t role)
{
    return !audience->key && needs_key(audience, role) && !role_holder(role)->is_crowded_out;
}

/*
 * Another thread keeps the rights that it has loaded, so a key may pass only to an audience that
 * gives that thread as much. With `spares_users`, a key also stays where any running role needs it.
 */
static bool may_pass(int key, const struct audience *from, const struct audience *to,
                     bool spares_users)
{
    const struct thread *self = thread_self();
    for (const struct thread *thread = threads_first(); thread; thread = thread->next) {
        uint32_t role = thread->running->role;
        if (role == ROLE_OF_RUNTIME || arch_level(thread->rights_in_kernel, key) == LEVEL_NONE)
            continue;
        if ((spares_users && needs_key(from, role)) ||
            (thread != self && pooled_level(from, role) > audience_level(to, role)))
            return false;
    }
    return true;
}

/* After this barrier, each thread has either published its role, or will load the new rights. */
static void order_other_threads(void)
{
    if (threads_first()->next && sys(membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0 &&
        (sys(membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) != 0 ||
         sys(membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0))
        refuse("cannot recycle a protection key: the kernel has no membarrier");
}

static bool try_pass(struct pooled_key *pooled, struct audience *to, bool spares_users)
{
    struct audience *from = pooled->holder;
    if (!may_pass(pooled->key, from, to, spares_users))
        return false;
    if (from) {
        publish(pooled, NULL);
        order_other_threads();
        if (!may_pass(pooled->key, from, to, false)) {
            publish(pooled, from);
            return false;
        }
        from->key = 0;
        mark_pages_of(from);
    }
    to->key = pooled->key;
    pooled->cost = mark_pages_of(to);
    pooled->given_at = spent;
    publish(pooled, to);
    return true;
}

/* Any unconfined thread holds on to all the keys that are not private, so those get only half. */
static bool is_open_to(size_t index, const struct audience *audience)
{
    return !keys_guard_everyone || audience->is_private || index < pool_size / 2;
}

void keyring_offer(struct audience *audience)
{
    for (size_t i = 0; i < pool_size && !audience->key; i++) {
        size_t index = audience->is_private ? pool_size - 1 - i : i;
        const struct audience *holder = pool[index].holder;
        if (is_open_to(index, audience) && !(holder && holder->region_count))
            try_pass(&pool[index], audience, true);
    }
}

/*
 * In a loop over more audiences than there are keys, the oldest holder is the next to be needed.
 * So the cheapest goes, and of those the newest, and the rest keep their keys.
 */
static bool goes_sooner(const struct pooled_key *one, const struct pooled_key *other)
{
    bool is_due = spent - one->given_at > PATIENCE * one->cost;
    if (is_due != (spent - other->given_at > PATIENCE * other->cost))
        return is_due;
    return one->cost != other->cost ? one->cost < other->cost : one->given_at > other->given_at;
}

void keyring_find_room(struct audience *audience)
{
    keyring_offer(audience);
    for (unsigned tried = 0; !audience->key;) {
        struct pooled_key *best = NULL;
        for (size_t i = 0; i < pool_size; i++)
            if (!(tried >> i & 1) && is_open_to(i, audience) &&
                (!best || goes_sooner(&pool[i], best)))
                best = &pool[i];
        if (!best)
            return;
        tried |= 1U << (best - pool);
        try_pass(best, audience, true);
    }
}

/* Takes the keys in order, so that an instruction comes to hold all that it needs. */
static void evict_any_for(struct audience *audience)
{
    for (size_t i = 0; i < pool_size && !audience->key; i++) {
        pool_hand = (pool_hand + 1) % pool_size;
        if (is_open_to(pool_hand, audience))
            try_pass(&pool[pool_hand], audience, false);
    }
}

uint64_t keyring_lock_as_idle(void)
{
    thread_self()->rights_in_kernel = NO_RIGHTS;
    uint64_t mask = keys_lock();
    thread_self()->rights_in_kernel = ALL_RIGHTS;
    return mask;
}

void keyring_admit(struct audience *audience, uint32_t role)
{
    for (int waits = 0; keyring_lacks_key(audience, role); waits++) {
        keyring_find_room(audience);
        evict_any_for(audience);
        if (audience->key)
            return;
        if (auditor)
            auditor->note_wait_for_key(role, waits, unconfined->key);
        if (waits == MOST_WAITS)
            refuse("out of protection keys: other threads stay in compartments that hold all %lu, "
                   "and %s needs one",
                   pool_size, role_holder(role)->name);
        /* While this thread waits it uses none, so two that wait do not hold each other up. */
        thread_self()->rights_in_kernel = NO_RIGHTS;
        keys_unlock(~0ULL);
        sys(nanosleep, &(struct timespec){.tv_nsec = WAIT_NS}, NULL);
        keyring_lock_as_idle();
    }
}
