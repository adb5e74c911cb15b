/* A short C++ string lies inside its object. A longer one takes a block, which a run may lack. */
#include <fnmatch.h>

#include "tools/cloison-helper/derive/run.h"
#include "tools/lib/analysis/wrappers.h"

#define GROWERS                                                                                    \
    "_ZNSt7__cxx1112basic_string*@(_M_@(create|construct|assign|replace|append)|EC[12]E)*"
#define DEEPEST_CALL 2

struct search {
    struct loaded *object;
    void (*found)(const struct step *call, void *argument);
    void *argument;
};

static bool is_called_on(const struct listing *listing, const struct step *call,
                         struct origin string)
{
    origin_list objects = origins_of_argument(listing, call, 0);
    list_each (each, &objects)
        if (each->kind == string.kind && each->value == string.value &&
            each->offset == string.offset)
            return true;
    return false;
}

/* The compiler's own copy of a member function has no name in a stripped object. */
static bool grows_string(struct loaded *object, const struct listing *function)
{
    bool is_new, *does = address_map_put(&object->grows_string, function->extent.start,
                                         sizeof *does, &is_new);
    if (!is_new)
        return *does;
    *does = false;
    list_each (call, &function->steps)
        *does = *does || wrappers_grows_string(function, call);
    return *does;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_CALL
static void search_function(const struct search *search, const struct listing *listing,
                            struct origin string, int depth)
{
    list_each (call, &listing->steps) {
        bool is_import = call->slot && call->slot->target == NO_ADDRESS;
        if (!listing_calls(listing, call) || !is_called_on(listing, call, string) ||
            (is_import && fnmatch(GROWERS, step_import(call), FNM_EXTMATCH) != 0))
            continue;
        const struct listing *callee =
            is_import
                ? NULL
                : loaded_function(search->object, call->slot ? call->slot->target : call->target);
        if (call->kind == STEP_CALL &&
            (is_import || (callee && grows_string(search->object, callee))))
            search->found(call, search->argument);
        else if (callee && depth)
            search_function(search, callee, (struct origin){ORIGIN_ARGUMENT, 0, 0}, depth - 1);
    }
}

void texts_find(struct loaded *object, const struct listing *listing, struct origin string,
                void (*found)(const struct step *call, void *argument), void *argument)
{
    search_function(&(struct search){object, found, argument}, listing, string, DEEPEST_CALL);
}
