/* Seeded operands in each format, with the edges of its range among them. Prints their digests. */
#include <complex.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define ROUNDS 1500

/* The same format as the targets' long double. */
#ifdef __x86_64__
typedef __float128 quadruple;
#else
typedef long double quadruple;
#endif

static uint64_t state = 1, digest;

static uint64_t random_word(void)
{
    state = state * 6364136223846793005 + 1442695040888963407;
    return state ^ state >> 29;
}

/* Runs of equal bits make ties and carries; the exponent is an extreme, or near the middle. */
static unsigned __int128 random_bits(int bits, int fraction_bits)
{
    unsigned __int128 fraction = (unsigned __int128)random_word() << 64 | random_word();
    unsigned __int128 mask = ((unsigned __int128)1 << fraction_bits) - 1,
                      run = mask >> random_word() % fraction_bits;
    const unsigned __int128 fractions[] = {fraction, fraction | run, fraction & ~run, 0};
    unsigned most = (1u << (bits - fraction_bits - 1)) - 1, near = random_word() % 64;
    const unsigned exponents[] = {
        0, most, near, most - near, most / 2 + near, most / 2 - near, most / 2, most / 2};
    return ((unsigned __int128)(exponents[random_word() % 8] | (random_word() & (most + 1)))
            << fraction_bits) |
           (fractions[random_word() % 4] & mask);
}

static void mix(const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const unsigned char *)bytes)[i]) * 1099511628211;
}

/* Processors differ in which NaN they give. */
#define MIX(expression)                                                                            \
    do {                                                                                           \
        __typeof__(expression) result = (expression);                                              \
        result = result != result ? 7 : result;                                                    \
        mix(&result, sizeof result);                                                               \
    } while (0)

#define DEFINE_TRIAL(type, fraction_bits)                                                          \
    static void try_##type(void)                                                                   \
    {                                                                                              \
        for (int round = 0; round < ROUNDS; round++) {                                             \
            type a, b;                                                                             \
            unsigned __int128 bits = random_bits(8 * sizeof a, fraction_bits);                     \
            memcpy(&a, &bits, sizeof a);                                                           \
            bits = random_bits(8 * sizeof b, fraction_bits);                                       \
            memcpy(&b, &bits, sizeof b);                                                           \
            MIX(a + b);                                                                            \
            MIX(a - b);                                                                            \
            MIX(a *b);                                                                             \
            MIX(a / b);                                                                            \
            MIX((float)a);                                                                         \
            MIX((double)a);                                                                        \
            MIX((quadruple)a);                                                                     \
            MIX((type)((long)bits >> round % 64));                                                 \
            MIX((type)(bits >> round % 128));                                                      \
            MIX(a > -1e18 && a < 1e18 ? (long)a : 0);                                              \
            MIX((a < b) | (a <= b) << 1 | (a == b) << 2 | (a != b) << 3 | !(a >= b) << 4 |         \
                __builtin_islessgreater(a, b) << 5 | __builtin_isunordered(a, b) << 6);            \
            MIX(__builtin_fpclassify(0, 1, 2, 3, 4, a) | !__builtin_isinf(a) << 4);                \
        }                                                                                          \
        printf(#type " %lx\n", digest);                                                            \
    }

DEFINE_TRIAL(float, 23)
DEFINE_TRIAL(double, 52)
DEFINE_TRIAL(quadruple, 112)

/* Where a result is infinite or zero, C leaves its other part and its signs open. */
static void try_complex(void)
{
    static const volatile double parts[] = {0, -1.5, 4, INFINITY, NAN};
    enum {
        COUNT = sizeof parts / sizeof *parts
    };
    for (int i = 0; i < COUNT * COUNT * COUNT * COUNT; i++) {
        double complex first = CMPLX(parts[i % COUNT], parts[i / COUNT % COUNT]);
        double complex second =
            CMPLX(parts[i / COUNT / COUNT % COUNT], parts[i / COUNT / COUNT / COUNT]);
        printf("%.9g %.9g\n", fmax(cabs(first * second), -1), fmax(cabs(first / second), -1));
    }
    volatile double complex huge = CMPLX(3e300, 4e300);
    float complex small = CMPLXF(1, 2);
    long double complex large = huge / CMPLX(1e300, -1e300);
    small *= large;
    small /= csqrtf(small);
    printf("%.5g %.5g %.9Lg\n", crealf(small), cimagf(small), cimagl(large / (large + I)));
}

int main(void)
{
    volatile double x = 0.7;
    try_float();
    try_double();
    try_quadruple();
    try_complex();
    printf("%.12g %.12g %.12g %.12g %.17g %g %g\n", sin(x), exp(x), log(x), pow(x, 2.5), sqrt(x),
           floor(-x), fmod(5, x));
}
