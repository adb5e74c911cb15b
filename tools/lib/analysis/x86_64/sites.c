/*
 * A jump takes five bytes, and may only cover instructions that nothing else jumps to. Where a
 * function is shorter than that or loops back into its first bytes, a two-byte jump leads to an
 * island: padding between functions, or bytes freed by moving more of a neighbour.
 */
#include "tools/lib/analysis/x86_64/sites.h"

#include "base/text.h"

#define SHORT_JUMP_REACH 127

bool sites_can_move(struct instruction *instruction)
{
    if (instruction->flow != FLOW_CALL || instruction->is_direct)
        return true;
    if (instruction->form->is_opaque)
        return false;
    /* The stub pushes the return address before it reads the operand. */
    const ZydisDecodedOperand *operand = operands_of(instruction);
    return operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.base != ZYDIS_REGISTER_RSP;
}

static bool is_available(const struct survey *survey, const struct site *site,
                         const struct instruction *instruction)
{
    for (uint32_t at = instruction->address; at < instruction->end; at++) {
        /* What points into the middle of an instruction is a number, or data read as code. */
        unsigned arrivals = at == instruction->address ? MARK_TARGET : MARK_FUNCTION;
        if (survey_has(survey, at, MARK_RELOCATED) ||
            (at > site->start && survey_has(survey, at, arrivals)) ||
            (at >= site->end && survey_has(survey, at, MARK_CLAIMED)))
            return false;
    }
    return true;
}

/* Widens the site to at least `size` bytes, if it can. The caller claims them. */
static bool widen(const struct survey *survey, struct site *site, uint32_t size)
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

static void claim(struct survey *survey, uint32_t start, uint32_t end)
{
    for (uint32_t at = start; at < end; at++)
        survey->marks[at] = (survey->marks[at] | MARK_CLAIMED) & ~MARK_PADDING;
}

static bool take(struct survey *survey, struct site *site, uint32_t size, enum site_kind kind)
{
    if (!widen(survey, site, size))
        return false;
    site->kind = kind;
    claim(survey, site->start, site->end);
    return true;
}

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

static bool find_padding(struct survey *survey, struct site *site, bool keeps_clear)
{
    uint32_t at = site->start > SHORT_JUMP_REACH ? site->start - SHORT_JUMP_REACH : 0;
    for (uint32_t run = 0; at < site->start + SHORT_JUMP_REACH; at++) {
        bool is_free = survey_has(survey, at, MARK_PADDING) && !survey_has(survey, at, MARK_TARGET);
        run = is_free && !(keeps_clear && may_be_patched(survey, at)) ? run + 1 : 0;
        if (run >= JUMP_BYTES && reaches(site, at + 1 - JUMP_BYTES)) {
            site->island = at + 1 - JUMP_BYTES;
            claim(survey, site->island, at + 1);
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
    if (neighbour->kind != SITE_JUMP || neighbour->moves_call || !reaches(site, island) ||
        !widen(survey, &wider, island + JUMP_BYTES - wider.start) || wider.moves_call)
        return false;
    *neighbour = wider;
    claim(survey, neighbour->start, neighbour->end);
    site->island = island;
    neighbour->island = island + JUMP_BYTES;
    return true;
}

static bool borrow(struct survey *survey, struct sites *sites, struct site *site, bool keeps_clear)
{
    struct site *neighbour = site, *end = sites->list.items + sites->list.count;
    while (neighbour != sites->list.items && neighbour->start + SHORT_JUMP_REACH > site->start)
        neighbour--;
    for (; neighbour != end && neighbour->start < site->start + SHORT_JUMP_REACH; neighbour++)
        if (borrow_from(survey, site, neighbour, keeps_clear))
            return true;
    return false;
}

static void place_without_room(struct survey *survey, struct sites *sites, struct site *site)
{
    if (take(survey, site, SHORT_JUMP_BYTES, SITE_ISLAND) &&
        (find_padding(survey, site, true) || borrow(survey, sites, site, true) ||
         find_padding(survey, site, false) || borrow(survey, sites, site, false)))
        return;
    if (site->kind == SITE_UNPLACED && !take(survey, site, 1, SITE_TRAP))
        refuse("%s: cannot be compartmentalized: the instruction at 0x%lx cannot be moved",
               survey->object->path, survey->object->base + site->start);
    site->kind = SITE_TRAP;
}

/* Moving a call costs a mispredicted return each time, which an island avoids. */
static void leave_call_in_place(struct survey *survey, struct site *site)
{
    struct site shorter = *site;
    if (!widen(survey, &shorter, SHORT_JUMP_BYTES) || shorter.moves_call)
        return;
    for (uint32_t at = shorter.end; at < site->end; at++)
        if (survey_has(survey, at, MARK_SYSCALL))
            return;
    if (find_padding(survey, &shorter, true)) {
        *site = shorter;
        site->kind = SITE_ISLAND;
    }
}

static struct site site_at(uint32_t address, struct gate *gate)
{
    return (struct site){.start = address, .moved_end = address, .end = address, .gate = gate};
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
    if (syscall.is_optional && site.kind == SITE_UNPLACED)
        return;
    /* Nothing that is placed later may cover it. */
    survey_mark(survey, site.start, MARK_TARGET);
    list_add(&sites->list, site);
}

void sites_place(struct survey *survey, struct sites *sites)
{
    list_each (gate, &survey->gates) {
        struct site site = site_at(gate->function, gate);
        take(survey, &site, JUMP_BYTES, SITE_JUMP);
        list_add(&sites->list, site);
    }
    list_each (syscall, &survey->syscalls)
        if (!syscall->is_optional)
            add_syscall(survey, sites, *syscall);
    list_each (address, &survey->displaced)
        add_syscall(survey, sites, (struct syscall_site){*address, NO_ADDRESS, -1, false});
    list_sort(&sites->list);

    list_each (site, &sites->list)
        if (site->kind == SITE_UNPLACED)
            place_without_room(survey, sites, site);
    list_each (site, &sites->list)
        if (site->kind == SITE_JUMP && site->moves_call && site->gate)
            leave_call_in_place(survey, site);
    list_each (syscall, &survey->syscalls)
        if (syscall->is_optional)
            add_syscall(survey, sites, *syscall);
    list_sort(&sites->list);
}
