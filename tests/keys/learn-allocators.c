/*
 * ./main INPUT: libone and the program both allocate through libtwo, which jumps to malloc. With
 * "large" libone needs a second block, and with "hostile" it writes the program's.
 */
#include "tests/support/harness.h"

// NOLINTBEGIN(clang-analyzer-*): the blocks stay, and the test script supplies the words
char *two_allocate(size_t size);
void one_parse(const char *input, char *output, char *secret);

#if IN_TWO
char *two_allocate(size_t size)
{
    return malloc(size);
}
#endif

#if IN_ONE
void one_parse(const char *input, char *output, char *secret)
{
    *output = *(volatile char *)two_allocate(16) = *input;
    if (*input == 'l')
        *(volatile char *)two_allocate(4096) = *input;
    if (*input == 'h')
        *secret = *input;
}
#endif

#if IN_MAIN
int main(UNUSED int count, char **arguments)
{
    char *secret = two_allocate(32);
    one_parse(arguments[1], two_allocate(16), secret);
    puts("reached");
}
#endif
// NOLINTEND(clang-analyzer-*)
