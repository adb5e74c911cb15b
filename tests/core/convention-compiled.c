#include "tests/support/harness.h"

#define MICROSOFT __attribute__((ms_abi))

MICROSOFT long one_leaf(long n);
MICROSOFT long one_uses_libc(long n);
MICROSOFT long one_forwards(long n);
MICROSOFT long two_leaf(long n);
MICROSOFT double one_seven(long a, double b, long c, double d, long e, double f, long g);

#ifdef __clang__
#define MOST __attribute__((preserve_most))
#define ALL __attribute__((preserve_all))
#define REGCALL __attribute__((regcall))
#define VECTORCALL __attribute__((vectorcall))
#define SWIFT __attribute__((swiftcall))
#define SWIFT_TAIL                                                                                 \
    void *__attribute__((swift_context)) context, long **__attribute__((swift_error_result)) error

struct ten {
    long a, b, c, d, e, f, g, h, i, j;
};
struct four {
    long a, b, c, d;
};
typedef double pair __attribute__((vector_size(16)));
struct pairs {
    pair a, b, c, d;
};

MOST void one_most(long n);
ALL void one_all(long n);
REGCALL struct ten one_reverse(struct ten in);
REGCALL double one_weigh(double a, double b, double c, double d, double e, double f, double g,
                         double h, double i, double j);
// The linker cannot export the name that this convention gives a function.
typedef VECTORCALL struct pairs powers_fn(pair x);
powers_fn *one_powers(void);
SWIFT struct four one_swift(long n, SWIFT_TAIL);
SWIFT struct four two_swift(long n, SWIFT_TAIL);
#endif

#if IN_ONE
static long length_of(long n)
{
    char text[32];
    return snprintf(text, sizeof text, "%f", (double)n);
}

MICROSOFT long one_leaf(long n)
{
    return 2 * n;
}

MICROSOFT long one_uses_libc(long n)
{
    return 2 * n + length_of(n % 10) - 8;
}

MICROSOFT long one_forwards(long n)
{
    return two_leaf(n + 1) - 2;
}

MICROSOFT double one_seven(long a, double b, long c, double d, long e, double f, long g)
{
    return (double)(a + 3 * c + 5 * e + 7 * g) + 2 * b + 4 * d + 6 * f;
}

#ifdef __clang__
MOST void one_most(long n)
{
    CHECK(length_of(n % 10) == 8);
}

ALL void one_all(long n)
{
    CHECK(length_of(n % 10) == 8);
}

REGCALL struct ten one_reverse(struct ten in)
{
    return (struct ten){in.j, in.i, in.h, in.g, in.f, in.e, in.d, in.c, in.b, in.a};
}

REGCALL double one_weigh(double a, double b, double c, double d, double e, double f, double g,
                         double h, double i, double j)
{
    return a + b + c + d + e + f + g + h + 100 * i + 1000 * j;
}

static VECTORCALL struct pairs powers(pair x)
{
    pair cube = x * x * x;
    return (struct pairs){x, x * x, cube, cube * x};
}

powers_fn *one_powers(void)
{
    return powers;
}

SWIFT struct four one_swift(long n, SWIFT_TAIL)
{
    struct four result = two_swift(n, context, error);
    KEEP_FRAME();
    return result;
}
#endif
#endif

#if IN_TWO
MICROSOFT long two_leaf(long n)
{
    return 2 * n;
}

#ifdef __clang__
SWIFT struct four two_swift(long n, SWIFT_TAIL)
{
    *error = (long *)context + n;
    return (struct four){n, n + 1, n + 2, (n + 2) * 3};
}
#endif
#endif

#if IN_MAIN
// More values than System V would keep in registers. OPAQUE has them there on both sides.
#define CHECK_KEPT(call)                                                                           \
    for (long n = 0; n < 3; n++) {                                                                 \
        long a = n, b = n + 1, c = n + 2, d = n + 3, e = n + 4, f = n + 5, g = n + 6, h = n + 7;   \
        double x = (double)n, y = x + 1, z = x + 2;                                                \
        __asm__ volatile(""                                                                        \
                         : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(g), "+r"(h), \
                           "+x"(x), "+x"(y), "+x"(z));                                             \
        call;                                                                                      \
        __asm__ volatile(""                                                                        \
                         : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(g), "+r"(h), \
                           "+x"(x), "+x"(y), "+x"(z));                                             \
        CHECK(a + b + c + d + e + f + g + h == 8 * n + 28 && x + y + z == (double)(3 * n + 3));    \
    }

#ifdef __clang__
static void check_clangs(void)
{
    CHECK_KEPT(one_most(n))
    CHECK_KEPT(one_all(n))
    CHECK_KEPT(CHECK(one_weigh(1, 1, 1, 1, 1, 1, 1, 1, 2, 3) == 3208))
    for (long n = 0; n < 3; n++) {
        struct ten back = one_reverse((struct ten){1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
        CHECK(!memcmp(&back, &(struct ten){10, 9, 8, 7, 6, 5, 4, 3, 2, 1}, sizeof back));
        struct pairs powers = one_powers()((pair){2, 3});
        CHECK(powers.c[0] == 8 && powers.d[1] == 81);
        long words[3], *error = NULL;
        struct four four = one_swift(n, words, &error);
        CHECK(error == words + n && four.c == n + 2 && four.d == 3 * n + 6);
    }
}
#endif

int main(void)
{
    CHECK_KEPT(CHECK(one_leaf(n) == 2 * n))
    CHECK_KEPT(CHECK(one_uses_libc(n) == 2 * n))
    CHECK_KEPT(CHECK(one_forwards(n) == 2 * n))
    CHECK_KEPT(CHECK(one_seven(1, 2, 3, 4, 5, 6, 7) == 140))
#ifdef __clang__
    check_clangs();
#endif
}
#endif
