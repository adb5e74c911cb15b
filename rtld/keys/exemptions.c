#include "rtld/keys/exemptions.h"

#include "rtld/core/imports.h"
#include "rtld/keys/caged.h"
#include "rtld/keys/copies.h"
#include "rtld/keys/regions.h"
#include "rtld/keys/runtime_data.h"

static bool is_unwinding(const struct access *access)
{
    static const char *const unwinders[] = {"_Unwind_RaiseException", "_Unwind_Resume*",
                                            "_Unwind_ForcedUnwind",   "_Unwind_Backtrace",
                                            "__g??_personality_v0",   NULL};
    const struct context *context = context_current();
    const struct compartment *code = compartment_at(access->pc);
    if (!compartment_of(context->current)->serves || (code && !code->serves))
        return false;
    /* The unwinder may have called on into libc, to run a cancelled thread's cleanups. */
    for (struct trusted_frame *frame = context->top; frame > context->bottom; frame--) {
        if (keys_entered_by(frame, unwinders))
            return true;
        if ((frame_flags(frame) & FRAME_SIGNAL) || !compartment_of(frame->caller)->serves)
            break;
    }
    return false;
}

static bool is_signals_description(uintptr_t address)
{
    const struct context *context = context_current();
    for (struct trusted_frame *frame = context->top; frame > context->bottom;
         frame = frame_before(frame))
        if ((frame_flags(frame) & FRAME_SIGNAL) && address - frame->callee_sp < SIGNAL_HEAD_BYTES)
            return true;
    return false;
}

/* All but the registers of the frame's caller. */
static bool frame_part_is_public(size_t offset)
{
    size_t word = align_down(offset, sizeof(uintptr_t));
    return word == offsetof(struct trusted_frame, saved.return_address) ||
           (word >= sizeof(struct saved_registers) && word < sizeof(struct trusted_frame) &&
            word != offsetof(struct trusted_frame, first_argument));
}

/* A program holds the one copy of each variable that it imports, on the pages of its own data. */
static enum exemption for_borrowed(const struct access *access)
{
    uintptr_t address = copies_origin(access->address);
    const struct object *object = object_at(address);
    const struct plan_symbol *borrowed =
        object ? object_symbol_at(object, PLAN_BORROWED, address) : NULL;
    if (!borrowed)
        return NOT_EXEMPT;
    uintptr_t end = object->base + borrowed->address + borrowed->size;
    if (address + arch_plain_size(access->pc) > end)
        return NOT_EXEMPT;
    const char *name = object_string(object, borrowed->name);
    if (!*name)
        return access->level == LEVEL_READ ? EXEMPT_OUTRIGHT : NOT_EXEMPT;
    struct compartment *definer = imports_definer_of(name);
    if (!definer)
        return NOT_EXEMPT;
    uint32_t home = region_of(definer, POLICY_REGION_DATA);
    if (region_level(home, access->role) >= access->level)
        return EXEMPT_OUTRIGHT;
    return home == REGION_RUNTIME ? EXEMPT_FOR_PLAIN_DATA : NOT_EXEMPT;
}

/* The loader and dlsym run in their caller's compartment, and take their locks by crossing. */
static bool is_runtimes_wish(const struct access *access)
{
    static const char *const locking[] = {"*pthread_mutex_*lock", NULL};
    const struct context *context = context_current();
    return access->role % 2 ||
           (compartment_of(context->current)->serves && context->top > context->bottom &&
            keys_entered_by(context->top, locking));
}

enum exemption exemption_for(const struct access *access)
{
    bool is_loader = object_at(access->pc) && object_at(access->pc) == object_loader();
    if (caged_runner() && !region_is_owned(access->region))
        return caged_exemption_for(access);
    if (caged_runner())
        return arch_plain_size(access->pc) && !runtime_holds(access->pc) &&
                       for_borrowed(access) == EXEMPT_OUTRIGHT
                   ? EXEMPT_OUTRIGHT
                   : NOT_EXEMPT;
    if (access->region == NO_REGION)
        return NOT_EXEMPT;
    /* A share of the program's data covers the variables that have been moved out of it. */
    uintptr_t origin = copies_origin(access->address);
    uint32_t home = origin == access->address ? NO_REGION : range_region_at(origin);
    if (home != NO_REGION && region_level(home, access->role) >= access->level)
        return EXEMPT_OUTRIGHT;
    if (region_is_runtimes(access->region))
        return is_loader || runtime_data_note_own_exception(access) ? EXEMPT_OUTRIGHT
                                                                    : EXEMPT_FOR_PLAIN_DATA;
    if (region_is_thrown(access->region))
        return access->role % 2 ? EXEMPT_OUTRIGHT : EXEMPT_FOR_PLAIN_DATA;
    /* The loader then writes its records too often to be stepped through. */
    if (access->region == REGION_LOADER && is_loader && keys_is_in_dlopen())
        return EXEMPT_UNTIL_CROSSING;
    /* The C library keeps locks and lists of threads there. */
    if (access->region == REGION_LOADER)
        return is_loader                  ? EXEMPT_OUTRIGHT
               : is_runtimes_wish(access) ? EXEMPT_FOR_BOOKKEEPING
                                          : NOT_EXEMPT;

    enum policy_rule_flag kind = regions[access->region].kind;
    bool reads = access->level == LEVEL_READ;
    if (kind == POLICY_REGION_DATA)
        return is_loader || (reads && is_unwinding(access)) ? EXEMPT_OUTRIGHT
                                                            : for_borrowed(access);
    if (reads && is_signals_description(access->address))
        return EXEMPT_OUTRIGHT;
    return reads && kind == POLICY_REGION_STACK && is_unwinding(access) ? EXEMPT_OUTRIGHT
                                                                        : NOT_EXEMPT;
}

/* Other unwinders, and walkers of frame pointers, may read what tells them no secret. */
enum exemption exemption_for_frame(const struct access *access)
{
    struct context *context = context_current();
    if (access->level == LEVEL_WRITE || caged_runner() || arch_is_attempting(access->pc))
        return NOT_EXEMPT;
    if (context->role % 2 && is_unwinding(access)) {
        context->role |= UNWINDING_ROLES;
        return EXEMPT_UNTIL_CROSSING;
    }
    size_t offset = access->address % sizeof(struct trusted_frame);
    const struct trusted_frame *frame = (const void *)(access->address - offset);
    size_t size = runtime_holds(access->pc) ? 1 : arch_plain_size(access->pc);
    if (size && frame_part_is_public(offset) && frame_part_is_public(offset + size - 1))
        return EXEMPT_OUTRIGHT;
    /* Another thread's frame could be another call's by the time that it is read. */
    if (offset >= sizeof frame->saved ||
        !(context_has_frame(context, (uintptr_t)frame) ||
          context_has_frame(thread_self()->home, (uintptr_t)frame)))
        return NOT_EXEMPT;
    uint32_t stack = range_region_at(frame->caller_sp);
    return !role_is_kept_from(access->role, frame->caller_role) ||
                   (region_is_owned(stack) && region_level(stack, access->role) != LEVEL_NONE)
               ? EXEMPT_OUTRIGHT
               : NOT_EXEMPT;
}

bool exemption_allows(enum exemption exemption, const uintptr_t *word, uintptr_t before)
{
    if (exemption == EXEMPT_FOR_BOOKKEEPING && object_at(before) &&
        object_at(before) != object_loader())
        return false;
    return runtime_data_may_change(before, *word) && !runtime_data_spoils_stream(word, before);
}
