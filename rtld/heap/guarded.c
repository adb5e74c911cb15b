#include "rtld/heap/guarded.h"

#include "rtld/blocks/find.h"
#include "rtld/heap/heap.h"
#include "rtld/heap/lock.h"
#include "rtld/keys/denials.h"

typedef void *allocating_function(uintptr_t, uintptr_t);
static allocating_function *plain_functions[KNOWN_COUNT];

/* Freeing a block changes it and reallocating reads it, so only one who may write it can. */
static void require_block(uintptr_t pointer, struct heap_call *request)
{
    struct block block;
    if (!block_find(pointer, &block) || block.seen.state != BLOCK_LIVE)
        return;
    request->site = block.seen.allocated;
    uint32_t region = site_region(request->site);
    uint32_t role = context_current()->role;
    if (heap_call_hands_over(request))
        request->site = 0;
    if (region_level(region, role) == LEVEL_WRITE)
        return;
    uintptr_t origin = heap_call_origin(request);
    /* As a thread ends, the C library calls the destructors of everyone's keys: often just free. */
    if (request->function == KNOWN_FREE && context_current()->top == context_current()->bottom &&
        !role_holder(role)->is_confined && compartment_at(origin) == libc_compartment())
        return;
    if (region != REGION_LOADER)
        rights_require(block.start, 1, true);
    else if (!runtime_holds(origin) && compartment_at(origin) != libc_compartment())
        deny_outright(block.start, origin);
}

uintptr_t guarded_serve(unsigned known, uintptr_t first, uintptr_t second, uintptr_t from)
{
    if (known >= KNOWN_COUNT || !plain_functions[known] || known == KNOWN_POSIX_MEMALIGN)
        arch_trap();
    struct heap_thread *self = thread_self()->heap;
    struct heap_call outer = self->request;
    struct heap_call request = {.from = from, .function = known};
    /* The loader had an allocator of its own until the C library was ready. */
    bool is_foreign = known == KNOWN_FREE && first - space_start >= SPACE_BYTES &&
                      object_holds(object_loader(), heap_call_origin(&request));
    if (known == KNOWN_FREE || known == KNOWN_REALLOC)
        require_block(first, &request);
    self->request = request;
    void *result = is_foreign ? NULL : plain_functions[known](first, second);
    self->request = outer;
    return (uintptr_t)result;
}

static inline __attribute__((always_inline)) void *call(enum known_function known, uintptr_t first,
                                                        uintptr_t second)
{
    return (void *)arch_enter(first, second, (uintptr_t)__builtin_return_address(0),
                              FIRST_HEAP_ENTRY + known);
}

#define GUARDED_FUNCTIONS(X)                                                                       \
    X(MALLOC)                                                                                      \
    X(CALLOC) X(REALLOC) X(FREE) X(ALIGNED_ALLOC) X(MEMALIGN) X(VALLOC) X(PVALLOC) X(USABLE_SIZE)

#define DEFINE(name)                                                                               \
    static void *guarded_##name(uintptr_t first, uintptr_t second)                                 \
    {                                                                                              \
        return call(KNOWN_##name, first, second);                                                  \
    }
GUARDED_FUNCTIONS(DEFINE)

/* The result is stored with the caller's rights. */
static int guarded_posix_memalign(void **result, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)))
        return EINVAL;
    void *block = call(KNOWN_MEMALIGN, alignment, size);
    if (block)
        *result = block;
    return block ? 0 : ENOMEM;
}

uintptr_t guarded_function(enum known_function known, uintptr_t plain)
{
#define ROW(name) [KNOWN_##name] = guarded_##name,
    static allocating_function *const guarded[KNOWN_COUNT] = {GUARDED_FUNCTIONS(ROW)};
    plain_functions[known] = (allocating_function *)plain;
    return known == KNOWN_POSIX_MEMALIGN ? (uintptr_t)guarded_posix_memalign
                                         : (uintptr_t)guarded[known];
}

void *heap_allocate_shared(size_t size, const struct compartment *peer, uintptr_t from)
{
    struct heap_thread *self = thread_self()->heap;
    struct heap_call outer = self->request;
    self->request = (struct heap_call){.from = from, .peer = peer};
    void *block = plain_functions[KNOWN_MALLOC](size, 0);
    self->request = outer;
    return block;
}
