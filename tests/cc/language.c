/* C's corners that Csmith does not reach. What it prints does not depend on a pointer's size. */
#include <alloca.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))

static volatile long one = 1;

struct small {
    char a, b, c;
};
struct pair {
    long a, b;
};
struct floats {
    float x, y, z;
};
struct named {
    const char *name;
    int value;
};
struct large {
    long numbers[5];
    const char *name;
};
union either {
    long number;
    const char *text;
};

#define DEFINE_PASSING(type, change)                                                               \
    OPAQUE struct type pass_##type(struct type it)                                                 \
    {                                                                                              \
        change;                                                                                    \
        return it;                                                                                 \
    }

DEFINE_PASSING(small, it.c++)
DEFINE_PASSING(pair, it.b += it.a)
DEFINE_PASSING(floats, it.z *= it.x)
DEFINE_PASSING(named, it.name += it.value)
DEFINE_PASSING(large, it.name += it.numbers[4]++)

OPAQUE void many(int a, long b, char c, short d, int e, long f, int g, struct pair h, signed char i,
                 const char *j, struct named k, __int128 l)
{
    printf("%d %ld %c %d %d %ld %d %ld %ld %d %s %s %ld\n", a, b, c, d, e, f, g, h.a, h.b, i, j,
           k.name, (long)(l >> 64));
}

OPAQUE double many_floats(double a, double b, double c, double d, double e, double f,
                          struct floats g, float h, long double i)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + g.x + 7 * g.z + 8 * h + (double)i;
}

OPAQUE void variadic(int count, ...)
{
    va_list list, copy;
    va_start(list, count);
    va_copy(copy, list);
    printf("%d", va_arg(list, int));
    printf(" %g", va_arg(list, double));
    printf(" %s", va_arg(list, struct named).name);
    printf(" %ld", va_arg(list, struct pair).b);
    printf(" %s", va_arg(list, struct large).name);
    printf(" %g", va_arg(list, struct floats).z);
    printf(" %s", (const char *)va_arg(list, uintptr_t));
    printf(" %Lg", va_arg(list, long double));
    printf(" %d\n", va_arg(copy, int) + count);
    va_end(list);
    va_end(copy);
}

static void calls(void)
{
    struct small small = pass_small((struct small){'a', 'b', 'c'});
    struct pair pair = pass_pair((struct pair){3, 4});
    struct floats floats = pass_floats((struct floats){2, 3, 4});
    struct named named = pass_named((struct named){"a name", 2});
    struct large original = {{1, 2, 3, 4, 1}, "large"}, large = pass_large(original);
    printf("%c%c %ld %g %s %s %ld\n", small.a, small.c, pair.b, floats.z, named.name, large.name,
           original.numbers[4]);
    many(-1, -2, 'c', -4, 5, 6, 7, pair, -9, "ten", named, (__int128)12 << 64);
    printf("%g\n", many_floats(1, 2, 3, 4, 5, 6, floats, 0.5f, 0.25L));
    variadic(8, -1, 2.5, named, pair, large, floats, (uintptr_t) "integer", 1.5L);
}

static char text[] = "0123456789abcdefghijklmnopqrstuvwxyz";
static uintptr_t kept = (uintptr_t)&text[3];
static struct {
    int before;
    intptr_t addresses[3];
} table = {1, {(intptr_t)text, -1, (intptr_t) "literal"}};

OPAQUE uintptr_t stepped(uintptr_t address, int how)
{
    if (how == 0)
        return address + sizeof(int);
    if (how == 1)
        return (address | 1) ^ (address & 1 ? 0 : 1);
    address += 3;
    address--;
    return how == 2 ? address : one + address;
}

static void integers_that_hold_pointers(void)
{
    static const uintptr_t inner = (uintptr_t) "inner";
    volatile uintptr_t offset = 5, address = (uintptr_t)text;
    for (int how = 0; how < 4; how++)
        printf("%.3s ", (char *)stepped(kept, how));
    printf("%.3s %.3s %s %s\n", (char *)(offset + address), (char *)table.addresses[0],
           (char *)table.addresses[2], (char *)(inner + sizeof(char)));
    printf("%d %ld %lx %d\n", (uintptr_t)-1 == UINTPTR_MAX, (long)(table.addresses[1] / one >> 3),
           (unsigned long)((uintptr_t)-one >> 1), table.addresses[1] < 0);
    const uintptr_t folded = (uintptr_t)text + 4;
    uintptr_t list[] = {(uintptr_t)text, one ? (uintptr_t)text + 1 : 0},
              fixed[] = {(uintptr_t)text + 2};
    printf("%c %c %c %c %c\n", *(char *)((uintptr_t)text + 7), *(char *)folded, *(char *)list[1],
           *(char *)fixed[0], *(char *)({ address + 9; }));
    unsigned __int128 wide = (uint64_t)address;
    printf("%d %" PRIuPTR "\n", (int)(wide >> 64), offset);
}

OPAQUE char *second_of(int first, ...)
{
    va_list list;
    va_start(list, first);
    uintptr_t second = va_arg(list, uintptr_t);
    va_end(list);
    return (char *)second;
}

#define LARGER(a, b)                                                                               \
    ({                                                                                             \
        __typeof__(a) first = (a);                                                                 \
        __typeof__(b) second = (b);                                                                \
        first > second ? first : second;                                                           \
    })

/* Each of these sums has the type of a size_t for clang, and that of a uintptr_t in CHERI C. */
static void sums_with_sizes(void)
{
    uintptr_t address = (uintptr_t)text, checked;
    __auto_type inferred = address + sizeof(int);
    inferred += one;
    printf("%.2s %.2s %.2s\n", (char *)inferred, (char *)LARGER(address + sizeof(long), address),
           second_of(0, address + sizeof(short)));
    if (!__builtin_add_overflow(address, 3, &checked) &&
        !__builtin_add_overflow(checked, sizeof(int), &checked))
        printf("%.2s\n", (char *)checked);
}

static void barriers(void)
{
    int count = 2;
    char *pointer = text;
    __asm__("" : "+r"(count), "+r"(pointer));
    __asm__ volatile("" : "+r"(pointer) : : "memory");
    printf("%.2s\n", pointer + count);
}

OPAQUE void copy_unless_zero(union either *to, const union either *from)
{
    union either held = *from;
    if (held.number)
        *to = held;
}

OPAQUE void copy_through_bytes(struct named *to, const struct named *from)
{
    char bytes[sizeof *to];
    memcpy(bytes, from, sizeof bytes);
    if (bytes[0] + bytes[1] + bytes[2] + bytes[3])
        memmove(to, bytes, sizeof bytes);
}

OPAQUE char far_index(const char *start, long index)
{
    return start[index - 1000000];
}

OPAQUE const char *far_choice(const char *first, const char *second, long i, long j)
{
    if (one)
        return one++, one--, first + (i - 9000000);
    puts("second");
    return second + (j - 9000000);
}

static void pointers(void)
{
    static char *const end = text + sizeof text;
    union either from = {.text = "union"}, to = {0};
    struct named source = {"bytes", 1}, copy = {0};
    printf("%c ", *far_choice(text, end, 9000001 + one, one));
    copy_unless_zero(&to, &from);
    copy_through_bytes(&copy, &source);
    printf("%s %s %c %c\n", to.text, copy.name, far_index(text, 1000000 + one), end[-2]);
    struct __attribute__((packed)) {
        char first;
        long second;
        unsigned a : 30, b : 31, c : 29, d : 31, e : 30;
    } volatile packed = {1, -2, 3, 4, 5, 6, 7};
    packed.d += packed.b;
    printf("%ld %d %d\n", packed.second, packed.d, packed.e);
}

static int order_of(const void *first, const void *second)
{
    return (first > second) - (first < second);
}

/* However a pointer such as MAP_FAILED is made, it is the same one. */
static void numbered_pointers(void)
{
    static void *const listed[] = {(void *)-1, (void *)5};
    long number = -1;
    printf("%d %d %d %d %d\n", order_of((void *)number, (void *)-1),
           order_of((void *)~0UL, listed[0]), order_of((char *)-2 + 1, listed[0]),
           order_of((void *)-one, listed[0]), order_of(listed[1], listed[0]));
}

OPAQUE long sum_of(const long *numbers, long count)
{
    return count ? numbers[count - 1] + sum_of(numbers, count - 1) : 0;
}

static void stacks(void)
{
    long total = 0;
    for (long round = 0; round < 200; round++) {
        long numbers[600 * one + round];
        memset(numbers, 0, sizeof numbers);
        numbers[2] = round;
        total += sum_of(numbers, 3);
        if (round % 100 == 0)
            printf("%ld %zu\n", total, sizeof numbers);
    }
    char megabyte[1 << 20];
    puts(strcpy(megabyte + one, "megabyte"));
    char *word = strcpy(alloca(5 * one), "word");
    _Alignas(256) char aligned[20000];
    memset(aligned, 'x', sizeof aligned);
    printf("%s %d %.2s\n", word, (int)((uintptr_t)aligned * one % 256),
           aligned + sizeof aligned - 2);
}

OPAQUE int interpret(const char *program)
{
    static const void *const steps[] = {&&add, &&twice, &&stop};
    static const int distances[] = {&&add - &&add, &&twice - &&add};
    int value = 0;
    goto *(&&add + distances[*program++ - '0']);
add:
    value += 3;
    goto *steps[*program++ - '0'];
twice:
    value *= 2;
    goto *steps[*program++ - '0'];
stop:
    return value;
}

OPAQUE void classify(int value)
{
    switch (value) {
    case -3 ... 0:
        putchar('n');
        /* Falls through. */
    case 1:
        putchar('a');
        break;
    case 2:
    case 7:
        printf("b");
        break;
    case 3:
        printf("%c", 'c');
        break;
    case 5:
        printf("%s", "d");
        break;
    case 6:
        printf("%d", 5);
        break;
    case 1000000:
        puts("far");
    }
}

OPAQUE short clamped(float sample)
{
    int whole = (int)sample;
    return (short)(whole > INT16_MAX ? INT16_MAX : whole < INT16_MIN ? INT16_MIN : whole);
}

static void arithmetic(void)
{
    printf("%d %d %d\n", clamped(1e6f * one), clamped(-1e6f * one), clamped(-7.5f * one));
    __int128 big = ((__int128)0x123456789abcdef * one << 60) + 12345, divisor = -987654321987 * one;
    printf("%lx %ld %lx %lx\n", (long)(big / divisor), (long)(big % divisor),
           (long)((__int128)((unsigned __int128)big * big) >> (70 * one)),
           (long)((unsigned __int128)big << (3 * one) >> 64));
    unsigned long bits = 0x00f0123400abc000 * one;
    int sum;
    long product;
    printf("%d %d %d %lx %x\n", __builtin_popcountl(bits), __builtin_clzl(bits),
           __builtin_ctzl(bits), __builtin_bswap64(bits), __builtin_bswap16(bits));
    printf("%d %d\n", __builtin_add_overflow(INT32_MAX, (int)one, &sum),
           __builtin_mul_overflow(bits, one * 300, &product));
    _Complex double number = __builtin_complex(1.5 * one, 2.0);
    number += ~number * 3;
    printf("%g %g\n", __real__ number, __imag__ number);
}

static _Thread_local int counter = 41;
static int order;

__attribute__((constructor(200))) static void second(void)
{
    order = 10 * order + 2;
}

__attribute__((constructor(150))) static void first(void)
{
    order = 10 * order + 1;
}

__attribute__((destructor)) static void last(void)
{
    puts("destructor");
}

extern int missing(void) __attribute__((weak));

int main(void)
{
    calls();
    integers_that_hold_pointers();
    sums_with_sizes();
    barriers();
    pointers();
    numbered_pointers();
    stacks();
    arithmetic();
    for (int value = -4; value < 9; value++)
        classify(value);
    classify(1000000);
    printf("%d %d %d %d\n", interpret("101012"), ++counter, order, !missing);
}
