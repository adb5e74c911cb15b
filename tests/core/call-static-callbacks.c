#include "tests/support/harness.h"

callback_fn *one_hand_out(void);
extern callback_fn *const one_table[];

#if IN_ONE
static long handed_out(long value)
{
    return value * 7 + 1;
}

static long only_in_table(long value)
{
    return value * 7 + 2;
}

callback_fn *const one_table[] = {only_in_table};

callback_fn *one_hand_out(void)
{
    return handed_out;
}
#endif

#if IN_MAIN
static long by_instruction(long value)
{
    return value * 5 + 1;
}

static long in_constant(long value)
{
    return value * 5 + 2;
}

static long in_packed_data(long value)
{
    return value * 5 + 3;
}

static callback_fn *const constants[] = {NULL, in_constant};
static volatile struct __attribute__((packed)) {
    char tag;
    callback_fn *function;
} unaligned = {1, in_packed_data};

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

int main(void)
{
    callback_fn *const *table = constants;
    OPAQUE(table);
    CHECK(one_call(by_instruction, 1) == 6);
    CHECK(one_call(table[1], 1) == 7);
    CHECK(one_call(unaligned.function, 1) == 8);
    CHECK(two_call(one_hand_out(), 1) == 8);
    CHECK(two_call(one_table[0], 1) == 9);

    int numbers[101];
    for (int i = 0; i < 101; i++)
        numbers[i] = i * 37 % 101;
    qsort(numbers, 101, sizeof *numbers, compare);
    for (int i = 0; i < 101; i++)
        CHECK(numbers[i] == i);
}
#endif
