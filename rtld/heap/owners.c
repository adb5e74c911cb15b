#include "rtld/heap/owners.h"

#include "rtld/core/shortage.h"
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

static uint32_t add_site(uint64_t key, uint32_t variant, uint32_t region)
{
    chunks_add_region(region);
    uint32_t number = site_add(key, variant, region);
    if (!number && sites_are_full())
        refuse("cannot tell the owners of more than %u allocation sites", 1U << SITE_BITS);
    if (!number)
        refuse("cannot keep track of another allocation site: %s", shortage_cause());
    return number;
}

/*
 * The call that has led to a wrapper such as xmalloc, perhaps from another compartment. Outside the
 * runtime no site can be added, and another's stack may be closed; the answer is then 0.
 */
static inline __attribute__((always_inline)) uint32_t
site_behind_wrappers(uint32_t number, struct caller caller, bool is_inside)
{
    const struct context *context = context_current();
    /* A wrapper that has jumped to the allocator has left no frame. */
    bool has_jumped = is_inside && caller.at.pc == trampolines.landing;
    for (int depth = 0; depth < MOST_WRAPPERS && (site_wrapper(number) || (has_jumped && !depth));
         depth++) {
        if (!is_inside && caller.word.stack_offset != context->current.stack_offset)
            return 0;
        if (!region_is_owned(site_region(number)) ||
            (site_wrapper(number) && !caller_step(&caller, site_wrapper(number))))
            break;
        if (!is_inside && caller.at.pc == trampolines.landing && !rights_cover_frames())
            return 0;
        while (caller.at.pc == trampolines.landing && frame_is_call(context, caller.entry))
            caller = caller_of(caller.entry);
        uint64_t key = site_key(role_holder(context->role)->word.id, caller.at.pc);
        uint32_t variant = VARIANT_BEHIND_WRAPPER | number, outer = site_find(key, variant);
        if (!outer && !is_inside)
            return 0;
        if (!outer && !object_at(caller.at.pc))
            break;
        number = outer ?: add_site(key, variant, region_behind(site_region(number), caller.at.pc));
    }
    return number;
}

uint32_t owners_site(void)
{
    const struct heap_call *request = &thread_self()->heap->request;
    if (request->site)
        return request->site;
    struct trusted_frame *client = keys_client_frame();
    struct caller caller = client ? caller_of(client) : (struct caller){0};
    if (client && client == context_current()->top && request->from == trampolines.landing)
        caller_leave_passing(&caller, true);
    uintptr_t site = request->peer ? request->from : keys_site_under(caller.entry, caller.at.pc);
    uint64_t key = site_key(role_holder(context_current()->role)->word.id, site);
    uint32_t variant = variant_of(request), number = site_find(key, variant);
    if (!number)
        number = add_site(key, variant, choose_region(request, variant, client, site));
    return client && !request->peer ? site_behind_wrappers(number, caller, true) : number;
}

uint32_t owners_known_site(uintptr_t sp, uintptr_t fp)
{
    struct caller caller = caller_at(sp, fp);
    const struct compartment *running = compartment_of(caller.word);
    if (running->serves) {
        if (running == libc_compartment() || object_holds(object_loader(), caller.at.pc) ||
            word_stack_index(caller.word) <= STACK_NATIVE)
            return 0;
        /* It runs on its client's stack, whose top lies a word below the return address. */
        caller.at.pc = ((const uintptr_t *)context_stack(context_current(), caller.word)->top)[1];
    } else if (!caller_leave_passing(&caller, false)) {
        return 0;
    }
    uint32_t number =
        site_find(site_key(role_holder_id(context_current()->role), caller.at.pc), VARIANT_DIRECT);
    return running->serves && site_wrapper(number) ? 0
                                                   : site_behind_wrappers(number, caller, false);
}
