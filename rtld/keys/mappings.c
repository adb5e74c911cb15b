/* A mapping is heap of the compartment that asked for it, and is not another's to change. */
#include <linux/magic.h>
#include <sys/shm.h>
#include <sys/statfs.h>

#include "base/syscalls.h"
#include "rtld/core/lock.h"
#include "rtld/core/memory.h"
#include "rtld/core/object.h"
#include "rtld/core/set_aside.h"
#include "rtld/core/violation.h"
#include "rtld/keys/regions.h"
#include "rtld/keys/syscalls.h"

#define KEYED_PROTECTIONS (PROT_READ | PROT_WRITE | PROT_EXEC)
#define PAST_ANY_FILE (1UL << 60)
#define FIXED_FLAGS (MAP_FIXED | MAP_FIXED_NOREPLACE)

struct request {
    const struct registers *registers;
    uintptr_t start;
    size_t size;
    uint32_t role, region; /* The region is for new pages. */
    bool is_loaders, is_guarded;
};

bool keys_is_mapping_call(long number)
{
    return number == SYS_mmap || number == SYS_munmap || number == SYS_mprotect ||
           number == SYS_mremap || number == SYS_madvise || number == SYS_brk ||
           number == SYS_shmat || number == SYS_shmdt;
}

/* What the C library maps for itself, such as a thread's stack and TLS, serves everyone. */
static uint32_t region_for_new_pages(const struct registers *registers, uint32_t role)
{
    static const char *const wrappers[] = {"mmap",  "mremap",  "brk", "sbrk",
                                           "shmat", "syscall", NULL};
    const struct context *context = context_current();
    bool is_direct = !compartment_of(context->current)->serves;
    if (!is_direct && !(context->top > context->bottom && keys_entered_by(context->top, wrappers)))
        return REGION_COMMON;
    uintptr_t site =
        is_direct ? registers->saved.return_address : keys_call_site(keys_client_frame());
    return keys_is_libcs_own_call(site) ? REGION_COMMON
                                        : region_of_site(role_holder(role), site, true);
}

static bool may_change(const struct page_range *range, uint32_t role)
{
    if (range->region < FIRST_OWNED_REGION)
        return range->region == REGION_COMMON && !caged_runner();
    const struct region *region = &regions[range->region];
    /* The runtime writes to its stacks and blocks, and must not find another's memory there. */
    if (caged_runner())
        return region->owner == caged_runner() && region->kind == POLICY_REGION_HEAP &&
               !set_aside_overlaps(range_low(range), range_high(range) - range_low(range));
    return region->owner == role_holder(role) ||
           (region->kind == POLICY_REGION_HEAP && region_level(range->region, role) == LEVEL_WRITE);
}

static bool is_unmapped(uintptr_t low, uintptr_t high)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    return low && sys_map(low, high - low, PROT_NONE, flags, -1, 0) &&
           sys(munmap, low, high - low) == 0;
}

static bool forbid_call(const struct request *request, const char *why, bool may_fail)
{
    char unlisted[SYSCALL_NAME_BYTES];
    return violation_forbid_call(may_fail, "the system call %s from %s: %s",
                                 syscall_name((int)request->registers->result, unlisted),
                                 role_holder(request->role)->name, why);
}

static void forbid(const struct request *request, const char *why)
{
    forbid_call(request, why, false);
}

/* A caged role could put its pages where the first thread's stack is about to grow. */
static bool may_choose(const struct request *request, uintptr_t start, size_t size)
{
    return !request->is_guarded || !(set_aside_overlaps(start, size) || caged_runner());
}

/* The kernel rejects a start within a page, and a size that wraps around. */
static void require_own(const struct request *request, uintptr_t start, size_t size)
{
    uintptr_t end = align_up(start + size, PAGE_BYTES);
    if (!request->is_guarded || start % PAGE_BYTES || end < start)
        return;
    for (const struct page_range *range = range_from(start); start < end;) {
        bool is_inside = range && range_low(range) <= start;
        uintptr_t next = !range ? end : is_inside ? range_high(range) : range_low(range);
        next = least(next, end);
        if (is_inside ? !may_change(range, request->role)
                      : !may_choose(request, start, next - start) || !is_unmapped(start, next)) {
            forbid(request, "the memory is not its own");
            return;
        }
        range = is_inside ? range_after(range) : range;
        start = next;
    }
}

/* After the kernel has chosen a place. A mapping there would stand in for a freed block. */
static void require_not_set_aside(const struct request *request, uintptr_t start, size_t size)
{
    if (request->is_guarded && set_aside_overlaps(start, size))
        forbid(request, "the addresses are kept for the heap");
}

/*
 * Of the mapping that starts at an address. mremap with equal sizes changes nothing, and fails
 * with EINVAL just in the middle of a huge page.
 */
static size_t page_size_at(uintptr_t start)
{
    size_t size = PAGE_BYTES;
    while (size < LARGEST_PAGE_BYTES && start % (size * PAGE_SIZE_FACTOR) == 0 &&
           sys(mremap, start + size, size, size, 0) == -EINVAL)
        size *= PAGE_SIZE_FACTOR;
    return size;
}

/* Makes an mmap elsewhere, with that key from the start, and rounds `size` up to its pages. */
static long map_elsewhere(const struct request *request, uintptr_t flags, size_t *size,
                          int protection, int key)
{
    long start =
        sys(mmap, 0, *size, PROT_NONE, flags & ~(uintptr_t)FIXED_FLAGS,
            syscall_argument(request->registers, 4), syscall_argument(request->registers, 5));
    if (start < 0)
        return start;
    *size = align_up(*size, page_size_at((uintptr_t)start));
    long error = sys(pkey_mprotect, start, *size, protection, key);
    if (error)
        sys(munmap, start, *size);
    return error ?: start;
}

/* Tries one page of it. Returns what it would round its length to, or a negated errno. */
static long try_elsewhere(const struct request *request, uintptr_t flags, int protection)
{
    size_t size = PAGE_BYTES;
    long trial = map_elsewhere(request, flags | MAP_NORESERVE, &size, protection, hidden_key);
    return trial < 0 ? trial : sys(munmap, trial, size) ?: (long)size;
}

/* With no length the call cannot succeed, but a seccomp filter has its say. */
static bool passes_filter(const struct request *request)
{
    struct registers empty = *request->registers;
    empty.arguments[1] = 0;
    return syscall_perform_locked(&empty) == -EINVAL;
}

/* Another thread may be using the old pages, and must never find the new ones closed. */
static bool replace_at_once(const struct request *request, uintptr_t flags, int protection, int key)
{
    size_t size = request->size;
    long ready =
        (flags & FIXED_FLAGS) == MAP_FIXED && !request->is_loaders && passes_filter(request)
            ? map_elsewhere(request, flags, &size, protection, key)
            : -1;
    if (ready >= 0 &&
        sys(mremap, ready, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, request->start) >= 0)
        return true;
    if (ready >= 0)
        sys(munmap, ready, size);
    return false;
}

static long page_size_for(const struct request *request, uintptr_t flags)
{
    bool is_small = request->start % (PAGE_BYTES * PAGE_SIZE_FACTOR) ||
                    (flags & (MAP_ANONYMOUS | MAP_HUGETLB)) == MAP_ANONYMOUS;
    return is_small ? (long)PAGE_BYTES : try_elsewhere(request, flags, PROT_NONE);
}

/*
 * A call that the kernel or a seccomp filter would refuse must be made as it is, for its error. So
 * must a device's, whose driver may go by the first protection, as hugetlbfs does.
 */
static bool may_open_later(const struct request *request, uintptr_t flags, int protection)
{
    struct stat file = {.st_mode = S_IFREG};
    struct statfs system = {0};
    uintptr_t fd = syscall_argument(request->registers, 4);
    bool is_file = !(flags & MAP_ANONYMOUS), writes_file = is_file && (protection & PROT_WRITE);
    if (writes_file && sys(fstatfs, fd, &system) == 0 && system.f_type == HUGETLBFS_MAGIC)
        return false;
    if ((flags & MAP_TYPE) == MAP_PRIVATE && !(protection & PROT_EXEC))
        return true;
    if ((is_file && sys(fstat, fd, &file) != 0) || !S_ISREG(file.st_mode) ||
        !passes_filter(request))
        return false;
    /* In Linux 6.1, 9p can write a file's pages back only once a mapping has started as writable.
     */
    void *nothing =
        writes_file ? sys_map(0, PAGE_BYTES, PROT_WRITE, MAP_SHARED, (int)fd, PAST_ANY_FILE) : NULL;
    if (nothing)
        sys(munmap, nothing, PAGE_BYTES);
    return try_elsewhere(request, flags, protection) > 0;
}

/* Pages that are not code yet become read-only first, so that they stay as they were found. */
static bool spells_hazard(uintptr_t start, uintptr_t end)
{
    for (uintptr_t at = start; at < end; at += PAGE_BYTES) {
        const struct page_range *range = range_at(at);
        if (!range || !(range->protection & PROT_EXEC))
            sys(mprotect, at, PAGE_BYTES, PROT_READ);
        bool has_next = at + PAGE_BYTES == end && memory_is_readable(end);
        if (memory_is_readable(at) &&
            arch_spells_hazard((uint8_t *)at - (memory_is_readable(at - 1) ? HAZARD_BYTES : 0),
                               (uint8_t *)at + PAGE_BYTES + (has_next ? HAZARD_BYTES : 0)))
            return true;
    }
    return false;
}

/* A cage can jump to anyone's code. Only private, anonymous memory accepts that advice. */
static const char *fault_in_code(const struct request *request, uintptr_t protection)
{
    bool is_new = (int)request->registers->result == SYS_mmap;
    if (protection & PROT_WRITE)
        return "with a cage, no memory can be both writable and executable";
    if (is_new ? (syscall_argument(request->registers, 3) & (MAP_TYPE | MAP_ANONYMOUS)) !=
                     (MAP_PRIVATE | MAP_ANONYMOUS)
               : sys(madvise, request->start, request->size, MADV_WIPEONFORK) ||
                     sys(madvise, request->start, request->size, MADV_KEEPONFORK))
        return "with a cage, new code must lie in private, anonymous memory";
    return !is_new && spells_hazard(request->start,
                                    align_up(request->start + request->size, PAGE_BYTES))
               ? "a cage could jump to bytes in that code which would change its rights"
               : NULL;
}

static bool fails_for_code(const struct request *request, uintptr_t protection)
{
    const char *why = !(protection & PROT_EXEC) || request->is_loaders ? NULL
                      : request->is_guarded ? "new code could undo the policy"
                      : keys_have_cages     ? fault_in_code(request, protection)
                                            : NULL;
    return why && forbid_call(request, why, role_holder(request->role)->lets_calls_fail);
}

/* No system call that maps memory takes a key, so another thread could come first. */
static bool could_be_raced(uint32_t region)
{
    return region != NO_REGION && region != REGION_COMMON && threads_first()->next;
}

static long map(const struct request *request)
{
    int protection = (int)syscall_argument(request->registers, 2) & KEYED_PROTECTIONS;
    if (fails_for_code(request, (uintptr_t)protection))
        return -EPERM;
    uintptr_t flags = syscall_argument(request->registers, 3);
    struct registers call = *request->registers;
    bool replaces = flags & MAP_FIXED;
    long expected =
        replaces && request->is_guarded ? page_size_for(request, flags) : (long)LARGEST_PAGE_BYTES;
    if (expected < 0)
        return expected;
    if (replaces) {
        require_own(request, request->start, align_up(request->size, (size_t)expected));
    } else if (!may_choose(request, request->start, request->size)) {
        if (flags & MAP_FIXED_NOREPLACE)
            return -EEXIST;
        call.arguments[0] = 0;
    }
    /* A new object's data is the loader's until it is given out, and its GOT for good. */
    bool is_data = protection == (PROT_READ | PROT_WRITE) && objects_have_started();
    const struct page_range *replaced = replaces ? range_at(request->start) : NULL;
    uint32_t region = request->is_loaders ? (is_data ? REGION_LOADER : NO_REGION)
                      : replaced          ? replaced->region
                                          : request->region;
    bool opens_later =
        protection && could_be_raced(region) && may_open_later(request, flags, protection);
    if (opens_later)
        call.arguments[2] = PROT_NONE;
    long result = opens_later && replace_at_once(request, flags, protection, region_key(region))
                      ? (long)request->start
                      : syscall_perform_locked(&call);
    if (result < 0)
        return result;
    uintptr_t start = (uintptr_t)result;
    size_t page_size = page_size_at(start), size = align_up(request->size, page_size);
    if (page_size > (size_t)expected)
        forbid(request, "its file was changed for one with larger pages");
    if (!replaces)
        require_not_set_aside(request, start, size);
    long error = opens_later ? sys(pkey_mprotect, start, size, protection, region_key(region)) : 0;
    if (error)
        sys(munmap, start, size);
    else if (opens_later && (flags & (MAP_POPULATE | MAP_LOCKED)))
        sys(madvise, start, size,
            (protection & PROT_WRITE) && !(flags & MAP_SHARED) ? MADV_POPULATE_WRITE
                                                               : MADV_POPULATE_READ);
    if (error || region == NO_REGION)
        ranges_remove(start, start + size);
    else
        region_take_locked(region, start, size, protection);
    return error ?: result;
}

static long protect(const struct request *request)
{
    int protection = (int)syscall_argument(request->registers, 2);
    if (fails_for_code(request, (uintptr_t)protection))
        return -EPERM;
    require_own(request, request->start, request->size);
    long result = syscall_perform_locked(request->registers);
    uintptr_t at = request->start, end = at + request->size;
    /* The kernel gives memory that is only executable a key of its own, so ours is put back. */
    for (const struct page_range *range;
         result == 0 && at < end && (range = range_from(at)) && range_low(range) < end;) {
        uintptr_t low = range_low(range) > at ? range_low(range) : at;
        at = range_high(range) < end ? range_high(range) : end;
        region_take_locked(range->region, low, at - low, protection & KEYED_PROTECTIONS);
    }
    return result;
}

static long remap(const struct request *request)
{
    size_t page_size = page_size_at(request->start), old_size = align_up(request->size, page_size);
    size_t size = align_up(syscall_argument(request->registers, 2), page_size);
    uintptr_t flags = syscall_argument(request->registers, 3);
    require_own(request, request->start, old_size ? old_size : size);
    struct registers call = *request->registers;
    /* With MREMAP_DONTUNMAP alone, the place is a hint. */
    if (flags & MREMAP_FIXED)
        require_own(request, call.arguments[4], size);
    else if (!may_choose(request, call.arguments[4], size))
        call.arguments[4] = 0;
    const struct page_range *found = range_at(request->start);
    struct page_range moved = found ? *found : (struct page_range){0};
    if (keys_have_cages && (moved.protection & PROT_EXEC))
        forbid(request, "with a cage, code cannot move");
    long result = syscall_perform_locked(&call);
    if (result < 0)
        return result;
    if ((uintptr_t)result != request->start || size > old_size)
        require_not_set_aside(request, (uintptr_t)result, size);
    if (!(flags & MREMAP_DONTUNMAP))
        ranges_remove(request->start, request->start + old_size);
    ranges_remove((uintptr_t)result, (uintptr_t)result + size);
    if (found)
        region_take_locked(moved.region, (uintptr_t)result, size, moved.protection);
    return result;
}

static long advise(const struct request *request)
{
    int advice = (int)syscall_argument(request->registers, 2);
    if (advice > MADV_WILLNEED && (advice < MADV_HUGEPAGE || advice > MADV_DODUMP))
        require_own(request, request->start, request->size);
    return syscall_perform_locked(request->registers);
}

static long move_break(const struct request *request)
{
    uintptr_t before = align_up((uintptr_t)sys(brk, 0), PAGE_BYTES);
    uintptr_t wanted = align_up(request->start, PAGE_BYTES);
    if (wanted && wanted < before)
        require_own(request, wanted, before - wanted);
    long result = syscall_perform_locked(request->registers);
    uintptr_t after = align_up((uintptr_t)result, PAGE_BYTES);
    ranges_remove(after, before);
    /* New pages hold no secret, so it is enough to throw away whatever has been written there. */
    if (after > before && could_be_raced(request->region))
        sys_map(before, after - before, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    if (after > before)
        region_take_locked(request->region, before, after - before, PROT_READ | PROT_WRITE);
    return result;
}

static long attach(const struct request *request)
{
    struct shmid_ds segment = {0};
    long result = syscall_perform_locked(request->registers);
    bool is_read_only = syscall_argument(request->registers, 2) & SHM_RDONLY;
    if (result < 0 || sys(shmctl, request->start, IPC_STAT, &segment) != 0)
        return result;
    size_t size = align_up(segment.shm_segsz, page_size_at((uintptr_t)result));
    require_not_set_aside(request, (uintptr_t)result, size);
    region_take_locked(request->region, (uintptr_t)result, size,
                       PROT_READ | (is_read_only ? 0 : PROT_WRITE));
    return result;
}

/* shmdt does not say how much it unmaps. */
static long unmap(const struct request *request, size_t size)
{
    require_own(request, request->start, size ? size : PAGE_BYTES);
    long result = size && keys_have_cages && object_at(request->start)
                      ? memory_retire(request->start, size)
                      : syscall_perform_locked(request->registers);
    uintptr_t end = request->start + size;
    while (result == 0 && !size && range_at(end) && is_unmapped(end, end + PAGE_BYTES))
        end += PAGE_BYTES;
    if (result == 0)
        ranges_remove(request->start, end);
    return result;
}

static long perform(const struct request *request)
{
    switch ((int)request->registers->result) {
    case SYS_mmap:
        return map(request);
    case SYS_mprotect:
        return protect(request);
    case SYS_mremap:
        return remap(request);
    case SYS_madvise:
        return advise(request);
    case SYS_brk:
        return move_break(request);
    case SYS_shmat:
        return attach(request);
    case SYS_shmdt:
        return unmap(request, 0);
    default:
        return request->size ? unmap(request, request->size)
                             : syscall_perform_locked(request->registers);
    }
}

long keys_map(const struct registers *registers)
{
    const struct context *context = context_current();
    int number = (int)registers->result;
    struct request request = {registers, syscall_argument(registers, 0),
                              syscall_argument(registers, 1), .role = context->role};
    /*
     * The runtime has not yet been told of the loader when that maps the first objects. A role with
     * all rights runs dlopen with no crossing.
     */
    request.is_loaders = request.role == ROLE_OF_RUNTIME ||
                         ((request.role % 2 || !role_is_guarded(request.role)) && object_loader() &&
                          object_holds(object_loader(), registers->saved.return_address));
    request.is_guarded = role_is_guarded(request.role) && !request.is_loaders;
    if (number == SYS_mmap || number == SYS_brk || number == SYS_shmat)
        request.region = region_for_new_pages(registers, request.role);
    uint64_t mask = keys_lock();
    long result = perform(&request);
    keys_unlock(mask);
    return result;
}
