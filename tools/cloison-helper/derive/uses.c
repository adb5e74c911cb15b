/* What a library's function does with a pointer that it is given, as far as its code shows. */
#include <fnmatch.h>

#include "base/text.h"
#include "tools/cloison-helper/derive/run.h"

#define DEEPEST_CALL 4
/* The search takes time with the square of a function's length. */
#define MOST_STEPS 20000

#define READERS                                                                                    \
    "?(__)@(str?(n)@(len|cmp|casecmp|dup)|str@(?(r)chr|str|?(c)spn)|memcmp|memchr|?(f)open?(64)|"  \
    "?(f)write|?(f)puts)?(_chk)"
#define COPIERS "?(__)@(mem@(cpy|move)|st[rp]?(n)@(cpy|cat))?(_chk)"

struct search {
    struct loaded *library;
    size_t steps;
};

static bool lies_behind(const struct listing *listing, const struct step *step,
                        struct operand memory, int argument)
{
    struct operand base = {OPERAND_HOLDER, memory.holder, false, 0};
    return memory.kind == OPERAND_HOLDER && memory.is_in_memory &&
           origins_include(origins_of(listing, step, base), ORIGIN_ARGUMENT, argument);
}

/* Nothing says how many arguments an import takes, but few take a pointer after the third. */
static enum use use_by_import(const char *name, int argument)
{
    bool only_reads = fnmatch(READERS, name, FNM_EXTMATCH) == 0 ||
                      (argument && fnmatch(COPIERS, name, FNM_EXTMATCH) == 0);
    return only_reads ? USE_READS : argument < 3 ? USE_WRITES : USE_NONE;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_CALL
static enum use search_function(struct search *search, uint32_t function, int argument, int depth)
{
    const struct listing *listing = depth ? loaded_function(search->library, function) : NULL;
    if (!listing || (search->steps += listing->steps.count) > MOST_STEPS)
        return USE_NONE;
    enum use most = USE_NONE;
    list_each (step, &listing->steps) {
        if (lies_behind(listing, step, step->to, argument))
            return USE_WRITES;
        if (!most && lies_behind(listing, step, step->from, argument))
            most = USE_READS;
    }
    list_each (call, &listing->steps) {
        uint32_t callee = call->slot ? call->slot->target : call->target;
        bool is_known = listing_calls(listing, call) && (call->slot || callee != NO_ADDRESS) &&
                        !text_after(step_import(call), "__stack_chk");
        for (int i = 0; is_known && most != USE_WRITES && i < ARGUMENT_HOLDERS; i++) {
            if (!origins_include(origins_of_argument(listing, call, i), ORIGIN_ARGUMENT, argument))
                continue;
            enum use use = callee == NO_ADDRESS ? use_by_import(step_import(call), i)
                                                : search_function(search, callee, i, depth - 1);
            most = use > most ? use : most;
        }
    }
    return most;
}

enum use use_of_argument(const struct export *function, int argument)
{
    return search_function(&(struct search){function->object, 0}, function->symbol->address,
                           argument, DEEPEST_CALL);
}
