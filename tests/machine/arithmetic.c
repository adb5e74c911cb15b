/*
 * Mixes every kind of operation into a few checksums. Built for the host, it gives the
 * answers that each target must print.
 */
#include <stdint.h>

void put(char character);
void compute(void);

static uint64_t state = 0x9e3779b97f4a7c15, sum;

static void mix(uint64_t value)
{
    sum = (sum << 7 | sum >> 57) * 0x100000001b3 + value;
}

static void print_sum(void)
{
    for (int shift = 60; shift >= 0; shift -= 4)
        put("0123456789abcdef"[sum >> shift & 15]);
    put('\n');
}

/* Values near zero and near the powers of two are where instructions go wrong. */
static __attribute__((noinline)) uint64_t draw(void)
{
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    switch (state >> 61) {
    case 0:
        return state % 5 - 2;
    case 1:
        return (UINT64_C(1) << (state % 8 * 8 + 7)) - (state >> 8 & 1);
    case 2:
        return (int32_t)state;
    case 3:
        return state >> (state >> 8 & 63);
    default:
        return state;
    }
}

#define EXERCISE(bits)                                                                             \
    static void exercise_##bits(uint##bits##_t a, uint##bits##_t b, uint64_t c)                    \
    {                                                                                              \
        int##bits##_t sa = (int##bits##_t)a, sb = (int##bits##_t)b;                                \
        unsigned n = b % (bits);                                                                   \
        mix(a + b), mix(a - b), mix(1U * a * b), mix(c + sa), mix(c - b), mix(c + 4UL * a);        \
        mix(a &b), mix(a | ~b), mix(a ^ ~b), mix(a & 0x3c3c3c3c), mix(a ^ (b >> 3));               \
        mix(1U * a << n), mix(a >> n), mix(sa >> n), mix(sa >> 3), mix(a >> 2 & 0x1f);             \
        mix((uint##bits##_t)(a >> n | 1U * a << (-n % (bits)))), mix((a & ~0x38) | (b & 7) << 3);  \
        mix(b ? a / b : 1), mix(b ? a % b : 2), mix(a / 10), mix(sa / 7), mix(sa % 8);             \
        mix(sb &&sb != -1 ? sa / sb : 3), mix(sb &&sb != -1 ? sa % sb : 4);                        \
        mix(a < b), mix(sa <= sb), mix(sa > 5 && b != 3), mix(sa < sb ? a : ~b);                   \
        mix(a == b ? c : c + 1), mix(sa < 0 ? -c : c), mix(c + (uint64_t)sa * (uint64_t)sb);       \
        mix(a ? __builtin_clzll(a) : 5), mix(a ? __builtin_ctzll(a) : 6);                          \
        mix(__builtin_add_overflow(sa, sb, &sa)), mix(__builtin_sub_overflow(a, b, &a));           \
        static volatile union {                                                                    \
            uint##bits##_t plain[16];                                                              \
            int##bits##_t with_sign[16];                                                           \
        } cells;                                                                                   \
        cells.plain[c % 16] = a;                                                                   \
        mix(cells.with_sign[b % 16]), mix(cells.plain[3]);                                         \
    }

EXERCISE(8)
EXERCISE(16)
EXERCISE(32)
EXERCISE(64)

static void exercise_wide(uint64_t a, uint64_t b, uint64_t c)
{
    unsigned __int128 product = (unsigned __int128)a * b;
    mix((product + c) >> 64), mix((product - c) >> 37), mix(a << 11 | b >> 53);
    mix((uint64_t)((__int128)(int64_t)a * (int64_t)b >> 64));
    mix((uint64_t)((__int128)(int64_t)a * b >> 64));
    mix(__builtin_bswap64(a)), mix(__builtin_bswap32(b)), mix(__builtin_bswap16(c));
}

static void exercise_atomics(uint64_t a, uint64_t b)
{
    static uint64_t wide;
    static uint32_t word;
    mix(__atomic_exchange_n(&wide, a, __ATOMIC_SEQ_CST));
    mix(__atomic_fetch_add(&word, b, __ATOMIC_RELAXED));
    mix(__atomic_fetch_or(&wide, b, __ATOMIC_ACQUIRE));
    mix(__atomic_fetch_and(&word, a, __ATOMIC_RELEASE));
    mix(__atomic_fetch_xor(&word, b, __ATOMIC_RELAXED));
    mix(__atomic_compare_exchange_n(&wide, &a, b, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
    mix(__atomic_load_n(&wide, __ATOMIC_ACQUIRE));
}

#ifdef FLOATS
#define EXERCISE_FLOAT(type, suffix)                                                               \
    static void exercise_##type(int64_t a, uint64_t b, uint32_t c)                                 \
    {                                                                                              \
        type x = (type)a / 8, y = (type)b + (type)0.5, z = (type)c;                                \
        const type results[] = {x + y,                                                             \
                                x - z,                                                             \
                                x * z,                                                             \
                                x / y,                                                             \
                                -(x * y),                                                          \
                                __builtin_fabs##suffix(x),                                         \
                                __builtin_sqrt##suffix(y),                                         \
                                __builtin_fma##suffix(x, y, z),                                    \
                                __builtin_floor##suffix(x),                                        \
                                __builtin_round##suffix(x),                                        \
                                x < z ? y : z,                                                     \
                                (type)((float)x + (double)y)};                                     \
        for (unsigned i = 0; i < sizeof results / sizeof *results; i++) {                          \
            uint64_t bits = 0;                                                                     \
            __builtin_memcpy(&bits, &results[i], sizeof(type));                                    \
            mix(bits);                                                                             \
        }                                                                                          \
        mix((int64_t)x), mix((uint32_t)(z / 3)), mix(x <= y && z != 1);                            \
    }

EXERCISE_FLOAT(float, f)
EXERCISE_FLOAT(double, )
#else
#define exercise_float(a, b, c) (void)0
#define exercise_double(a, b, c) (void)0
#endif

static uint64_t recurse(uint64_t a, unsigned depth)
{
    volatile uint64_t locals[3] = {a, a >> depth, draw()};
    return depth ? recurse(locals[a % 3], depth - 1) * 3 + locals[1] : a;
}

void compute(void)
{
    for (int round = 1; round <= 400; round++) {
        uint64_t a = draw(), b = draw(), c = draw();
        exercise_8(a, b, c), exercise_16(a, b, c), exercise_32(a, b, c), exercise_64(a, b, c);
        exercise_wide(a, b, c), exercise_atomics(a, b);
        exercise_float(a, b, c), exercise_double(a, b, c);
        uint64_t (*volatile indirect)(uint64_t, unsigned) = recurse;
        mix(indirect(a, b % 4));
        if (round % 100 == 0)
            print_sum();
    }
}
