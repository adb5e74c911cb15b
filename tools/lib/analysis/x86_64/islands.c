/*
 * In order of cost, an island lies in padding between functions, in bytes freed by moving more of a
 * neighbouring site, or in bytes freed by moving some instructions for no other reason.
 */
#include "tools/lib/analysis/x86_64/islands.h"

#define SHORT_JUMP_REACH 127
/* How far before a site a function may start, if it is to be read for the sake of an island. */
#define FARTHEST_LENDER 4096

static bool reaches(const struct site *site, uint32_t island)
{
    int64_t distance = (int64_t)island - (site->start + SHORT_JUMP_BYTES);
    return distance >= -SHORT_JUMP_REACH && distance <= SHORT_JUMP_REACH;
}

/* Whether a program that patches some function's entry could write over this byte. */
static bool may_be_patched(const struct survey *survey, uint32_t address)
{
    const struct gate *gate = list_at_or_before(&survey->gates, address);
    return gate && address - gate->function < PROGRAMS_PATCH_BYTES;
}

static uint32_t lowest_reached(const struct site *site)
{
    return site->start > SHORT_JUMP_REACH ? site->start - SHORT_JUMP_REACH : 0;
}

/* Outside the unwind table, only the function after it tells padding from constants. */
static void confirm_padding(struct survey *survey, const struct site *site)
{
    for (const struct gate *gate =
             list_at_or_before(&survey->gates, site->start + SHORT_JUMP_REACH);
         gate && gate->function > lowest_reached(site);
         gate = gate == survey->gates.items ? NULL : gate - 1) {
        uint32_t start = gate->function;
        while (survey_has(survey, start - 1, MARK_AFTER_END) &&
               !survey_has(survey, start - 1, MARK_TARGET))
            start--;
        for (uint32_t at = start;
             !survey_has(survey, start - 1, MARK_AFTER_END) && at < gate->function; at++)
            if (!survey_has(survey, at, MARK_CLAIMED))
                survey_mark(survey, at, MARK_PADDING);
    }
}

static bool find_padding(struct survey *survey, struct site *site, bool keeps_clear)
{
    uint32_t at = lowest_reached(site);
    for (uint32_t run = 0; at < site->start + SHORT_JUMP_REACH; at++) {
        bool is_free = survey_has(survey, at, MARK_PADDING) && !survey_has(survey, at, MARK_TARGET);
        run = is_free && !(keeps_clear && may_be_patched(survey, at)) ? run + 1 : 0;
        if (run >= JUMP_BYTES && reaches(site, at + 1 - JUMP_BYTES)) {
            site->island = at + 1 - JUMP_BYTES;
            sites_claim(survey, site->island, at + 1);
            return true;
        }
    }
    return false;
}

/*
 * Takes room for an island from a neighbouring site. The neighbour's `island` marks how much of its
 * bytes is used.
 */
static bool borrow_from(struct survey *survey, struct site *site, struct site *neighbour,
                        bool keeps_clear)
{
    uint32_t island = neighbour->island ? neighbour->island : neighbour->start + JUMP_BYTES;
    if (keeps_clear && may_be_patched(survey, island))
        island = neighbour->start + PROGRAMS_PATCH_BYTES;
    struct site wider = *neighbour;
    if (neighbour->kind != SITE_JUMP || neighbour->moves_call || neighbour->moves_loop_head ||
        !reaches(site, island) || !sites_widen(survey, &wider, island + JUMP_BYTES - wider.start) ||
        wider.moves_call)
        return false;
    *neighbour = wider;
    sites_claim(survey, neighbour->start, neighbour->end);
    site->island = island;
    neighbour->island = island + JUMP_BYTES;
    return true;
}

static bool borrow(struct survey *survey, struct sites *sites, struct site *site, bool keeps_clear)
{
    struct site *neighbour =
        list_at_or_before(&sites->list, lowest_reached(site)) ?: sites->list.items;
    const struct site *end = sites->list.items + sites->list.count;
    for (; neighbour != end && neighbour->start < site->start + SHORT_JUMP_REACH; neighbour++)
        if (borrow_from(survey, site, neighbour, keeps_clear))
            return true;
    return false;
}

/* A system call may have to run at its own address. */
static bool has_syscall(const struct survey *survey, const struct site *site)
{
    struct instruction instruction = {.end = site->start};
    while (instruction.end < site->moved_end &&
           decode(survey->object, instruction.end, &instruction))
        if (is(&instruction, ZYDIS_MNEMONIC_SYSCALL))
            return true;
    return false;
}

/* Outside the unwind table, what follows a jump or a return may not be code. */
static bool evict_within(struct survey *survey, struct sites *sites, struct site *site,
                         struct extent code, bool is_described)
{
    struct instruction first = {.end = code.start};
    while (first.end < code.end && first.end < site->start + SHORT_JUMP_REACH &&
           (is_described || falls_through(&first)) && decode(survey->object, first.end, &first)) {
        struct site lender = site_at(first.address, NULL);
        if (!reaches(site, lender.start + JUMP_BYTES) || is_padding(&first) ||
            may_be_patched(survey, lender.start) || sites_has(sites, lender.start) ||
            !sites_widen(survey, &lender, 2 * JUMP_BYTES) || lender.moves_call ||
            lender.moved_end > code.end || has_syscall(survey, &lender))
            continue;
        lender.kind = SITE_JUMP;
        site->island = lender.start + JUMP_BYTES;
        lender.island = site->island + JUMP_BYTES;
        sites_claim(survey, lender.start, lender.end);
        sites_add(survey, sites, lender);
        return true;
    }
    return false;
}

/* A function that takes the address of a label may compute those of others, which no mark shows. */
static bool may_lend(const struct survey *survey, const struct site *site,
                     const struct function *function)
{
    struct extent extent = function->extent;
    return function->starts_at_call && extent.start + FARTHEST_LENDER > site->start &&
           survey_next_marked(survey, extent.start + 1, extent.end, MARK_TAKEN) == extent.end;
}

static bool evict(struct survey *survey, struct sites *sites, struct site *site)
{
    if (!survey_function_at(survey, site->start))
        return site->gate &&
               evict_within(survey, sites, site, (struct extent){site->start, NO_ADDRESS}, false);
    for (uint32_t at = lowest_reached(site); at < site->start + SHORT_JUMP_REACH;) {
        const struct function *function = survey_function_at(survey, at);
        if (function && may_lend(survey, site, function) &&
            evict_within(survey, sites, site, function->extent, true))
            return true;
        at = function ? function->extent.end : at + 1;
    }
    return false;
}

bool islands_find_padding(struct survey *survey, struct site *site)
{
    confirm_padding(survey, site);
    return find_padding(survey, site, true);
}

bool islands_find(struct survey *survey, struct sites *sites, struct site *site)
{
    return islands_find_padding(survey, site) || borrow(survey, sites, site, true) ||
           find_padding(survey, site, false) || borrow(survey, sites, site, false) ||
           evict(survey, sites, site);
}
