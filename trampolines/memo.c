#include "trampolines/memo.h"

#include "rtld/core/unwind.h"

uint64_t memo_verdicts[1 << VERDICT_BITS];
uint64_t memo_sites[1 << CALL_SITE_BITS];
struct span memo_loader;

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
    unwind_forget();
}
