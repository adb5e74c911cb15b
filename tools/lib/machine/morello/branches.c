/*
 * Executive code enters Restricted code only by BRR, BLRR and RETR, so that it cannot be tricked
 * into doing so. Restricted code may branch to any Executive capability that it holds.
 */
#include "tools/lib/machine/morello/checks.h"

static struct capability link_capability(struct machine *m)
{
    struct capability link = advanced(m, m->registers[PCC], 4 + in_c64(m));
    return cctlr(m, CCTLR_SEALS_LINKS) ? with_type(FORMAT, link, TYPE_SENTRY) : link;
}

static void link_by_mode(struct machine *m)
{
    set_c(m, LINK_REGISTER,
          in_c64(m) ? link_capability(m)
                    : integer(m->next_pc - origin(m, CCTLR_PCC_IS_BASE, m->registers[PCC])));
}

__attribute__((noinline)) static void branch_afar(struct machine *m, uint64_t distance)
{
    branch_to(m, advanced(m, m->registers[PCC], distance));
}

static void branch_by(struct machine *m, uint64_t instructions)
{
    m->next_pc = get_x(m, PCC) + 4 * instructions;
    if (!is_in_stretch(m, m->next_pc))
        branch_afar(m, 4 * instructions);
}

static void branch(struct machine *m, uint32_t word)
{
    if (bit(word, 31))
        link_by_mode(m);
    branch_by(m, signed_field(word, 0, 26));
}

static void branch_if(struct machine *m, uint32_t word)
{
    if (morello_condition_holds(m, field(word, 0, 4)))
        branch_by(m, signed_field(word, 5, 19));
}

static void branch_on_zero(struct machine *m, uint32_t word)
{
    if (((get_x(m, rd(word)) & ones(bit(word, 31) ? 64 : 32)) != 0) == bit(word, 24))
        branch_by(m, signed_field(word, 5, 19));
}

static void branch_on_bit(struct machine *m, uint32_t word)
{
    if (bit(get_x(m, rd(word)), bit(word, 31) << 5 | field(word, 19, 5)) == bit(word, 24))
        branch_by(m, signed_field(word, 5, 14));
}

static void branch_to_integer(struct machine *m, uint32_t word)
{
    struct capability target =
        pointing_at(m, CCTLR_PCC_IS_BASE, m->registers[PCC], get_x(m, rn(word)));
    if (bit(word, 21))
        link_by_mode(m);
    branch_to(m, target);
}

/* Bit 0 of the address chooses C64. */
static void enter(struct machine *m, struct capability target, bool links)
{
    if (links)
        set_c(m, LINK_REGISTER, link_capability(m));
    set_state(m, STATE_C64, 1, target.address);
    target.address &= ~UINT64_C(1);
    branch_to(m, target);
}

static struct capability kept_executive(const struct machine *m, struct capability target)
{
    return tagged_only_if(is_restricted(m) || permits(FORMAT, target, PERMIT_EXECUTIVE), target);
}

static struct capability opened(struct capability capability, uint64_t type)
{
    return capability.tag && type_of(FORMAT, capability) == type
               ? with_type(FORMAT, capability, TYPE_UNSEALED)
               : capability;
}

/* Bit 1 asks for a sentry where links are sealed; with bit 0 the target may be Restricted. */
static void branch_to_capability(struct machine *m, uint32_t word)
{
    if (bit(word, 0) && is_restricted(m))
        morello_trap(m, CLASS_UNDEFINED, 0);
    struct capability target = m->registers[rn(word)];
    if (!bit(word, 0))
        target = kept_executive(m, target);
    bool lacks_seal = bit(word, 1) && cctlr(m, CCTLR_SEALS_LINKS) && !is_sealed(target);
    enter(m, tagged_only_if(!lacks_seal, opened(target, TYPE_SENTRY)), bit(word, 13));
}

static void branch_to_pair(struct machine *m, uint32_t word)
{
    struct capability code = kept_executive(m, m->registers[rn(word)]),
                      data = m->registers[rm(word)];
    uint64_t type = type_of(FORMAT, code);
    bool is_pair =
        code.tag && data.tag && type > LAST_RESERVED_TYPE && type == type_of(FORMAT, data) &&
        permits(FORMAT, code, PERMIT_BRANCH_PAIR | PERMIT_EXECUTE) &&
        permits(FORMAT, data, PERMIT_BRANCH_PAIR) && !permits(FORMAT, data, PERMIT_EXECUTE);
    code = tagged_only_if(is_pair, code);
    set_c(m, DATA_REGISTER, is_pair ? opened(data, type) : data);
    enter(m, opened(code, type), bit(word, 13));
}

static void load_and_branch(struct machine *m, uint32_t word)
{
    struct place place = morello_base(m, rn(word), true);
    struct capability target;
    if (rn(word) == DATA_REGISTER)
        place.authority = opened(place.authority, TYPE_LOAD_BRANCH);
    place.address += signed_field(word, 13, 7) * CAPABILITY_BYTES;
    morello_load_all(m, place, CAPABILITY_BYTES, 1, &target);
    if (rn(word) == DATA_REGISTER)
        set_c(m, DATA_REGISTER, place.authority);
    enter(m, opened(kept_executive(m, target), TYPE_SENTRY), bit(word, 0));
}

static void load_pair_and_branch(struct machine *m, uint32_t word)
{
    struct place place = morello_base(m, rn(word), true);
    struct capability pair[2];
    if (rd(word) == DATA_REGISTER)
        place.authority = opened(place.authority, TYPE_LOAD_PAIR_BRANCH);
    morello_load_all(m, place, CAPABILITY_BYTES, 2, pair);
    set_c(m, rd(word), pair[0]);
    enter(m, opened(kept_executive(m, pair[1]), TYPE_SENTRY), bit(word, 13));
}

static void exchange_mode(struct machine *m, uint32_t word)
{
    (void)word;
    set_state(m, STATE_C64, 1, !in_c64(m));
}

const struct instruction morello_branch_instructions[] = {
    {".0010 1..... ..... ...... ..... .....", "b/bl", branch},
    {"01010 100... ..... ...... ..... 0....", "b.cond", branch_if},
    {".0110 10.... ..... ...... ..... .....", "cbz/cbnz", branch_on_zero},
    {".0110 11.... ..... ...... ..... .....", "tbz/tbnz", branch_on_bit},
    {"11010 11000. 11111 000000 ..... 00000", "br/blr", branch_to_integer},
    {"11010 110010 11111 000000 ..... 00000", "ret", branch_to_integer},
    {"11000 010110 00010 011100 11111 00000", "bx", exchange_mode},
    {"11000 010110 00010 011100 ..... .....", "?", morello_undefined},
    {"11000 010110 00010 0..100 ..... 00000", "br/blr/ret c", branch_to_capability},
    {"11000 010110 00010 0..100 ..... 00010", "brs/blrs/rets", branch_to_capability},
    {"11000 010110 00010 0..100 ..... 00011", "brr/blrr/retr", branch_to_capability},
    {"11000 010110 ..... 10.001 ..... 00000", "brs/blrs pair", branch_to_pair},
    {"11000 010110 ..... 110001 ..... 00000", "rets pair", branch_to_pair},
    {"11000 010110 1.... ...100 ..... 0000.", "br/blr [c]", load_and_branch},
    {"11000 010110 00100 00.100 ..... .....", "ldpbr/ldpblr", load_pair_and_branch},
    {0},
};

#define BY_KIND(X)                                                                                 \
    BY_BITS_1(X, branch, branch, 0, 0, 31)                                                         \
    BY_BITS_0(X, branch_if, branch_if, 0, 0, )                                                     \
    BY_BITS_2(X, branch_on_zero, branch_on_zero, 0, 0, 24, 31)                                     \
    BY_BITS_1(X, branch_to_capability, branch_to_capability, 3, 0, 13)
VARIANTS(morello_branch_variants, BY_KIND);
