#include "tools/lib/analysis/wrappers.h"
#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

#define STRING_CAPACITY_OFFSET 16

/* With a bit for each argument on which the size depends. */
static const struct {
    const char *glob;
    unsigned sizes;
} allocators[] = {{"malloc", 1},         {"calloc", 3},        {"realloc", 2},  {"reallocarray", 6},
                  {"posix_memalign", 4}, {"aligned_alloc", 2}, {"memalign", 2}, {"*valloc", 1},
                  {"str*dup", 3},        {"wcsdup", 1},        {"_Zn[wa]m*", 1}};

static unsigned sizes_of(const char *name)
{
    for (size_t i = 0; *name && i < sizeof allocators / sizeof *allocators; i++)
        if (fnmatch(allocators[i].glob, name, 0) == 0)
            return allocators[i].sizes;
    return 0;
}

bool wrappers_is_allocator(const char *name)
{
    return sizes_of(name);
}

/* An unknown function may take one argument, so a later one counts only if it was put there. */
static bool has_callers_size(const struct listing *listing, const struct step *call)
{
    unsigned sizes = sizes_of(step_import(call));
    bool is_callers = false;
    for (int i = 0; i < 3; i++) {
        if (sizes && !(sizes >> i & 1))
            continue;
        origin_list origins = origins_of_argument(listing, call, i);
        list_each (origin, &origins)
            is_callers |= origin->kind == ORIGIN_ARGUMENT
                              ? sizes || !i || origin->value != i
                              : (sizes || !i) && origin->kind != ORIGIN_NUMBER &&
                                    origin->kind != ORIGIN_OBJECT &&
                                    origin->kind != ORIGIN_VARIABLE && origin->kind != ORIGIN_FIELD;
    }
    return is_callers;
}

static bool only_fills(const struct step *call)
{
    return call->slot && fnmatch("@(?(__)@(mem|str|stp)*|*bzero*|free|malloc_usable_size|madvise)",
                                 step_import(call), FNM_EXTMATCH) == 0;
}

/* memcpy and its like return their first argument. */
static bool is_block(const struct listing *listing, const struct step *step, int64_t index)
{
    origin_list origins =
        origins_of(listing, step, (struct operand){OPERAND_HOLDER, arch_holders.result, false, 0});
    bool is_found = false;
    list_each (origin, &origins) {
        const struct step *giver =
            origin->kind == ORIGIN_RESULT ? &listing->steps.items[origin->value] : NULL;
        is_found |=
            giver && (origin->value == index ||
                      (only_fills(giver) && origins_include(origins_of_argument(listing, giver, 0),
                                                            ORIGIN_RESULT, index)));
    }
    return is_found;
}

static bool is_returned(const struct listing *listing, int64_t index)
{
    list_each (step, &listing->steps)
        if (step->kind == STEP_RETURN
                ? is_block(listing, step, index)
                : step->branches && only_fills(step) &&
                      origins_include(origins_of_argument(listing, step, 0), ORIGIN_RESULT, index))
            return true;
    return false;
}

static bool is_kept(const struct listing *listing, const struct step *call)
{
    int64_t index = call - listing->steps.items;
    list_each (step, &listing->steps) {
        if (step->stored_bytes >= sizeof(uint64_t) && step->to.kind != OPERAND_FRAME &&
            origins_include(origins_of(listing, step, step->from), ORIGIN_RESULT, index) &&
            !origins_include(origins_of_destination(listing, step), ORIGIN_RESULT, index))
            return true;
        for (int i = 0; i < 2 && step->slot && !only_fills(step) && !sizes_of(step_import(step));
             i++)
            if (origins_include(origins_of_argument(listing, step, i), ORIGIN_RESULT, index))
                return true;
    }
    return false;
}

static bool is_set_up(const struct listing *listing, const struct step *call)
{
    int64_t index = call - listing->steps.items;
    list_each (step, &listing->steps)
        if (step->stored_bytes && step->to.kind == OPERAND_HOLDER
                ? step->from.kind != OPERAND_NUMBER && !step->second.kind &&
                      origins_include(origins_of_destination(listing, step), ORIGIN_RESULT, index)
                : listing_calls(listing, step) && !only_fills(step) &&
                      origins_include(origins_of_argument(listing, step, 0), ORIGIN_RESULT, index))
            return true;
    return false;
}

/* Whether the function stores the pointer in a block that it returns. */
static bool returns_handle_of(const struct listing *listing, enum origin_kind kind, int64_t value)
{
    list_each (store, &listing->steps) {
        if (store->stored_bytes < sizeof(uint64_t) || store->to.kind != OPERAND_HOLDER ||
            !(origins_include(origins_of(listing, store, store->from), kind, value) ||
              origins_include(origins_of(listing, store, store->second), kind, value)))
            continue;
        origin_list places = origins_of_destination(listing, store);
        list_each (place, &places)
            if (place->kind == ORIGIN_RESULT && is_returned(listing, place->value))
                return true;
    }
    return false;
}

static bool makes_handle_of(const struct listing *caller, const struct step *call, int argument)
{
    uint32_t target = call->slot ? call->slot->target : call->target;
    const struct extent *function = list_at_or_before(&caller->unwind->functions, target);
    if (!function || function->start != target || function->end - target > LARGEST_WRAPPER_BYTES)
        return false;
    struct listing callee;
    listing_read(&callee, caller->unwind, *function);
    bool does = returns_handle_of(&callee, ORIGIN_ARGUMENT, argument);
    listing_free(&callee);
    return does;
}

static bool is_returned_in_handle(const struct listing *listing, int64_t index)
{
    list_each (call, &listing->steps) {
        if (!listing_calls(listing, call) ||
            (call->kind == STEP_CALL && !is_returned(listing, call - listing->steps.items)))
            continue;
        for (int i = 0; i < ARGUMENT_HOLDERS; i++)
            if (origins_include(origins_of_argument(listing, call, i), ORIGIN_RESULT, index) &&
                makes_handle_of(listing, call, i))
                return true;
    }
    return returns_handle_of(listing, ORIGIN_RESULT, index);
}

/* A pool's record has its allocator, and the size that its maker chose. */
static bool refills_pool(const struct listing *listing, const struct step *call)
{
    origin_list sizes = origins_of_argument(listing, call, 0);
    return !call->slot && call->target == NO_ADDRESS && sizes.count == 1 &&
           sizes.items->kind == ORIGIN_FIELD;
}

static bool is_cxx(const struct elf_object *object)
{
    list_each (name, &object->needed)
        if (text_after(*name, "libstdc++.so"))
            return true;
    return false;
}

/* A string starts with its pointer, its length and its capacity. A vector has three pointers. */
bool wrappers_grows_string(const struct listing *listing, const struct step *call)
{
    int64_t index = call - listing->steps.items;
    bool sets_pointer = false, sets_capacity = false;
    if (call->kind != STEP_CALL ||
        listing->extent.end - listing->extent.start > LARGEST_WRAPPER_BYTES ||
        !is_cxx(listing->object))
        return false;
    list_each (store, &listing->steps) {
        if (store->stored_bytes != sizeof(uint64_t) || store->to.kind != OPERAND_HOLDER ||
            (store->to.offset && store->to.offset != STRING_CAPACITY_OFFSET))
            continue;
        origin_list places = origins_of_destination(listing, store);
        if (!origins_include(places, ORIGIN_ARGUMENT, 0) ||
            places.items->offset != store->to.offset)
            continue;
        bool is_block =
            origins_include(origins_of(listing, store, store->from), ORIGIN_RESULT, index);
        sets_pointer |= is_block && !store->to.offset;
        sets_capacity |= !is_block && store->to.offset && store->from.kind == OPERAND_HOLDER;
    }
    return sets_pointer && sets_capacity;
}

enum wrapper_kind wrappers_kind_of(const struct listing *listing, const struct step *call)
{
    int64_t index = call - listing->steps.items;
    bool is_runtimes = call->slot && call->slot->symbol && call->slot->symbol->is_from_c_runtime;
    if (wrappers_grows_string(listing, call) &&
        (!is_runtimes || sizes_of(step_import(call)) || strstr(step_import(call), "_M_create")))
        return WRAPPER_WITH_HANDLE;
    if (listing->extent.end - listing->extent.start > LARGEST_WRAPPER_BYTES ||
        call->kind != STEP_CALL || (is_runtimes && !sizes_of(step_import(call))))
        return NO_WRAPPER;
    if (!is_returned(listing, index))
        return has_callers_size(listing, call) && is_returned_in_handle(listing, index)
                   ? WRAPPER_WITH_HANDLE
                   : NO_WRAPPER;
    return is_kept(listing, call)            ? NO_WRAPPER
           : has_callers_size(listing, call) ? WRAPPER
           : is_set_up(listing, call)        ? NO_WRAPPER
           : refills_pool(listing, call)     ? WRAPPER
                                             : WRAPPER_FOR_ONE_SIZE;
}
