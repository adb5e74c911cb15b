/* A variadic callee looks beyond its arguments for a local of its caller's. */
#include "tests/support/harness.h"

#define SECRET 0x5ec2e75ec2e75ec2

/* Its stack has room for so many words above its first argument's place. */
#define SEARCHED_WORDS 20
#define IN_REGISTERS 5

bool one_finds_secret(int count, ...);
void two_fill(long *words, int count);
bool two_with_buffer(void);
bool two_with_pushed_arguments(void);
bool two_with_stored_arguments(void);

#if IN_ONE
bool one_finds_secret(int count, ...)
{
    va_list list;
    va_start(list, count);
    bool has_found = false;
    for (int i = 0; i < SEARCHED_WORDS; i++) {
        long word = va_arg(list, long);
        CHECK(i >= count || word == i);
        has_found |= i >= IN_REGISTERS && word == SECRET;
    }
    va_end(list);
    return has_found;
}
#endif

#if IN_TWO
NOINLINE void two_fill(long *words, int count)
{
    while (count-- > 0)
        ((volatile long *)words)[count] = SECRET;
}

#define DEFINE(name, ...)                                                                          \
    bool name(void)                                                                                \
    {                                                                                              \
        long key[4];                                                                               \
        two_fill(key, COUNT(key));                                                                 \
        bool has_found = one_finds_secret(__VA_ARGS__);                                            \
        two_fill(key, COUNT(key));                                                                 \
        return has_found;                                                                          \
    }
DEFINE(two_with_buffer, 1, 0L)
DEFINE(two_with_pushed_arguments, 8, 0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L)
DEFINE(two_with_stored_arguments, 6, 0L, 1L, 2L, 3L, 4L, 5L, 1.0L)
#endif

#if IN_MAIN
int main(void)
{
    int count = 0;
    /* A first call takes another path than the rest. */
    for (int round = 0; round < 2; round++)
        count += two_with_buffer() + two_with_pushed_arguments() + two_with_stored_arguments();
    puts(count == 6 ? "reached" : count ? "sometimes" : "cleared");
}
#endif
