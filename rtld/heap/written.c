/* This uses userfaultfd's asynchronous write protection, and the PAGEMAP_SCAN ioctl. */
#include "rtld/heap/written.h"

#include <linux/ioctl.h>
#include <linux/userfaultfd.h>

#include "launch/log_file.h"
#include "rtld/core/rights.h"
#include "rtld/heap/lock.h"
#include "rtld/heap/scan.h"

/* Debian 12's headers lack all of these. */
struct page_run {
    uint64_t low, high, traits;
};

struct page_query {
    uint64_t size, flags, low, high, reached, runs, most_runs, most_pages;
    uint64_t inverted, all_of, any_of, returned; /* Sets of traits. */
};

#define QUERY_PAGES _IOWR('f', 16, struct page_query)
#define QUERY_PROTECTS 1U
#define QUERY_REQUIRES_WATCHED 2U
#define TRAIT_WATCHED 1U
#define TRAIT_WRITTEN 2U
#define TRAITS_PRESENT_OR_SWAPPED (8U | 16U)
/* From Linux 6.15. An earlier mremap could also leave a page protected that nothing watched. */
#define TRAIT_GUARD 256U
#define FEATURE_ASYNCHRONOUS (1U << 15)

#define END_OF_ADDRESSES ((1UL << ADDRESS_BITS) - PAGE_BYTES)
/* Protecting only part of a huge page would split it. */
#define STRETCH_BYTES (2UL << 20)
#define PAGES_TO_STOP_AT_ONCE 8192

/* Like a log's, these descriptors lie out of the program's way, and it may close them. */
static struct log_file faults, pagemap;
static bool is_on, may_have_split, program_has_faults, program_remaps;
static struct page_run runs[STRETCH_BYTES / PAGE_BYTES / 2];

enum pages {
    WATCHED,
    USED,    /* And watched. */
    WRITTEN, /* And used. */
};

/* Fills in `runs` with such pages, and moves `*at` past them. Returns how many runs. */
static long query(enum pages kind, uintptr_t *at, uintptr_t high, uint64_t flags, size_t most_pages)
{
    struct page_query asked = {.size = sizeof asked,
                               .flags = flags,
                               .low = *at,
                               .high = least(high, END_OF_ADDRESSES),
                               .runs = (uintptr_t)runs,
                               .most_runs = COUNT_OF(runs),
                               .most_pages = most_pages,
                               .inverted = TRAIT_GUARD,
                               .all_of = TRAIT_WATCHED |
                                         (kind == WRITTEN ? TRAIT_WRITTEN | TRAIT_GUARD : 0),
                               .any_of = kind == WATCHED ? 0 : TRAITS_PRESENT_OR_SWAPPED,
                               .returned = TRAIT_WATCHED};
    long count = sys(ioctl, pagemap.fd, QUERY_PAGES, &asked);
    *at = asked.reached;
    return count;
}

bool written_start(void)
{
    /* A guarded compartment could use the descriptor, and a unit's filter may kill for the call. */
    if (keys_are_on || session->has_foreign_filter || program_has_faults)
        return false;
    struct uffdio_api api = {.api = UFFD_API, .features = FEATURE_ASYNCHRONOUS};
    uintptr_t at = 0;
    is_on = true;
    if (log_file_adopt(&pagemap, sys_open(PAGEMAP_PATH, O_RDONLY)) != 0 ||
        query(WRITTEN, &at, PAGE_BYTES, 0, 0) < 0 ||
        log_file_adopt(&faults, (int)sys(userfaultfd, O_CLOEXEC | UFFD_USER_MODE_ONLY)) != 0 ||
        sys(ioctl, faults.fd, UFFDIO_API, &api) != 0)
        written_stop();
    return is_on;
}

void written_stop(void)
{
    if (!is_on)
        return;
    sys(close, log_file_descriptor(&faults));
    sys(close, log_file_descriptor(&pagemap));
    faults.fd = pagemap.fd = -1;
    is_on = may_have_split = false;
}

/* This splits a mapping for a while, and mremap would not resize one of two parts. */
void written_stop_next(uintptr_t *at)
{
    uintptr_t end = program_remaps ? space_start + SPACE_BYTES : END_OF_ADDRESSES;
    uintptr_t high = *at = greatest(*at, program_remaps ? space_start : 0);
    long count = query(USED, &high, end, 0, PAGES_TO_STOP_AT_ONCE);
    if (count > 0)
        count = query(WATCHED, at, least(align_up(high, STRETCH_BYTES), end), 0, 0);
    may_have_split = !program_remaps;
    for (long i = 0; i < count; i++) {
        struct uffdio_range range = {runs[i].low, runs[i].high - runs[i].low};
        sys(ioctl, faults.fd, UFFDIO_UNREGISTER, &range);
    }
    if (count <= 0)
        written_stop();
}

/* A mapping can have only one userfaultfd, so a program that sets one up keeps that to itself. */
void written_make_way(const struct registers *call)
{
    bool wants_faults =
        (int)call->result == SYS_ioctl && (uint32_t)call->arguments[1] == UFFDIO_API;
    if (!wants_faults && ((int)call->result != SYS_mremap || program_remaps))
        return;
    heap_lock();
    if (wants_faults || may_have_split)
        written_stop();
    *(wants_faults ? &program_has_faults : &program_remaps) = true;
    heap_unlock();
}

bool written_is_on(void)
{
    if (is_on && (log_file_descriptor(&faults) < 0 || log_file_descriptor(&pagemap) < 0))
        written_stop();
    return is_on;
}

bool written_watch(uintptr_t low, uintptr_t high)
{
    struct uffdio_register mapping = {.range = {low, high - low}, .mode = UFFDIO_REGISTER_MODE_WP};
    return is_on && sys(ioctl, faults.fd, UFFDIO_REGISTER, &mapping) == 0;
}

bool written_scan(uintptr_t low, uintptr_t high)
{
    long count = 0;
    while (count >= 0 && low < high && !scan_is_spent()) {
        count = query(WRITTEN, &low, high, QUERY_REQUIRES_WATCHED, 0);
        for (long i = 0; i < count; i++)
            scan_range(runs[i].low, runs[i].high);
    }
    return count >= 0;
}

/* A page that cannot be read now may be readable in the end, so it must count as written again. */
static bool scan_or_put_back(uintptr_t page)
{
    if (scan_range(page, page + PAGE_BYTES))
        return true;
    struct uffdio_writeprotect lifted = {.range = {page, PAGE_BYTES}};
    long error = sys(ioctl, faults.fd, UFFDIO_WRITEPROTECT, &lifted);
    return !error || error == -ENOENT;
}

bool written_scan_next(uintptr_t *at)
{
    if (query(WRITTEN, at, END_OF_ADDRESSES, 0, 1) <= 0)
        return false;
    *at = runs[0].low;
    long count = query(WRITTEN, at, align_up(*at + 1, STRETCH_BYTES), QUERY_PROTECTS, 0);
    bool is_read = count >= 0;
    for (long i = 0; i < count; i++)
        for (uintptr_t page = runs[i].low; page < runs[i].high; page += PAGE_BYTES)
            is_read &= scan_or_put_back(page);
    if (!is_read)
        written_stop();
    return is_read;
}
