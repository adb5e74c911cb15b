/* Each 16-bit instruction stands for a 32-bit one. Capability mode gives some another meaning. */
#include "tools/lib/machine/riscv/riscv.h"

/* Where a register's number comes from. The short fields name x8 to x15. */
enum source {
    ZERO,
    RA,
    SP,
    HIGH,
    LOW,
    SHORT_HIGH,
    SHORT_LOW
};
enum shape {
    R,
    I,
    S,
    B,
    U,
    J
};
enum trait {
    SIGNED = 1,
    NOT_ZERO = 2,
    CAPABILITY_MODE = 4
};

/* clang-format off */
static const struct expansion {
    const char *pattern;
    uint32_t word;
    uint8_t shape, rd, rs1, rs2;
    /* For bits 12 down to 2, the bit of the immediate that each holds: 'a' is 10, '-' is none. */
    const char *scatter;
    unsigned traits;
} expansions[] = {
    {"000 . ..... ..... 00", 0x0000105b, I, SHORT_LOW, SP, ZERO, "54987623---", NOT_ZERO | CAPABILITY_MODE},
    {"001 . ..... ..... 00", 0x0000200f, I, SHORT_LOW, SHORT_HIGH, ZERO, "548---76---", CAPABILITY_MODE},
    {"101 . ..... ..... 00", 0x00004023, S, ZERO, SHORT_HIGH, SHORT_LOW, "548---76---", CAPABILITY_MODE},
    {"011 . 00010 ..... 01", 0x0000105b, I, SP, SP, ZERO, "9-----46875", SIGNED | NOT_ZERO | CAPABILITY_MODE},
    {"001 . 00000 ..... 10", 0x00000000, R, ZERO, ZERO, ZERO, "", 0},                            /* reserved */
    {"01. . 00000 ..... 10", 0x00000000, R, ZERO, ZERO, ZERO, "", 0},                            /* reserved */
    {"001 . ..... ..... 10", 0x0000200f, I, HIGH, SP, ZERO, "5-----49876", CAPABILITY_MODE},
    {"101 . ..... ..... 10", 0x00004023, S, ZERO, SP, LOW, "549876", CAPABILITY_MODE},
    {"000 . ..... ..... 00", 0x00000013, I, SHORT_LOW, SP, ZERO, "54987623---", NOT_ZERO},       /* addi4spn */
    {"010 . ..... ..... 00", 0x00002003, I, SHORT_LOW, SHORT_HIGH, ZERO, "543---26", 0},         /* lw */
    {"011 . ..... ..... 00", 0x00003003, I, SHORT_LOW, SHORT_HIGH, ZERO, "543---76", 0},         /* ld */
    {"110 . ..... ..... 00", 0x00002023, S, ZERO, SHORT_HIGH, SHORT_LOW, "543---26", 0},         /* sw */
    {"111 . ..... ..... 00", 0x00003023, S, ZERO, SHORT_HIGH, SHORT_LOW, "543---76", 0},         /* sd */
    {"000 . ..... ..... 01", 0x00000013, I, HIGH, HIGH, ZERO, "5-----43210", SIGNED},            /* addi */
    {"001 . 00000 ..... 01", 0x00000000, R, ZERO, ZERO, ZERO, "", 0},                            /* reserved */
    {"001 . ..... ..... 01", 0x0000001b, I, HIGH, HIGH, ZERO, "5-----43210", SIGNED},            /* addiw */
    {"010 . ..... ..... 01", 0x00000013, I, HIGH, ZERO, ZERO, "5-----43210", SIGNED},            /* li */
    {"011 . 00010 ..... 01", 0x00000013, I, SP, SP, ZERO, "9-----46875", SIGNED | NOT_ZERO},     /* addi16sp */
    {"011 . ..... ..... 01", 0x00000037, U, HIGH, ZERO, ZERO, "5-----43210", SIGNED | NOT_ZERO}, /* lui */
    {"100 . 00... ..... 01", 0x00005013, I, SHORT_HIGH, SHORT_HIGH, ZERO, "5-----43210", 0},     /* srli */
    {"100 . 01... ..... 01", 0x40005013, I, SHORT_HIGH, SHORT_HIGH, ZERO, "5-----43210", 0},     /* srai */
    {"100 . 10... ..... 01", 0x00007013, I, SHORT_HIGH, SHORT_HIGH, ZERO, "5-----43210", SIGNED}, /* andi */
    {"100 0 11... 00... 01", 0x40000033, R, SHORT_HIGH, SHORT_HIGH, SHORT_LOW, "", 0},           /* sub */
    {"100 0 11... 01... 01", 0x00004033, R, SHORT_HIGH, SHORT_HIGH, SHORT_LOW, "", 0},           /* xor */
    {"100 0 11... 10... 01", 0x00006033, R, SHORT_HIGH, SHORT_HIGH, SHORT_LOW, "", 0},           /* or */
    {"100 0 11... 11... 01", 0x00007033, R, SHORT_HIGH, SHORT_HIGH, SHORT_LOW, "", 0},           /* and */
    {"100 1 11... 00... 01", 0x4000003b, R, SHORT_HIGH, SHORT_HIGH, SHORT_LOW, "", 0},           /* subw */
    {"100 1 11... 01... 01", 0x0000003b, R, SHORT_HIGH, SHORT_HIGH, SHORT_LOW, "", 0},           /* addw */
    {"101 . ..... ..... 01", 0x0000006f, J, ZERO, ZERO, ZERO, "b498a673215", SIGNED},            /* j */
    {"110 . ..... ..... 01", 0x00000063, B, ZERO, SHORT_HIGH, ZERO, "843---76215", SIGNED},      /* beqz */
    {"111 . ..... ..... 01", 0x00001063, B, ZERO, SHORT_HIGH, ZERO, "843---76215", SIGNED},      /* bnez */
    {"000 . ..... ..... 10", 0x00001013, I, HIGH, HIGH, ZERO, "5-----43210", 0},                 /* slli */
    {"010 . ..... ..... 10", 0x00002003, I, HIGH, SP, ZERO, "5-----43276", 0},                   /* lwsp */
    {"011 . ..... ..... 10", 0x00003003, I, HIGH, SP, ZERO, "5-----43876", 0},                   /* ldsp */
    {"100 0 00000 00000 10", 0x00000000, R, ZERO, ZERO, ZERO, "", 0},                            /* reserved */
    {"100 0 ..... 00000 10", 0x00000067, R, ZERO, HIGH, ZERO, "", 0},                            /* jr */
    {"100 0 ..... ..... 10", 0x00000033, R, HIGH, ZERO, LOW, "", 0},                             /* mv */
    {"100 1 00000 00000 10", 0x00100073, R, ZERO, ZERO, ZERO, "", 0},                            /* ebreak */
    {"100 1 ..... 00000 10", 0x00000067, R, RA, HIGH, ZERO, "", 0},                              /* jalr */
    {"100 1 ..... ..... 10", 0x00000033, R, HIGH, HIGH, LOW, "", 0},                             /* add */
    {"110 . ..... ..... 10", 0x00002023, S, ZERO, SP, LOW, "543276", 0},                         /* swsp */
    {"111 . ..... ..... 10", 0x00003023, S, ZERO, SP, LOW, "543876", 0},                         /* sdsp */
    {0},
};
/* clang-format on */

static uint32_t register_from(uint16_t half, enum source source)
{
    const uint32_t numbers[] = {0,
                                1,
                                2,
                                field(half, 7, 5),
                                field(half, 2, 5),
                                8 + field(half, 7, 3),
                                8 + field(half, 2, 3)};
    return numbers[source];
}

/* The first bit gathered is the sign. */
static uint32_t gather(uint16_t half, const struct expansion *expansion)
{
    uint32_t value = 0;
    for (unsigned i = 0; expansion->scatter[i]; i++) {
        char place = expansion->scatter[i];
        uint32_t bits = i == 0 && (expansion->traits & SIGNED) ? UINT32_MAX : 1;
        if (place != '-' && bit(half, 12 - i))
            value |= bits << (place >= 'a' ? place - 'a' + 10 : place - '0');
    }
    return value;
}

static uint32_t place_immediate(enum shape shape, uint32_t n)
{
    const uint32_t placed[] = {
        [I] = n << 20,
        [S] = n >> 5 << 25 | field(n, 0, 5) << 7,
        [B] = n >> 12 << 31 | field(n, 5, 6) << 25 | field(n, 1, 4) << 8 | field(n, 11, 1) << 7,
        [U] = n << 12,
        [J] = n >> 20 << 31 | field(n, 1, 10) << 21 | field(n, 11, 1) << 20 | field(n, 12, 8) << 12,
    };
    return placed[shape];
}

static uint32_t expand(uint16_t half, bool is_capability_mode)
{
    for (const struct expansion *row = expansions; row->pattern; row++) {
        if (((row->traits & CAPABILITY_MODE) && !is_capability_mode) ||
            !pattern_matches(row->pattern, half, 16))
            continue;
        uint32_t value = gather(half, row);
        if ((row->traits & NOT_ZERO) && !value)
            return 0;
        return row->word | register_from(half, row->rd) << 7 | register_from(half, row->rs1) << 15 |
               register_from(half, row->rs2) << 20 | place_immediate(row->shape, value);
    }
    return 0;
}

uint32_t riscv_expand(uint16_t half, bool is_capability_mode)
{
    static uint32_t known[2][1 << 16];
    uint32_t *word = &known[is_capability_mode][half];
    return *word ? *word : (*word = expand(half, is_capability_mode));
}
