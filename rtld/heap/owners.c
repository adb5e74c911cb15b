#include "rtld/heap/owners.h"

#include "rtld/core/shortage.h"
#include "rtld/core/unwind.h"
#include "rtld/heap/chunks.h"

/* What tells sites apart besides the client's call. A peer's is its id after these. */
enum variant {
    VARIANT_DIRECT,
    VARIANT_LOADER,
    VARIANT_THREAD_LOCAL,
    VARIANT_STATELESS, /* Within a function that has only its caller's rights. */
    FIRST_PEER_VARIANT,
};
/* The C runtime's own calls are told apart by their addresses. */
#define VARIANT_WITHIN_RUNTIME 0x80000000U
/* Plus the number of the wrapper's own site. */
#define VARIANT_BEHIND_WRAPPER 0x40000000U
#define MOST_WRAPPERS 8

static bool was_entered_with(const struct trusted_frame *frame, uint8_t trait)
{
    return frame && object_with_stub(frame->entered) &&
           (gate_record_of(frame->entered)->traits & trait);
}

uintptr_t heap_call_origin(const struct heap_call *request)
{
    return request->from == trampolines.landing ? context_current()->top->saved.return_address
                                                : request->from;
}

/* Closing a stream from open_memstream trims its buffer. */
bool heap_call_hands_over(const struct heap_call *request)
{
    static const char *const closing[] = {"fclose", NULL};
    return request->function == KNOWN_REALLOC && site_region(request->site) == REGION_RUNTIME &&
           (request->from == trampolines.landing ||
            keys_entered_by(context_current()->top, closing));
}

bool owners_is_handing_over(void)
{
    return !thread_self()->heap->request.site;
}

static uint32_t variant_of(const struct heap_call *request)
{
    if (request->peer)
        return FIRST_PEER_VARIANT + request->peer->word.id;
    uintptr_t origin = heap_call_origin(request);
    /*
     * Outside dlopen, the loader takes blocks of TLS with malloc, and its own records with calloc.
     */
    if (object_holds(object_loader(), origin))
        return request->function == KNOWN_CALLOC || thread_self()->is_loading
                   ? VARIANT_LOADER
                   : VARIANT_THREAD_LOCAL;
    if (request->from == trampolines.landing)
        return VARIANT_DIRECT;
    if (roles[context_current()->role].flags & ROLE_IS_CONFINED)
        return VARIANT_STATELESS;
    return VARIANT_WITHIN_RUNTIME | (uint32_t)(origin * 31 + context_current()->top->entered);
}

/* A stream's buffer serves all its users, whichever call came to need it. */
static bool is_for_stream(uintptr_t origin)
{
    const struct object *libc = object_at(origin);
    const struct plan_symbol *function = libc ? object_symbol_at(libc, PLAN_SYMBOLS, origin) : NULL;
    return function && libc->base + function->address == object_known(libc, KNOWN_STREAM_BUFFER);
}

static uint32_t choose_region(const struct heap_call *request, uint32_t variant,
                              const struct trusted_frame *client, uintptr_t site)
{
    const struct context *context = context_current();
    struct compartment *owner = role_holder(context->role);
    if (request->peer)
        return region_of_pair(owner, request->peer);
    if (variant == VARIANT_LOADER || variant == VARIANT_THREAD_LOCAL)
        return variant == VARIANT_LOADER ? REGION_LOADER : REGION_COMMON;
    if (keys_is_libcs_own_call(site))
        return REGION_RUNTIME;
    if (variant == VARIANT_DIRECT && was_entered_with(client, GATE_THROWS))
        return REGION_THROWN;
    bool is_runtimes = (variant & VARIANT_WITHIN_RUNTIME) &&
                       (context->top == context->bottom || is_for_stream(request->from) ||
                        !was_entered_with(context->top, GATE_ALLOCATES_FOR_CALLER));
    return is_runtimes ? REGION_RUNTIME : region_of_site(owner, site, false);
}

static uint32_t add_site(struct site site, uint32_t variant, uint32_t region)
{
    chunks_add_region(region);
    uint32_t number = site_add(site, variant, region);
    if (!number && sites_are_full())
        refuse("cannot tell the owners of more than %u allocation sites", 1U << SITE_BITS);
    if (!number)
        refuse("cannot keep track of another allocation site: %s", shortage_cause());
    return number;
}

/* The call that has led to a wrapper such as xmalloc, perhaps from another compartment. */
static uint32_t site_behind_wrappers(uint32_t number, struct trusted_frame *frame)
{
    struct context *context = context_current();
    struct unwinding at = unwind_caller_of(frame);
    for (int depth = 0; depth < MOST_WRAPPERS && site_wrapper(number); depth++) {
        const struct stack *stack = context_stack(context, frame->caller);
        uintptr_t last = frame_before(frame)->callee_sp;
        if (!stack_holds(stack, at.sp) || !stack_holds(stack, last) ||
            !unwind_step(&at, site_wrapper(number), last))
            break;
        while (at.pc == trampolines.landing && frame_is_call(context, frame_before(frame)))
            at = unwind_caller_of(frame = frame_before(frame));
        struct site site = {at.pc, role_holder(context->role)};
        uint32_t variant = VARIANT_BEHIND_WRAPPER | number, outer = site_find(site, variant);
        if (!outer && !object_at(at.pc))
            break;
        number = outer ?: add_site(site, variant, region_behind(site_region(number), at.pc));
    }
    return number;
}

uint32_t owners_site(void)
{
    const struct heap_call *request = &thread_self()->heap->request;
    if (request->site)
        return request->site;
    struct trusted_frame *client = keys_client_frame();
    struct site site = {request->peer ? request->from : keys_call_site(client),
                        role_holder(context_current()->role)};
    uint32_t variant = variant_of(request), number = site_find(site, variant);
    if (!number)
        number =
            add_site(site, variant, choose_region(request, variant, client, site.return_address));
    return site_wrapper(number) && client && !request->peer && region_is_owned(site_region(number))
               ? site_behind_wrappers(number, client)
               : number;
}
