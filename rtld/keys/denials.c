#include "rtld/keys/denials.h"

#include "rtld/blocks/find.h"
#include "rtld/core/lock.h"
#include "rtld/core/site_names.h"
#include "rtld/core/violation.h"
#include "rtld/keys/copies.h"
#include "rtld/keys/ranges.h"
#include "rtld/keys/regions.h"
#include "rtld/keys/watching.h"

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

static void note_wrappers(const struct region *region)
{
    struct site_names outer, inner;
    for (; region->parent; region = &regions[region->parent]) {
        site_spell(region->site, &outer);
        site_spell(regions[region->parent].site, &inner);
        violation_note(NOTED_WRAPPER, "", region->owner->name, site_name(&outer),
                       site_name(&inner));
    }
}

void deny_share(const struct access *access)
{
    const struct region *region = &regions[access->region];
    char detail[DETAIL_BYTES];
    struct site_names site;
    site_spell(region->kind == POLICY_REGION_HEAP ? region->site : 0, &site);
    describe_access(detail, access->address, access->pc, &site);
    char lent[SITE_NAME_BYTES];
    site_spell_start(
        region->kind == POLICY_REGION_STACK ? watching_lender_of(access) : access->address, lent);
    if (region->kind == POLICY_REGION_HEAP)
        note_wrappers(region);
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

void deny_outright(uintptr_t address, uintptr_t pc)
{
    uint64_t mask = keys_lock();
    const struct page_range *range = range_at(address);
    /* The first thread's stack and TLS are common, and in no range. */
    bool is_common =
        caged_runner() && !runtime_holds(address) && (!range || range->region < REGION_LOADER);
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
