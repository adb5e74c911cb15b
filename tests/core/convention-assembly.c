#include "tests/support/harness.h"

typedef void function(void);
function one_jumps_to_nothing, one_calls_nothing, one_jumps_to_increment, one_calls_increment,
    one_jumps_to_compare, one_calls_compare, one_adds_stack, one_adds_and_pops,
    one_adds_frame_pointer, one_returns_on_stack, one_returns_on_stack_undescribed;
void exchange(function *callee);

#if IN_MAIN
enum {
    RAX,
    RSI = 3,
    RDI,
    RBP = 14,
    CARRY = 1,
    ZERO = 0x40,
    SIGN = 0x80,
    OVERFLOW = 0x800,
};

struct state {
    uint64_t general[15], flags, left_on_stack, vectors[16][4];
} state;
uint64_t last_on_stack;
static struct state wanted;

static void reset(void)
{
    for (int i = 0; i < COUNT(state.general); i++)
        state.general[i] = 1000 + i;
    for (int i = 0; i < 16 * 4; i++)
        state.vectors[i / 4][i % 4] = 2000 + i;
    wanted = state;
    wanted.left_on_stack = 16;
}

static void check(function *callee)
{
    exchange(callee);
    wanted.flags = state.flags;
    CHECK(memcmp(&state, &wanted, sizeof state) == 0);
    reset();
}

static void check_increment(function *callee)
{
    for (int i = 0; i < RBP; i++)
        wanted.general[i]++;
    for (int i = 0; i < 16 * 2; i++)
        wanted.vectors[i / 2][i % 2] *= 2;
    check(callee);
}

static uint64_t flags_of(function *compare, uint64_t left, uint64_t right)
{
    state.general[RDI] = left;
    state.general[RSI] = right;
    exchange(compare);
    reset();
    return state.flags & (CARRY | ZERO | SIGN | OVERFLOW);
}

static void check_flags(function *compare)
{
    CHECK(flags_of(compare, 2, 1) == 0);
    CHECK(flags_of(compare, 1, 1) == ZERO);
    CHECK(flags_of(compare, 1, 2) == (CARRY | SIGN));
    CHECK(flags_of(compare, 1UL << 63, 1) == OVERFLOW);
}

int main(void)
{
    reset();
    // A first call takes another path than the rest.
    for (int round = 0; round < 2; round++) {
        check(one_jumps_to_nothing);
        check(one_calls_nothing);
        check_increment(one_jumps_to_increment);
        check_increment(one_calls_increment);
        check_flags(one_jumps_to_compare);
        check_flags(one_calls_compare);
        wanted.general[RAX] += 430;
        check(one_adds_stack);
        wanted.general[RAX] += 430;
        wanted.left_on_stack = 0;
        check(one_adds_and_pops);
        wanted.general[RAX] += wanted.general[RBP];
        check(one_adds_frame_pointer);
        check(one_returns_on_stack);
        CHECK(last_on_stack == wanted.general[RAX]);
        check(one_returns_on_stack_undescribed);
        CHECK(last_on_stack == wanted.general[RAX]);
    }
}
#endif
