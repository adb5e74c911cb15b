/* Seeded arithmetic on the integers that Csmith lacks: intptr_t, addresses, and __int128. */
#include <stdint.h>
#include <stdio.h>

#define ROUNDS 200

typedef unsigned __int128 wide;

static uint64_t state = 1, digest;

/* Small, large and extreme numbers of either sign. */
static uint64_t random_word(void)
{
    state = state * 6364136223846793005 + 1442695040888963407;
    uint64_t word = state ^ state >> 31, small = word >> (state >> 40 & 63);
    const uint64_t choices[] = {word, word, small, -small, 0, UINT64_MAX, INT64_MAX, INT64_MIN};
    return choices[state >> 61];
}

static void mix(wide value)
{
    digest = (digest ^ (uint64_t)value) * 1000003 + (uint64_t)(value >> 64);
    digest ^= digest >> 29;
}

#define ORDER(a, b) mix((a) < (b)), mix((a) <= (b)), mix((a) == (b)), mix((a) > (b) ? (a) : (b))

#define CHECKED(a, b, type)                                                                        \
    do {                                                                                           \
        type result;                                                                               \
        mix(__builtin_add_overflow(a, b, &result)), mix(result);                                   \
        mix(__builtin_sub_overflow(a, b, &result)), mix(result);                                   \
        mix(__builtin_mul_overflow(a, b, &result)), mix(result);                                   \
    } while (0)

#define DEFINE_TRIAL(name, type)                                                                   \
    static void name(wide first, wide second, unsigned count)                                      \
    {                                                                                              \
        type a = (type)first, b = (type)second, known = -5;                                        \
        ORDER(a, b), ORDER(a, (type)0), ORDER(a, (type)-1), ORDER(a, known),                       \
            ORDER(known, (type)7);                                                                 \
        mix(a + b), mix(a - b), mix(a *b), mix(a &b), mix(-a), mix(~a), mix(!a);                   \
        mix(a >> count % 64), mix(a >> 63), mix(a / 8), mix(a % 7);                                \
        mix(a + 1L), mix(a + 1UL), mix((int)a), mix((long)((double)(a >> 63) / 8));                \
        if (b != 0 && b != (type)-1)                                                               \
            mix(a / b), mix(a % b);                                                                \
        CHECKED(a, b, type);                                                                       \
        CHECKED(a, (int)b, unsigned long);                                                         \
        for (type step = known; step < 2; step++)                                                  \
            mix(step);                                                                             \
    }

DEFINE_TRIAL(try_intptr, intptr_t)
DEFINE_TRIAL(try_uintptr, uintptr_t)
DEFINE_TRIAL(try_signed_wide, __int128)
DEFINE_TRIAL(try_wide, wide)

/* As programs keep numbers in pointers. */
static void try_addresses(wide first, wide second, unsigned count)
{
    char *a = (char *)(long)first, *b = (char *)(long)second, *last = (char *)-4095;
    ORDER((long)a, (long)b), ORDER((long)a, 0L), ORDER((long)a, (long)last);
    ORDER((intptr_t)a, (intptr_t)0), ORDER((uintptr_t)a, (uintptr_t)last);
    mix(a < b), mix(a >= last), mix(a == last), mix(b == (char *)-1), mix(!a);
    mix((long)a >> count % 64), mix((int)(intptr_t)a);
}

int main(void)
{
    void (*volatile trials[])(wide, wide, unsigned) = {try_intptr, try_uintptr, try_signed_wide,
                                                       try_wide, try_addresses};
    for (size_t i = 0; i < sizeof trials / sizeof *trials; i++) {
        for (int round = 0; round < ROUNDS; round++) {
            wide operands[2];
            for (int k = 0; k < 2; k++) {
                operands[k] = (wide)random_word() << 64;
                operands[k] |= random_word();
            }
            trials[i](operands[0], operands[1], (unsigned)random_word());
        }
        printf("%zu %lx\n", i, digest);
    }
}
