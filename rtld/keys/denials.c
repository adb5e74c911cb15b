#include "rtld/keys/denials.h"

#include "rtld/blocks/find.h"
#include "rtld/core/lock.h"
#include "rtld/core/site_names.h"
#include "rtld/core/unwind.h"
#include "rtld/core/violation.h"
#include "rtld/keys/copies.h"
#include "rtld/keys/ranges.h"
#include "rtld/keys/regions.h"

#define DETAIL_BYTES 512

static const char *region_name(enum policy_rule_flag kind)
{
    return kind == POLICY_REGION_STACK ? "stack" : kind == POLICY_REGION_DATA ? "data" : "heap";
}

/* `site` holds the region's, and receives that of a heap block. */
static void describe_address(char *text, uintptr_t address, struct site_names *site)
{
    uintptr_t origin = copies_origin(address);
    const struct object *object = object_at(origin);
    const struct plan_symbol *symbol =
        object ? object_symbol_at(object, PLAN_SYMBOLS, origin) : NULL;
    struct block_origin block;
    if (block_origin_of(address, &block)) {
        site_spell(block.site, site);
        text_format(text, DETAIL_BYTES, "0x%lx is %lu bytes into a block of %lu, allocated at %s",
                    address, address - block.start, block.size,
                    *site_name(site) ? site_name(site) : "an unknown place");
    } else if (symbol) {
        text_format(text, DETAIL_BYTES, "0x%lx is %lu bytes into %s", address,
                    origin - object->base - symbol->address, object_string(object, symbol->name));
    } else if (object) {
        text_format(text, DETAIL_BYTES, "0x%lx is %s+0x%lx", address, object->name,
                    address - object->base + object->plan.link_base);
    } else if (*site_name(site)) {
        text_format(text, DETAIL_BYTES, "0x%lx is in a mapping made at %s", address,
                    site_name(site));
    } else {
        text_format(text, DETAIL_BYTES, "the address is 0x%lx", address);
    }
}

static void describe_access(char *text, uintptr_t address, uintptr_t pc, struct site_names *site)
{
    struct site_names code;
    site_spell(pc, &code);
    describe_address(text, address, site);
    size_t used = strlen(text);
    if (!pc)
        text_format(text + used, DETAIL_BYTES - used,
                    "; it was passed to a function or the kernel");
    else if (*site_name(&code))
        text_format(text + used, DETAIL_BYTES - used, "; the instruction is at %s",
                    site_name(&code));
}

/* The oldest crossing that was made below the address, on its stack. */
static struct trusted_frame *crossing_below(struct context *context, uintptr_t address)
{
    struct trusted_frame *found = NULL;
    for (struct trusted_frame *frame = context->top; frame > context->bottom;
         frame = frame_before(frame)) {
        const struct stack *stack = context_stack(context, frame->caller);
        if (stack_holds(stack, address) && frame->caller_sp <= address &&
            stack_holds(stack, frame->caller_sp) &&
            stack_holds(stack, frame_before(frame)->callee_sp))
            found = frame;
    }
    return found && !(frame_flags(found) & FRAME_SIGNAL) ? found : NULL;
}

static size_t list_lenders(struct trusted_frame *frame, const struct access *access,
                           uintptr_t lenders[MOST_LENDERS])
{
    uintptr_t last = frame_before(frame)->callee_sp;
    size_t count = 0;
    for (struct unwinding at = unwind_caller_of(frame); at.sp <= last && count < MOST_LENDERS;) {
        uintptr_t pc = at.pc - 1;
        const struct object *object = object_at(pc);
        if (!object ||
            !unwind_step(&at, object_row(object, PLAN_SAVES, struct plan_saves, pc), last))
            break;
        uintptr_t function = object_lender_at(object, pc);
        /* The oldest function's arguments were copied along with it. */
        if ((access->address < at.sp || at.sp > last) && function &&
            object_compartment_at(object, pc) == regions[access->region].owner)
            lenders[count++] = function;
    }
    return count;
}

/* Another thread's frames may change meanwhile, but the lock keeps its stacks mapped. */
size_t denial_find_lenders(const struct access *access, uintptr_t lenders[MOST_LENDERS])
{
    struct trusted_frame *frame = crossing_below(context_current(), access->address);
    if (frame)
        return list_lenders(frame, access, lenders);
    uint64_t mask = runtime_lock();
    for (const struct thread *each = threads_first(); each && !frame; each = each->next)
        frame = crossing_below(each->home, access->address);
    size_t count = frame ? list_lenders(frame, access, lenders) : 0;
    runtime_unlock(mask);
    return count;
}

void deny_share(const struct access *access)
{
    const struct region *region = &regions[access->region];
    char detail[DETAIL_BYTES];
    struct site_names site;
    site_spell(region->kind == POLICY_REGION_HEAP ? region->site : 0, &site);
    describe_access(detail, access->address, access->pc, &site);
    char lent[SITE_NAME_BYTES];
    uintptr_t lenders[MOST_LENDERS];
    site_spell_start(region->kind != POLICY_REGION_STACK    ? access->address
                     : denial_find_lenders(access, lenders) ? lenders[0]
                                                            : 0,
                     lent);
    violation_deny(
        &(struct denial){.kind = access->level == LEVEL_WRITE ? DENIED_WRITE : DENIED_READ,
                         .symbol = region_name(region->kind),
                         .subject = role_holder(access->role)->name,
                         .owner = region->owner->name,
                         .site = region->kind != POLICY_REGION_HEAP ? lent
                                 : region->peer                     ? ""
                                                                    : site_name(&site),
                         .detail = detail});
}

void deny_outright(uintptr_t address, uintptr_t pc, enum level level)
{
    uint64_t mask = keys_lock();
    const struct page_range *range = range_at(address);
    /* The first thread's stack and TLS are common, and in no range. */
    bool is_common = level == LEVEL_WRITE && caged_runner() && !runtime_holds(address) &&
                     (!range || range->region < REGION_LOADER);
    const char *what = is_common                        ? "writing common memory"
                       : !range                         ? "using Cloison's own state"
                       : range->region == REGION_LOADER ? "writing the loader's data"
                       : region_is_runtimes(range->region) || object_at(address)
                           ? "changing a pointer that the C runtime follows"
                           : "using another compartment's memory";
    keys_unlock(mask);
    char detail[DETAIL_BYTES];
    struct site_names site = {0};
    describe_access(detail, address, pc, &site);
    violation_deny(&(struct denial){.kind = DENIED_OUTRIGHT,
                                    .symbol = what,
                                    .subject = role_holder(context_current()->role)->name,
                                    .owner = "",
                                    .detail = detail});
}
