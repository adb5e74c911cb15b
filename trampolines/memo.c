#include "trampolines/memo.h"

#include "formats/plan.h"
#include "machine.h"

_Static_assert(SITE_FROM_SP == PLAN_FRAME_FROM_SP && SITE_FROM_FP == PLAN_FRAME_FROM_FP, "kinds");
_Static_assert(VERDICT_CALLER_SHIFT >= ADDRESS_BITS && GATE_BODY % 2 == 0, "a verdict's fields");

uint64_t memo_verdicts[1 << VERDICT_BITS];
uint64_t memo_sites[1 << SITE_BITS];
uint64_t memo_saves[1 << SITE_BITS];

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
    forget(memo_sites, COUNT_OF(memo_sites));
    forget(memo_saves, COUNT_OF(memo_saves));
}
