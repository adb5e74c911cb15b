#include "rtld/heap/uncrossed.h"

#include "rtld/blocks/find.h"
#include "rtld/heap/slabs.h"

static struct way_on {
    uintptr_t stub, plain;
} to_malloc, to_free;

static struct attempt go_on(const struct way_on *way)
{
    bool must_cross = gate_open_to((const uint8_t *)way->stub) &&
                      compartment_of(context_current()->current) != libc_compartment();
    return (struct attempt){must_cross ? way->stub + GATE_SAVE : way->plain, false};
}

/* After a jump that no hook has seen, only a crossing finds out who is running. */
static uint32_t site_for(uintptr_t sp, uintptr_t fp)
{
    struct context *context = context_current();
    return stack_holds(context_stack(context, context->current), sp) ? site_known_for(sp, fp) : 0;
}

static __attribute__((used)) struct attempt try_malloc(uintptr_t size, uintptr_t unused,
                                                       uintptr_t sp, uintptr_t fp)
{
    (void)unused;
    uint32_t site = size < LARGEST_SLAB_SLOT ? site_for(sp, fp) : 0;
    void *block = site ? slab_allocate_in_range(size, site) : NULL;
    return block ? (struct attempt){(uintptr_t)block, true} : go_on(&to_malloc);
}

static __attribute__((used)) struct attempt try_free(uintptr_t pointer, uintptr_t unused,
                                                     uintptr_t sp, uintptr_t fp)
{
    (void)unused;
    struct block block;
    bool is_usual = block_find(pointer, &block) && block.start == pointer && block.pool &&
                    !block.pool->is_paged && block.seen.state == BLOCK_LIVE &&
                    canary_is_whole(&block);
    uint32_t site = is_usual ? site_for(sp, fp) : 0;
    return !pointer || (site && slab_free_in_batch(&block, site)) ? (struct attempt){0, true}
                                                                  : go_on(&to_free);
}

ARCH_ATTEMPTING_FUNCTION(uncrossed_malloc, try_malloc, arch_jump_to_result)
ARCH_ATTEMPTING_FUNCTION(uncrossed_free, try_free, arch_jump_to_result)

uintptr_t uncrossed_body(const struct object *libc, enum known_function known, uintptr_t plain)
{
    if (session->heap != HEAP_QUARANTINE || (known != KNOWN_MALLOC && known != KNOWN_FREE))
        return plain;
    /* Another namespace's C library may be unloaded, so calls cross by the first one's gate. */
    struct way_on *way = known == KNOWN_MALLOC ? &to_malloc : &to_free;
    if (!way->stub)
        *way = (struct way_on){object_stub_of(libc, object_known(libc, known)), plain};
    return (uintptr_t)(known == KNOWN_MALLOC ? uncrossed_malloc : uncrossed_free);
}
