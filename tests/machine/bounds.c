/* Seeded properties of compressed bounds, in each format. */
#include <stdio.h>
#include <stdlib.h>

#include "tools/lib/machine/known_bounds.h"

#define ROUNDS 100000
#define CHECK(condition)                                                                           \
    ((condition) ? (void)0                                                                         \
                 : (printf("line %d, trial %d: %s\n", __LINE__, trial, #condition), exit(1)))

static const struct capability_format *format;
static struct bounds_cache cache;
static int trial;

static uint64_t any(void)
{
    return (uint64_t)random() << 42 ^ (uint64_t)random() << 21 ^ random();
}

/* Of any magnitude, and often next to a power of two. */
static uint64_t number(unsigned bits)
{
    unsigned size = random() % bits;
    return (random() % 3 ? any() & ones(size + 1) : (UINT64_C(1) << size) + random() % 5 - 2) &
           ones(bits);
}

static struct capability object(uint64_t base, uint64_t length, bool exactly)
{
    return with_length(format, with_address(format, root_capability(format), base), length,
                       exactly);
}

static bool same_bounds(struct capability a, struct capability b)
{
    return is_subset(format, a, b) && is_subset(format, b, a);
}

static void check_rounding(uint64_t base, uint64_t length)
{
    struct capability capability = object(base, length, false);
    struct bounds bounds = bounds_of(format, capability);
    CHECK(capability.tag && capability.address == base && bounds_hold(bounds, base, length));
    uint64_t slack = (uint64_t)(bounds.top - bounds.base) - length;
    CHECK(slack <= length >> (format->mantissa_bits - 6));
    CHECK(slack == 0 || length >> (format->mantissa_bits - 2));
    CHECK(object(base, length, true).tag == (slack == 0));
    CHECK(object(base & alignment_mask(format, length), representable_length(format, length), true)
              .tag);
}

static void check_moves(struct capability capability)
{
    struct bounds bounds = bounds_of(format, capability);
    uint64_t inside = bounds.base + (uint64_t)(any() % ((uint128)length_of(bounds) + 1));
    CHECK(moved_by(format, capability, inside - capability.address).tag);
    uint64_t distance = random() % 2 ? number(64) : -number(64);
    struct capability quick = moved_by(format, capability, distance);
    struct capability exact = with_address(format, capability, quick.address);
    CHECK(quick.address == capability.address + distance);
    CHECK(!quick.tag || exact.tag);
    CHECK(!exact.tag || same_bounds(exact, capability));
    CHECK(!moved_by(format, tagged_only_if(false, capability), 0).tag);
}

static void check_nothing_grows(struct capability first)
{
    struct capability now = first;
    for (int step = 0; step < 4; step++) {
        uint64_t length = length_of(bounds_of(format, now));
        struct capability next = moved_by(format, now, any() % (2 * length + 1) - length / 2);
        next = with_length(format, next, any() % (length + 2), false);
        CHECK(!next.tag || is_subset(format, next, now));
        now = next.tag ? next : now;
    }
    struct bounds bounds = bounds_of(format, first);
    CHECK(!with_length(format, first, bounds.top - first.address + 1, false).tag);
}

static uint64_t near_an_end(struct bounds bounds)
{
    uint64_t end = random() % 2 ? bounds.base : (uint64_t)bounds.top;
    return end + (random() % 2 ? number(random() % 2 ? 4 : 64) : -number(random() % 2 ? 4 : 64));
}

/* Morello's privileged code can give any bits a tag. */
static void check_cache(struct capability capability)
{
    struct bounds bounds = bounds_of(format, capability);
    capability.address = bounds.base;
    bounds = learn_bounds(&cache, format, capability);
    capability.address = near_an_end(bounds);
    uint64_t address = near_an_end(bounds), distance = address - capability.address;
    uint64_t length = number(random() % 2 ? 16 : 64);
    CHECK(cached_bounds_hold(&cache, format, capability, address, length) ==
          bounds_hold(bounds_of(format, capability), address, length));
    CHECK(capability_equal(cached_moved_by(&cache, format, capability, distance),
                           moved_by(format, capability, distance)));
    CHECK(capability_equal(cached_with_address(&cache, format, capability, address),
                           with_address(format, capability, address)));
    CHECK(capability_equal(cached_with_length(&cache, format, capability, length, trial % 2),
                           with_length(format, capability, length, trial % 2)));
}

static void check_whole_space(void)
{
    struct capability root = root_capability(format);
    const struct capability whole[] = {root, integer(any()),
                                       with_length(format, root, (uint128)1 << 64, true)};
    for (int i = 0; i < 3; i++)
        CHECK(bounds_of(format, whole[i]).base == 0 && bounds_of(format, whole[i]).top >> 64 == 1);
    struct capability last = object(-UINT64_C(16), 16, true);
    CHECK(last.tag && bounds_of(format, last).top == (uint128)1 << 64);
    CHECK(!object(-UINT64_C(16), 17, false).tag);
}

int main(void)
{
    const struct capability_format *formats[] = {&riscv_format, &colored_format, &morello_format};
    srandom(1);
    for (int i = 0; i < 3; i++) {
        format = formats[i];
        cache = (struct bounds_cache){0};
        check_whole_space();
        for (trial = 0; trial < ROUNDS; trial++) {
            /* On Morello the address space has two halves, and flags above them. */
            uint64_t base = number(format->is_morello ? 53 : 62),
                     length = number(format->is_morello ? 53 : 62);
            check_rounding(base, length);
            check_moves(object(base, length, false));
            check_nothing_grows(object(base, length, false));
            check_cache(object(base, length, false));
            check_cache((struct capability){number(64), any(), true});
        }
    }
}
