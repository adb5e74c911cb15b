/*
 * Loads and stores. The base is a capability in C64 and an integer in A64; the "alternate" forms
 * have it the other way round.
 */
#include "tools/lib/machine/morello/checks.h"

#define CAPABILITY_SCALE 4
#define TAGS_IN_A_LINE 4

/* Numbered as most integer forms encode them. */
enum direction {
    STORE,
    LOAD,
    LOAD_SIGNED,
    LOAD_SIGNED_TO_WORD
};
enum indexing {
    OFFSET,
    POST_INDEX,
    PRE_INDEX = 3
};

struct transfer {
    enum direction direction;
    unsigned scale;
    uint64_t offset;
    enum indexing indexing;
    bool is_pair, is_alternate, is_vector;
};

static struct capability extend(struct capability value, struct transfer t)
{
    if (t.direction >= LOAD_SIGNED)
        value.address =
            sign_extend(value.address, 8 << t.scale) & ones(t.direction == LOAD_SIGNED ? 64 : 32);
    return value;
}

/* In pieces that are no capabilities, so tags are neither loaded nor stored. */
static void move_vectors(struct machine *m, uint32_t word, struct place place, struct transfer t)
{
    unsigned size = 1 << t.scale, piece = size < 8 ? size : 8, total = size << t.is_pair;
    uint64_t permission = t.direction == STORE ? PERMIT_STORE : PERMIT_LOAD;
    morello_authorize(m, place, total, permission);
    morello_check_alignment(m, place.address, size, permission);
    uint128 loaded[2] = {0};
    for (unsigned at = 0; at < total; at += piece, place.address += piece) {
        unsigned shift = 8 * (at & (size - 1));
        if (t.direction == STORE)
            morello_store(m, place.address, piece,
                          integer(m->vectors[at < size ? rd(word) : ra(word)] >> shift));
        else
            loaded[at >= size] |= (uint128)morello_load(m, place, piece).address << shift;
    }
    for (unsigned i = 0; t.direction != STORE && i <= t.is_pair; i++)
        m->vectors[i ? ra(word) : rd(word)] = loaded[i];
}

static void transfer(struct machine *m, uint32_t word, struct transfer t)
{
    if (t.is_vector)
        morello_require_vectors(m);
    bool is_capability = in_c64(m) != t.is_alternate;
    unsigned size = 1 << t.scale, count = 1 + t.is_pair, base_number = or_sp(m, rn(word));
    struct capability base = m->registers[base_number];
    struct capability values[2] = {m->registers[rd(word)], m->registers[ra(word)]};
    struct place place = morello_base(m, rn(word), is_capability);
    place.address += t.indexing == POST_INDEX ? 0 : t.offset;
    if (t.is_vector) {
        move_vectors(m, word, place, t);
    } else if (t.direction == STORE) {
        /* A fault of the first capability, alignment too, comes before one of the second. */
        if (t.is_pair && size == CAPABILITY_BYTES) {
            morello_authorize_stores(m, place, size, 1, values);
            morello_require_alignment(m, place.address, size, PERMIT_STORE);
        }
        morello_authorize_stores(m, place, size, count, values);
        for (unsigned i = 0; i < count; i++)
            morello_store(m, place.address + i * size, size, values[i]);
    } else {
        morello_load_all(m, place, size, count, values);
        set_c(m, rd(word), extend(values[0], t));
        if (t.is_pair)
            set_c(m, ra(word), extend(values[1], t));
    }
    /* Bit 0 marks both forms that write the base back. */
    if (t.indexing % 2)
        set_c(m, base_number,
              is_capability ? advanced(m, base, t.offset) : integer(base.address + t.offset));
}

static uint64_t register_offset(const struct machine *m, uint32_t word, unsigned scale)
{
    return morello_extended(m, word) << (bit(word, 12) ? scale : 0);
}

/* Bit 26 marks the vector forms, which have a size of 16 in the place of the signed loads. */
static void single(struct machine *m, uint32_t word)
{
    struct transfer t = {.direction = field(word, 22, 2), .scale = field(word, 30, 2)};
    if (bit(word, 26))
        t = (struct transfer){bit(word, 22), t.scale + 4 * bit(word, 23), .is_vector = true};
    if (bit(word, 24))
        t.offset = field(word, 10, 12) << t.scale;
    else if (bit(word, 21))
        t.offset = register_offset(m, word, t.scale);
    else
        t.offset = signed_field(word, 12, 9), t.indexing = field(word, 10, 2);
    bool is_prefetch = t.scale == 3 && t.direction == LOAD_SIGNED && t.indexing == OFFSET;
    if (is_prefetch)
        return;
    if (t.scale + (t.is_vector ? 0 : t.direction) > 4)
        morello_trap(m, CLASS_UNDEFINED, 0);
    transfer(m, word, t);
}

static void integer_pair(struct machine *m, uint32_t word)
{
    unsigned scale = 2 + bit(word, 31);
    transfer(m, word,
             (struct transfer){bit(word, 22) + bit(word, 30), scale,
                               signed_field(word, 15, 7) << scale, field(word, 23, 2),
                               .is_pair = true});
}

static void vector_pair(struct machine *m, uint32_t word)
{
    unsigned scale = 2 + field(word, 30, 2);
    transfer(m, word,
             (struct transfer){bit(word, 22), scale, signed_field(word, 15, 7) << scale,
                               field(word, 23, 2), .is_pair = true, .is_vector = true});
}

static void capability_unsigned(struct machine *m, uint32_t word)
{
    transfer(m, word,
             (struct transfer){bit(word, 22), CAPABILITY_SCALE,
                               .offset = field(word, 10, 12) << CAPABILITY_SCALE});
}

static void capability_single(struct machine *m, uint32_t word)
{
    struct transfer t = {
        .direction = bit(word, 22), .scale = CAPABILITY_SCALE, .indexing = field(word, 10, 2)};
    t.offset = bit(word, 21) ? register_offset(m, word, t.scale)
                             : signed_field(word, 12, 9) << (t.indexing == OFFSET ? 0 : t.scale);
    transfer(m, word, t);
}

static void capability_pair(struct machine *m, uint32_t word)
{
    enum indexing indexing = !bit(word, 23)   ? OFFSET
                             : !bit(word, 30) ? POST_INDEX
                             : bit(word, 29)  ? PRE_INDEX
                                              : OFFSET;
    transfer(m, word,
             (struct transfer){bit(word, 22), CAPABILITY_SCALE,
                               signed_field(word, 15, 7) << CAPABILITY_SCALE, indexing,
                               .is_pair = true});
}

static void alternate(struct machine *m, uint32_t word, enum direction direction, unsigned scale,
                      uint64_t offset)
{
    transfer(m, word, (struct transfer){direction, scale, offset, .is_alternate = true});
}

/* The capability forms take the places of signed loads that would not widen anything. */
static void alternate_unscaled(struct machine *m, uint32_t word)
{
    unsigned scale = field(word, 22, 2), direction = field(word, 10, 2);
    bool is_capability = scale >= 2 && direction == LOAD_SIGNED_TO_WORD;
    alternate(m, word, is_capability ? scale % 2 : direction,
              is_capability ? CAPABILITY_SCALE : scale, signed_field(word, 12, 9));
}

static void alternate_unsigned(struct machine *m, uint32_t word)
{
    static const unsigned scales[] = {CAPABILITY_SCALE, 0, 2, 3};
    unsigned scale = scales[field(word, 10, 2)];
    alternate(m, word, bit(word, 21), scale, field(word, 12, 9) << scale);
}

static void alternate_by_register(struct machine *m, uint32_t word)
{
    unsigned kind = field(word, 10, 2), scale = bit(word, 21) ? 2 + kind : kind / 2;
    bool is_signed = !bit(word, 21) && (kind == 1 || kind == 2);
    alternate(m, word, bit(word, 22) + (is_signed ? LOAD_SIGNED : 0), scale,
              register_offset(m, word, scale));
}

static void alternate_capability_by_register(struct machine *m, uint32_t word)
{
    alternate(m, word, bit(word, 11), CAPABILITY_SCALE, register_offset(m, word, CAPABILITY_SCALE));
}

static void alternate_vector(struct machine *m, uint32_t word)
{
    struct transfer t = {.is_alternate = true, .is_vector = true};
    bool is_unscaled = bit(word, 30);
    t.direction = bit(word, is_unscaled ? 10 : 22);
    t.scale = is_unscaled ? field(word, 22, 2) + 4 * bit(word, 11) : 3 - field(word, 10, 1);
    t.offset = is_unscaled ? signed_field(word, 12, 9) : register_offset(m, word, t.scale);
    transfer(m, word, t);
}

static void load_literal(struct machine *m, uint32_t word, uint64_t address, struct transfer t)
{
    struct capability value;
    morello_load_all(m, (struct place){m->registers[PCC], address}, 1 << t.scale, 1, &value);
    set_c(m, rd(word), extend(value, t));
}

static void integer_literal(struct machine *m, uint32_t word)
{
    bool is_prefetch = field(word, 30, 2) == 3;
    if (!is_prefetch)
        load_literal(m, word, get_x(m, PCC) + 4 * signed_field(word, 5, 19),
                     (struct transfer){LOAD + bit(word, 31), .scale = 2 + bit(word, 30)});
}

static void vector_literal(struct machine *m, uint32_t word)
{
    morello_require_vectors(m);
    struct place place = {m->registers[PCC], get_x(m, PCC) + 4 * signed_field(word, 5, 19)};
    move_vectors(m, word, place, (struct transfer){LOAD, .scale = 2 + field(word, 30, 2)});
}

static void capability_literal(struct machine *m, uint32_t word)
{
    uint64_t address =
        (get_x(m, PCC) / CAPABILITY_BYTES + signed_field(word, 5, 17)) * CAPABILITY_BYTES;
    load_literal(m, word, address, (struct transfer){LOAD, .scale = CAPABILITY_SCALE});
}

static void load_tags(struct machine *m, uint32_t word)
{
    struct place place = morello_base(m, rn(word), in_c64(m));
    struct capability line[TAGS_IN_A_LINE];
    morello_authorize(m, place, TAGS_IN_A_LINE * CAPABILITY_BYTES, PERMIT_LOAD);
    morello_require_alignment(m, place.address, TAGS_IN_A_LINE * CAPABILITY_BYTES, PERMIT_LOAD);
    morello_load_all(m, place, CAPABILITY_BYTES, TAGS_IN_A_LINE, line);
    set_x(m, rd(word), line[0].tag | line[1].tag << 1 | line[2].tag << 2 | line[3].tag << 3);
}

static void store_tags(struct machine *m, uint32_t word)
{
    if (!at_el1(m))
        morello_trap(m, CLASS_UNDEFINED, 0);
    struct place place = morello_base(m, rn(word), in_c64(m));
    uint64_t tags = has_system_permission(m) ? get_x(m, rd(word)) : 0, start = place.address;
    for (unsigned i = 0; i < TAGS_IN_A_LINE; i++, place.address += CAPABILITY_BYTES) {
        morello_authorize(m, place, CAPABILITY_BYTES,
                          PERMIT_STORE | (bit(tags, i) ? PERMIT_STORE_CAPABILITY : 0));
        morello_require_alignment(m, start, TAGS_IN_A_LINE * CAPABILITY_BYTES, PERMIT_STORE);
        struct capability value = {0};
        memory_read_capability(&m->memory, place.address, &value);
        value.tag = bit(tags, i);
        morello_store(m, place.address, CAPABILITY_BYTES, value);
    }
}

const struct instruction morello_access_instructions[] = {
    {"..111.01 ... ..... ...... ..... .....", "ldr/str", single},
    {"..111100 ..0 ..... ....10 ..... .....", "?", morello_undefined},
    {"..111.00 ..0 ..... ...... ..... .....", "ldr/str indexed", single},
    {"..111.00 ..1 ..... .1..10 ..... .....", "ldr/str register", single},
    {"1110110. ... ..... ...... ..... .....", "?", morello_undefined},
    {"11011100 ... ..... ...... ..... .....", "?", morello_undefined},
    {"..10110. ... ..... ...... ..... .....", "ldp/stp vector", vector_pair},
    {"..011100 ... ..... ...... ..... .....", "ldr vector literal", vector_literal},
    {"11100010 ..1 ..... ....0. ..... .....", "ldur/stur vector alternate", alternate_vector},
    {"11100010 001 ..... ....1. ..... .....", "ldur/stur q alternate", alternate_vector},
    {"10000010 1.1 ..... .1..1. ..... .....", "ldr/str vector alternate", alternate_vector},
    {".010100. ... ..... ...... ..... .....", "ldp/stp", integer_pair},
    {"01101001 .1. ..... ...... ..... .....", "ldpsw", integer_pair},
    {"01101000 11. ..... ...... ..... .....", "ldpsw", integer_pair},
    {"..011000 ... ..... ...... ..... .....", "ldr literal", integer_literal},
    {"11000010 0.. ..... ...... ..... .....", "ldr/str c", capability_unsigned},
    {"10100010 0.0 ..... ...... ..... .....", "ldr/str c indexed", capability_single},
    {"10100010 0.1 ..... .1..10 ..... .....", "ldr/str c register", capability_single},
    {"01.00010 1.. ..... ...... ..... .....", "ldp/stp c", capability_pair},
    {"00100010 1.. ..... ...... ..... .....", "ldp/stp c post-index", capability_pair},
    {"01100010 0.. ..... ...... ..... .....", "ldnp/stnp c", capability_pair},
    {"10000010 00. ..... ...... ..... .....", "ldr c literal", capability_literal},
    {"11100010 110 ..... ....10 ..... .....", "?", morello_undefined},
    {"11100010 ..0 ..... ...... ..... .....", "ldur/stur alternate", alternate_unscaled},
    {"10000010 01. ..... ...... ..... .....", "ldr/str alternate", alternate_unsigned},
    {"10000010 1.0 ..... .1.... ..... .....", "ldr/str alternate register", alternate_by_register},
    {"10000010 1.1 ..... .1..0. ..... .....", "ldr/str alternate register", alternate_by_register},
    {"11000010 111 ..... .1...1 ..... .....", "ldr/str c alternate",
     alternate_capability_by_register},
    {"11000010 110 00100 101100 ..... .....", "ldct", load_tags},
    {"11000010 110 00100 100100 ..... .....", "stct", store_tags},
    {0},
};

/* Bit 26 marks vectors, bit 24 a scaled offset, and bit 21 an offset in a register. */
#define BY_SIZE(X)                                                                                 \
    BY_BITS_4(X, single, scaled, 5 << 24, 1 << 24, 22, 23, 30, 31)                                 \
    BY_BITS_3(X, single, unscaled, 0xd << 23 | 1 << 21, 0, 22, 30, 31)                             \
    BY_BITS_3(X, single, by_register, 0xd << 23 | 1 << 21, 1 << 21, 22, 30, 31)                    \
    BY_BITS_0(X, single, any_single, 0, 0, )                                                       \
    BY_BITS_2(X, integer_pair, integer_pair, 1 << 30, 0, 22, 31)                                   \
    BY_BITS_1(X, capability_unsigned, capability_unsigned, 0, 0, 22)                               \
    BY_BITS_1(X, capability_single, capability_single, 0, 0, 22)                                   \
    BY_BITS_1(X, capability_pair, capability_pair, 0, 0, 22)                                       \
    BY_BITS_0(X, capability_literal, capability_literal, 0, 0, )
VARIANTS(morello_access_variants, BY_SIZE);
