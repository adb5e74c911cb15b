#include "rtld/heap/guarded.h"

#include "rtld/blocks/find.h"
#include "rtld/core/overlay.h"
#include "rtld/heap/heap.h"
#include "rtld/heap/in_caller.h"
#include "rtld/heap/lock.h"
#include "rtld/heap/report.h"
#include "rtld/keys/denials.h"

typedef void *allocating_function(uintptr_t, uintptr_t);
static allocating_function *plain_functions[KNOWN_COUNT];
static uintptr_t gate_bodies[KNOWN_COUNT];

/* Freeing a block changes it and reallocating reads it, so only one who may write it can. */
static void require_block(uintptr_t pointer, struct heap_call *request)
{
    struct block block;
    const char *name = request->function == KNOWN_FREE ? "free" : "realloc";
    /* Now, since another thread may make it a live block that has not been checked. */
    if (!block_find(pointer, &block) || block.seen.state != BLOCK_LIVE)
        report_bad_pointer(pointer, name, true);
    request->site = block.seen.allocated;
    uint32_t region = site_region(request->site);
    uint32_t role = context_current()->role;
    if (request->function == KNOWN_REALLOC && heap_call_hands_over(request))
        request->site = 0;
    if (region_level(region, role) == LEVEL_WRITE)
        return;
    uintptr_t origin = heap_call_origin(request);
    if (region != REGION_LOADER || caged_runner())
        rights_require(pointer, 1, true);
    else if (!runtime_holds(origin) && compartment_at(origin) != libc_compartment())
        deny_outright(pointer, origin, LEVEL_WRITE);
}

static inline uintptr_t serve(struct heap_thread *self, unsigned known, uintptr_t first,
                              uintptr_t second, uintptr_t from)
{
    struct heap_call outer = self->request, *request = &self->request;
    *request = (struct heap_call){.from = from, .function = known};
    /* The loader had an allocator of its own until the C library was ready. */
    bool is_foreign = known == KNOWN_FREE && first - space_start >= SPACE_BYTES &&
                      object_holds(object_loader(), heap_call_origin(request));
    if ((known == KNOWN_FREE || known == KNOWN_REALLOC) && first && !is_foreign)
        require_block(first, request);
    void *result = is_foreign ? NULL : plain_functions[known](first, second);
    self->request = outer;
    return (uintptr_t)result;
}

/*
 * A crossing would change the rights four more times, so the allocator's gates are light. The frame
 * that says who called is pushed here instead, where all rights are held anyway.
 */
uintptr_t guarded_serve(unsigned known, uintptr_t first, uintptr_t second, uintptr_t from)
{
    if (known >= KNOWN_COUNT || !plain_functions[known] || known == KNOWN_POSIX_MEMALIGN)
        arch_trap();
    const struct thread *thread = thread_self();
    struct context *context = context_current();
    const union compartment_word caller = context->current, libc = libc_compartment()->word;
    if (caller.id == libc.id || context_is_outside(context) ||
        from != thread->own_stack->saved.return_address)
        return serve(thread->heap, known, first, second, from);

    struct trusted_frame *frame = context->top + 1;
    frame->saved = thread->own_stack->saved;
    frame->caller_sp = frame->callee_sp = thread->own_stack->caller_sp;
    frame->caller = caller;
    frame->caller_top = context_stack(context, caller)->top;
    frame->caller_role = context->role;
    frame->flags = 0;
    frame->entered = gate_bodies[known];
    IN_ORDER();
    context->top = frame;
    IN_ORDER();
    context->current.all = word_on_stack(libc, word_stack_index(caller)).all;
    context->role |= !caged_runner();
    uintptr_t result = serve(thread->heap, known, first, second, trampolines.landing);
    context->current.all = caller.all;
    context->role = frame->caller_role;
    IN_ORDER();
    context->top = frame - 1;
    return result;
}

uintptr_t guarded_free_as(uint32_t role, uintptr_t pointer, uintptr_t from)
{
    uint32_t running = context_current()->role;
    context_current()->role = role;
    guarded_serve(KNOWN_FREE, pointer, 0, from);
    context_current()->role = running;
    return 0;
}

#define GUARDED_FUNCTIONS(X)                                                                       \
    X(MALLOC)                                                                                      \
    X(CALLOC) X(REALLOC) X(FREE) X(ALIGNED_ALLOC) X(MEMALIGN) X(VALLOC) X(PVALLOC) X(USABLE_SIZE)

#define DEFINE(name) ARCH_ENTERING_FUNCTION(guarded_##name, FIRST_HEAP_ENTRY + KNOWN_##name)
GUARDED_FUNCTIONS(DEFINE)

#define ATTEMPTED_FUNCTIONS(X) X(MALLOC, malloc) X(CALLOC, calloc) X(REALLOC, realloc) X(FREE, free)

#define DEFINE_ATTEMPT(name, function)                                                             \
    ARCH_ATTEMPTING_FUNCTION(attempting_##name, in_caller_##function, guarded_##name)
ATTEMPTED_FUNCTIONS(DEFINE_ATTEMPT)

bool guarded_replace(const struct object *libc, enum known_function known, uintptr_t plain)
{
#define ROW(name) [KNOWN_##name] = guarded_##name,
    static void (*const guarded[KNOWN_COUNT])(void) = {GUARDED_FUNCTIONS(ROW)};
#define ATTEMPT_ROW(name, function) [KNOWN_##name] = attempting_##name,
    static void (*const attempting[KNOWN_COUNT])(void) = {ATTEMPTED_FUNCTIONS(ATTEMPT_ROW)};
    void (*replacement)(void) =
        record_pages && attempting[known] ? attempting[known] : guarded[known];
    plain_functions[known] = (allocating_function *)plain;
    /* Another namespace's C library may be unloaded, so a frame names the first one's gate. */
    if (!gate_bodies[known])
        gate_bodies[known] = object_stub_of(libc, object_known(libc, known)) + GATE_BODY;
    return overlay_replace(libc, known, (uintptr_t)replacement ?: plain, replacement != NULL);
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
