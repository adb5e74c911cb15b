#include "tests/support/harness.h"

#if defined(__AVX512F__)
#define LANES 8
#elif defined(__AVX__)
#define LANES 4
#else
#define LANES 2
#endif

typedef double vector __attribute__((vector_size(LANES * sizeof(double))));

// The last one travels on the stack.
vector one_weigh(vector a, vector b, vector c, vector d, vector e, vector f, vector g, vector h,
                 vector i);

#if IN_ONE
vector one_weigh(vector a, vector b, vector c, vector d, vector e, vector f, vector g, vector h,
                 vector i)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i;
}
#endif

#if IN_MAIN
static long cross_twice(UNUSED long unused)
{
    vector v = {0};
    for (int lane = 0; lane < LANES; lane++)
        v[lane] = lane + 1;
    for (int round = 0; round < 2; round++) {
        vector sum = one_weigh(v, 2 * v, 3 * v, 4 * v, 5 * v, 6 * v, 7 * v, 8 * v, 9 * v);
        for (int lane = 0; lane < LANES; lane++)
            CHECK(sum[lane] == 285 * v[lane]);
    }
    return 0;
}

int main(void)
{
    cross_twice(0);
    join_thread(start_thread(cross_twice, 0));
}
#endif
