/*
 * A jump takes five bytes, and may only cover instructions that nothing else jumps to. Where a
 * function is shorter than that or loops back into its first bytes, a two-byte jump leads to an
 * island (islands.h). Where not even that fits before a loop's head, the head is moved too, and so
 * is each branch that leads to it.
 */
#include "tools/lib/analysis/x86_64/sites.h"

#include <stdlib.h>

#include "base/text.h"
#include "tools/lib/analysis/x86_64/islands.h"

bool sites_can_move(struct instruction *instruction)
{
    if (instruction->flow != FLOW_CALL || instruction->is_direct)
        return true;
    if (instruction->form->is_opaque)
        return false;
    /* The stub pushes the return address before it reads the operand. */
    const struct form_operand *operand = operands_of(instruction);
    return operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.base != ZYDIS_REGISTER_RSP;
}

static bool is_available(const struct survey *survey, const struct site *site,
                         const struct instruction *instruction)
{
    for (uint32_t at = instruction->address; at < instruction->end; at++) {
        /* What points into the middle of an instruction is a number, or data read as code. */
        unsigned arrivals = at != instruction->address ? MARK_FUNCTION
                            : site->moves_loop_head    ? MARK_ENTERED
                                                       : MARK_TARGET;
        if (survey_has(survey, at, MARK_RELOCATED) ||
            (at > site->start && survey_has(survey, at, arrivals)) ||
            (at >= site->end && survey_has(survey, at, MARK_CLAIMED)))
            return false;
    }
    return true;
}

bool sites_widen(const struct survey *survey, struct site *site, uint32_t size)
{
    struct site wider = *site;
    struct instruction instruction;
    bool flowing = true;
    wider.moved_end = wider.end = wider.start;
    wider.moves_call = false;
    for (; wider.end < wider.start + size; wider.end = instruction.end) {
        /* A moved call returns to the instruction after it, which must stay. */
        if (wider.moves_call || !object_code_at(survey->object, wider.end) ||
            !decode(survey->object, wider.end, &instruction) ||
            !object_code_at(survey->object, instruction.end - 1) ||
            !(flowing ? sites_can_move(&instruction) : is_padding(&instruction)))
            return false;
        if (!is_available(survey, site, &instruction))
            return false;
        if (flowing) {
            wider.moved_end = instruction.end;
            wider.moves_call = instruction.flow == FLOW_CALL;
            flowing = falls_through(&instruction);
        }
    }
    *site = wider;
    return true;
}

void sites_claim(struct survey *survey, uint32_t start, uint32_t end)
{
    for (uint32_t at = start; at < end; at++)
        survey->marks[at] = (survey->marks[at] | MARK_CLAIMED) & ~MARK_PADDING;
}

static bool take(struct survey *survey, struct site *site, uint32_t size, enum site_kind kind)
{
    if (!sites_widen(survey, site, size))
        return false;
    site->kind = kind;
    sites_claim(survey, site->start, site->end);
    return true;
}

void sites_add(struct survey *survey, struct sites *sites, struct site site)
{
    /* Nothing that is placed later may cover it. */
    survey_mark(survey, site.start, MARK_TARGET);
    list_add(&sites->added, site);
}

bool sites_has(const struct sites *sites, uint32_t address)
{
    const struct site *site = list_at_or_before(&sites->list, address);
    return site && site->start == address;
}

static void merge_added(struct sites *sites)
{
    list_each (site, &sites->added)
        list_add(&sites->list, *site);
    sites->added.count = 0;
    list_sort(&sites->list);
}

static void give_back(struct survey *survey, struct site *site)
{
    for (uint32_t at = site->start; at < site->end; at++)
        survey->marks[at] &= ~MARK_CLAIMED;
    *site = site_at(site->start, site->gate);
}

static bool take_with_island(struct survey *survey, struct sites *sites, struct site *site)
{
    if (take(survey, site, SHORT_JUMP_BYTES, SITE_ISLAND) && islands_find(survey, sites, site))
        return true;
    give_back(survey, site);
    return false;
}

/* Outside the unwind table, a branch that the code does not run into may be a constant. */
static bool is_code_of(const struct survey *survey, const struct site *site, uint32_t address)
{
    if (survey_function_at(survey, address))
        return true;
    struct instruction instruction = {.end = site->start};
    while (instruction.end < address && falls_through(&instruction) &&
           decode(survey->object, instruction.end, &instruction))
        continue;
    return instruction.end == address && falls_through(&instruction);
}

static bool move_branch(struct survey *survey, struct sites *sites, uint32_t address)
{
    struct site site = site_at(address, NULL);
    if (survey_has(survey, address, MARK_CLAIMED) || sites_has(sites, address))
        return true;
    if (!take(survey, &site, JUMP_BYTES, SITE_JUMP) && !take_with_island(survey, sites, &site))
        return false;
    sites_add(survey, sites, site);
    return true;
}

static bool take_with_loop_head(struct survey *survey, struct sites *sites, struct site *site)
{
    site->moves_loop_head = true;
    bool is_taken =
        take(survey, site, JUMP_BYTES, SITE_JUMP) || take_with_island(survey, sites, site);
    const struct loop *loop = list_at_or_before(&survey->loops, site->end - 1);
    for (; is_taken && loop && loop->head > site->start;
         loop = loop == survey->loops.items ? NULL : loop - 1)
        is_taken = loop->head < site->moved_end && is_code_of(survey, site, loop->branch) &&
                   move_branch(survey, sites, loop->branch);
    if (!is_taken)
        give_back(survey, site);
    return is_taken;
}

static void place_without_room(struct survey *survey, struct sites *sites, struct site *site)
{
    if (!take_with_island(survey, sites, site) &&
        !(site->gate && take_with_loop_head(survey, sites, site)) &&
        !take(survey, site, 1, SITE_TRAP))
        refuse("%s: cannot be compartmentalized: the instruction at 0x%lx cannot be moved",
               survey->object->path, survey->object->base + site->start);
}

bool sites_shorten(struct survey *survey, struct site *site)
{
    struct site shorter = *site;
    if (!sites_widen(survey, &shorter, SHORT_JUMP_BYTES) || shorter.moves_call ||
        survey_next_marked(survey, shorter.end, site->end, MARK_SYSCALL) < site->end ||
        !islands_find_padding(survey, &shorter))
        return false;
    for (uint32_t at = shorter.end; at < site->end; at++)
        survey->marks[at] &= ~MARK_CLAIMED;
    *site = shorter;
    site->kind = SITE_ISLAND;
    return true;
}

static void add_syscall(struct survey *survey, struct sites *sites, struct syscall_site syscall)
{
    /* If a gate has moved the instruction, the gate's stub hooks it. */
    const struct gate *gate = list_at_or_before(&survey->gates, syscall.address);
    if (survey_has(survey, syscall.address, MARK_CLAIMED) ||
        (gate && gate->function == syscall.address))
        return;
    struct site site = site_at(syscall.address, NULL);
    struct site earlier = site_at(syscall.previous_instruction, NULL);
    uint32_t through_syscall = syscall.address + 1 - earlier.start;
    if (!take(survey, &site, JUMP_BYTES, SITE_JUMP) && earlier.start != NO_ADDRESS &&
        !(gate && gate->function == earlier.start) &&
        take(survey, &earlier, through_syscall > JUMP_BYTES ? through_syscall : JUMP_BYTES,
             SITE_JUMP))
        site = earlier;
    if (!syscall.is_optional || site.kind != SITE_UNPLACED)
        sites_add(survey, sites, site);
}

/*
 * A patch that stays within the store covers nothing that code could jump to. With no room at all,
 * the store is left: a trap would slow down the compartments that are not caged.
 */
static void add_errno_store(struct survey *survey, struct sites *sites, struct caged_store store)
{
    struct site site = site_at(store.address, NULL), within = site;
    if (survey_has(survey, store.address, MARK_CLAIMED))
        return;
    bool has_island = sites_widen(survey, &within, SHORT_JUMP_BYTES) &&
                      within.end - within.start < JUMP_BYTES &&
                      islands_find_padding(survey, &within);
    if (has_island) {
        within.kind = SITE_ISLAND;
        sites_claim(survey, within.start, within.end);
        sites_add(survey, sites, within);
        return;
    }
    add_syscall(survey, sites,
                (struct syscall_site){store.address, store.previous_instruction, -1, true});
    if (!survey_has(survey, store.address, MARK_CLAIMED) && take_with_island(survey, sites, &site))
        sites_add(survey, sites, site);
}

/* Nothing jumps into the making of a frame. What points there is a number, or a table misread. */
static void close_frame_setup(struct survey *survey, uint32_t address)
{
    static const uint8_t setup[] = {0x55, 0x48, 0x89, 0xe5}; // push %rbp; mov %rsp, %rbp
    size_t available;
    const uint8_t *bytes = object_bytes(survey->object, address, &available);
    if (available >= sizeof setup && memcmp(bytes, setup, sizeof setup) == 0 &&
        !survey_has(survey, address + 1, MARK_BRANCHED | MARK_FUNCTION))
        survey->marks[address + 1] &= ~MARK_TARGET;
}

void sites_place(struct survey *survey, struct sites *sites)
{
    list_each (gate, &survey->gates) {
        survey_expect_later(survey, gate, &survey->gates);
        close_frame_setup(survey, gate->function);
        struct site site = site_at(gate->function, gate);
        take(survey, &site, JUMP_BYTES, SITE_JUMP);
        list_add(&sites->list, site);
    }
    list_each (syscall, &survey->syscalls)
        if (!syscall->is_optional)
            add_syscall(survey, sites, *syscall);
    list_each (address, &survey->displaced)
        add_syscall(survey, sites, (struct syscall_site){*address, NO_ADDRESS, -1, false});
    list_each (store, &survey->caged_stores)
        if (store->kind != CAGED_STORE_ERRNO)
            add_syscall(
                survey, sites,
                (struct syscall_site){store->address, store->previous_instruction, -1, false});
    merge_added(sites);

    list_each (site, &sites->list)
        if (site->kind == SITE_UNPLACED)
            place_without_room(survey, sites, site);
    /* Moving a call costs a mispredicted return each time, which an island avoids. */
    list_each (site, &sites->list)
        if (site->kind == SITE_JUMP && site->moves_call && site->gate && !site->moves_loop_head)
            sites_shorten(survey, site);
    list_each (syscall, &survey->syscalls)
        if (syscall->is_optional)
            add_syscall(survey, sites, *syscall);
    list_each (store, &survey->caged_stores)
        if (store->kind == CAGED_STORE_ERRNO)
            add_errno_store(survey, sites, *store);
    merge_added(sites);
    free(sites->added.items);
}
