#include <stdio.h>

struct pair {
    long a, b;
};
struct large {
    long a, b, c;
};
struct named {
    const char *name;
    long number;
};
struct floats {
    float x, y, z;
};

struct pair swap_pair(struct pair pair);
long tenth(int a, int b, int c, int d, int e, int f, int g, int h, int i, long j);
const char *second_variadic(int count, ...);
struct large fill_large(long last);
long number_of(struct named named);
float third_float(struct floats floats);
long low_half(int first, __int128 second);

int main(void)
{
    printf("%ld %ld %s %ld %ld %g %ld\n", swap_pair((struct pair){2, 1}).a,
           tenth(0, 0, 0, 0, 0, 0, 0, 0, 0, 2), second_variadic(2, 0.5, "3"), fill_large(4).c,
           number_of((struct named){"", 5}), third_float((struct floats){0, 0, 6}), low_half(0, 7));
}
