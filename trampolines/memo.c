#include "trampolines/memo.h"

#include "base/hash.h"
#include "rtld/core/unwind.h"
#include "rtld/keys/destinations.h"

#define SPARE_VERDICT_BITS 11

uint64_t memo_verdicts[1 << VERDICT_BITS];
uint64_t memo_sites[1 << CALL_SITE_BITS];
uint64_t memo_bodies[1 << BODY_BITS];
uint64_t memo_handlers[1 << HANDLER_BITS];
struct span memo_loader;

/* So that two calls which share a slot of memo_verdicts do not ask the policy each time. */
static uint64_t spare_verdicts[1 << SPARE_VERDICT_BITS];

static uint64_t *verdict_slot(uint64_t key)
{
    return &memo_verdicts[key * VERDICT_MULTIPLIER >> (64 - VERDICT_BITS)];
}

static uint64_t verdict_in(const uint64_t *slot, uint64_t key)
{
    uint64_t verdict = __atomic_load_n(slot, __ATOMIC_RELAXED);
    return (verdict ^ key) & ~(uint64_t)VERDICT_CROSSES ? 0 : verdict;
}

uint64_t memo_verdict(uint64_t key)
{
    uint64_t verdict = verdict_in(verdict_slot(key), key);
    if (!verdict &&
        (verdict = verdict_in(&spare_verdicts[hash_slot(key, SPARE_VERDICT_BITS)], key)))
        __atomic_store_n(verdict_slot(key), verdict, __ATOMIC_RELAXED);
    return verdict;
}

void memo_set_verdict(uint64_t key, uint64_t verdict)
{
    __atomic_store_n(&spare_verdicts[hash_slot(key, SPARE_VERDICT_BITS)], verdict,
                     __ATOMIC_RELAXED);
    __atomic_store_n(verdict_slot(key), verdict, __ATOMIC_RELAXED);
}

/* Pages that were never written stay unallocated. */
static void forget(uint64_t *entries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (entries[i])
            __atomic_store_n(&entries[i], 0, __ATOMIC_RELAXED);
}

void memo_forget(void)
{
    forget(memo_verdicts, COUNT_OF(memo_verdicts));
    forget(spare_verdicts, COUNT_OF(spare_verdicts));
    forget(memo_sites, COUNT_OF(memo_sites));
    forget(memo_bodies, COUNT_OF(memo_bodies));
    forget(memo_handlers, COUNT_OF(memo_handlers));
    forget(keys_plain_pages, COUNT_OF(keys_plain_pages));
    unwind_forget();
}
