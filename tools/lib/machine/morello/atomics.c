/* Ordered, exclusive and atomic accesses. With one processor, only their checks set them apart. */
#include "tools/lib/machine/morello/checks.h"

/* The capability forms have bit 25 set. */
static unsigned size_of(uint32_t word)
{
    return bit(word, 25) ? CAPABILITY_BYTES : 1 << field(word, 30, 2);
}

static struct capability operand(const struct machine *m, unsigned number, unsigned size)
{
    return size == CAPABILITY_BYTES ? m->registers[number]
                                    : integer(get_x(m, number) & ones(8 * size));
}

static void load_aligned(struct machine *m, uint32_t word, struct place place, unsigned size,
                         unsigned count)
{
    struct capability values[2];
    morello_authorize(m, place, size * count, PERMIT_LOAD);
    morello_require_alignment(m, place.address, size * count, PERMIT_LOAD);
    morello_load_all(m, place, size, count, values);
    for (unsigned i = 0; i < count; i++)
        set_c(m, i ? ra(word) : rd(word), values[i]);
}

static void store_aligned(struct machine *m, uint32_t word, struct place place, unsigned size,
                          unsigned count, bool takes_effect)
{
    const struct capability values[] = {operand(m, rd(word), size), operand(m, ra(word), size)};
    morello_authorize_stores(m, place, size, count, values);
    morello_require_alignment(m, place.address, size * count, PERMIT_STORE);
    for (unsigned i = 0; takes_effect && i < count; i++)
        morello_store(m, place.address + i * size, size, values[i]);
}

static void move_ordered(struct machine *m, uint32_t word, unsigned size, bool loads,
                         bool is_alternate)
{
    struct place place = morello_base(m, rn(word), in_c64(m) != is_alternate);
    if (loads)
        load_aligned(m, word, place, size, 1);
    else
        store_aligned(m, word, place, size, 1, true);
}

static void ordered(struct machine *m, uint32_t word)
{
    move_ordered(m, word, size_of(word), bit(word, 22), false);
}

static void load_weakly_ordered(struct machine *m, uint32_t word)
{
    move_ordered(m, word, size_of(word), true, false);
}

static void ordered_alternate(struct machine *m, uint32_t word)
{
    move_ordered(m, word,
                 !bit(word, 21)  ? CAPABILITY_BYTES
                 : bit(word, 15) ? 4
                                 : 1,
                 bit(word, 22), true);
}

static void exclusive(struct machine *m, uint32_t word)
{
    struct place place = morello_base(m, rn(word), in_c64(m));
    unsigned bytes = size_of(word) << bit(word, 21);
    bool loads = bit(word, 22),
         holds = m->reserved_bytes == bytes && m->reservation == place.address;
    if (loads) {
        load_aligned(m, word, place, size_of(word), 1 + bit(word, 21));
    } else {
        store_aligned(m, word, place, size_of(word), 1 + bit(word, 21), holds);
        set_x(m, rm(word), !holds);
    }
    m->reserved_bytes = loads ? bytes : 0;
    m->reservation = place.address;
}

static struct place place_to_update(struct machine *m, uint32_t word, unsigned size,
                                    struct capability value)
{
    struct place place = morello_base(m, rn(word), in_c64(m));
    morello_authorize(m, place, size, PERMIT_LOAD);
    morello_authorize(m, place, size, morello_needed_to_store(value));
    morello_require_alignment(m, place.address, size, PERMIT_LOAD);
    return place;
}

static void compare_and_swap_all(struct machine *m, uint32_t word, unsigned size, unsigned count)
{
    struct place place = place_to_update(m, word, size * count, operand(m, rd(word), size));
    struct capability old[2];
    morello_load_all(m, place, size, count, old);
    bool matches = true;
    for (unsigned i = 0; i < count; i++)
        matches &= capability_equal(old[i], operand(m, rm(word) + i, size));
    for (unsigned i = 0; matches && i < count; i++)
        morello_store(m, place.address + i * size, size, operand(m, rd(word) + i, size));
    for (unsigned i = 0; i < count; i++)
        set_c(m, rm(word) + i, old[i]);
}

static void compare_and_swap(struct machine *m, uint32_t word)
{
    compare_and_swap_all(m, word, size_of(word), 1);
}

static void compare_and_swap_pair(struct machine *m, uint32_t word)
{
    compare_and_swap_all(m, word, 4 << bit(word, 30), 2);
}

static uint64_t combine(unsigned operation, uint64_t old, uint64_t value, unsigned width)
{
    const uint64_t logical[] = {old + value, old & ~value, old ^ value, old | value};
    bool is_greater =
        widened(old, width, !bit(operation, 1)) > widened(value, width, !bit(operation, 1));
    return operation < 4 ? logical[operation] : is_greater != bit(operation, 0) ? old : value;
}

static void update(struct machine *m, uint32_t word)
{
    unsigned size = size_of(word);
    struct capability value = operand(m, rm(word), size);
    struct place place = place_to_update(m, word, size, value);
    struct capability old = morello_load(m, place, size);
    if (!bit(word, 15))
        value.address = combine(field(word, 12, 3), old.address, value.address, 8 * size);
    morello_store(m, place.address, size, value);
    set_c(m, rd(word), old);
}

const struct instruction morello_atomic_instructions[] = {
    {"..001000 0.0 ..... ...... ..... .....", "ldxr/stxr", exclusive},
    {"1.001000 0.1 ..... ...... ..... .....", "ldxp/stxp", exclusive},
    {"..001000 1.0 ..... ...... ..... .....", "ldar/stlr", ordered},
    {"..001000 1.1 ..... .11111 ..... .....", "cas", compare_and_swap},
    {"0.001000 0.1 ....0 .11111 ..... ....0", "casp", compare_and_swap_pair},
    {"..111000 ..1 ..... 0...00 ..... .....", "ldadd/ldclr/...", update},
    {"..111000 ..1 ..... 100000 ..... .....", "swp", update},
    {"..111000 101 ..... 110000 ..... .....", "ldapr", load_weakly_ordered},
    {"00100010 010 11111 .11111 ..... .....", "ldxr c", exclusive},
    {"00100010 000 ..... .11111 ..... .....", "stxr c", exclusive},
    {"00100010 011 11111 ...... ..... .....", "ldxp c", exclusive},
    {"00100010 001 ..... ...... ..... .....", "stxp c", exclusive},
    {"01000010 0.0 11111 111111 ..... .....", "ldar/stlr c", ordered},
    {"01000010 0.. 11111 .11111 ..... .....", "ldar/stlr alternate", ordered_alternate},
    {"10100010 1.1 ..... .11111 ..... .....", "cas c", compare_and_swap},
    {"10100010 ..1 ..... 100000 ..... .....", "swp c", update},
    {"10100010 001 11111 110000 ..... .....", "ldapr c", load_weakly_ordered},
    {0},
};
