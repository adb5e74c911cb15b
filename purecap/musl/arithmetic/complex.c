/*
 * What clang calls for a product or a quotient of complex numbers. As C's Annex G asks, a result
 * that should be infinite or zero is not left as two NaNs.
 */
#include <math.h>

/* Keeps only a number's direction, which is all that matters beside an infinity. */
#define REDUCE(real, imaginary)                                                                    \
    (real = copysign(!!isinf(real), real), imaginary = copysign(!!isinf(imaginary), imaginary))
#define IS_INFINITE(real, imaginary) (isinf(real) || isinf(imaginary))
#define NUMBER_OR_ZERO(part) (isnan(part) ? 0 : (part))

#define DEFINE(type, suffix, product, quotient)                                                    \
    type _Complex product(type a, type b, type c, type d)                                          \
    {                                                                                              \
        type real = a * c - b * d, imaginary = a * d + b * c;                                      \
        if (!isnan(real) || !isnan(imaginary))                                                     \
            return __builtin_complex(real, imaginary);                                             \
        int is_first = IS_INFINITE(a, b), is_second = IS_INFINITE(c, d);                           \
        if (!is_first && !is_second && !IS_INFINITE(a * c, b * d) && !IS_INFINITE(a * d, b * c))   \
            return __builtin_complex(real, imaginary);                                             \
        if (is_first)                                                                              \
            REDUCE(a, b);                                                                          \
        if (is_second)                                                                             \
            REDUCE(c, d);                                                                          \
        a = NUMBER_OR_ZERO(a), b = NUMBER_OR_ZERO(b), c = NUMBER_OR_ZERO(c),                       \
        d = NUMBER_OR_ZERO(d);                                                                     \
        return __builtin_complex(INFINITY * (a * c - b * d), INFINITY * (a * d + b * c));          \
    }                                                                                              \
                                                                                                   \
    type _Complex quotient(type a, type b, type c, type d)                                         \
    {                                                                                              \
        if (c == 0 && d == 0)                                                                      \
            return __builtin_complex(a / c, b / c);                                                \
        if (IS_INFINITE(a, b) && isfinite(c) && isfinite(d)) {                                     \
            REDUCE(a, b);                                                                          \
            return __builtin_complex(INFINITY * (a * c + b * d), INFINITY * (b * c - a * d));      \
        }                                                                                          \
        if (IS_INFINITE(c, d) && isfinite(a) && isfinite(b)) {                                     \
            REDUCE(c, d);                                                                          \
            return __builtin_complex(0 * (a * c + b * d), 0 * (b * c - a * d));                    \
        }                                                                                          \
        /* The divisor is brought near to 1, so that its square is in range. */                    \
        int exponent = 0;                                                                          \
        frexp##suffix(fmax##suffix(fabs##suffix(c), fabs##suffix(d)), &exponent);                  \
        c = scalbn##suffix(c, -exponent), d = scalbn##suffix(d, -exponent);                        \
        type square = c * c + d * d;                                                               \
        return __builtin_complex(scalbn##suffix((a * c + b * d) / square, -exponent),              \
                                 scalbn##suffix((b * c - a * d) / square, -exponent));             \
    }

DEFINE(float, f, __mulsc3, __divsc3)
DEFINE(double, , __muldc3, __divdc3)
DEFINE(long double, l, __multc3, __divtc3)
