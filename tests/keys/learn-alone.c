/* ./main INPUT: libtwo, which no policy names, sets itself up when libone first calls it. */
#include "tests/support/harness.h"

void one_read(const char *input);
void two_unpack(void);

#if IN_TWO
static volatile long features;

static NOINLINE void find_features(void)
{
    features = 1;
}

void two_unpack(void)
{
    if (!features)
        find_features();
}

#ifdef HAS_DESTRUCTOR
__attribute__((destructor)) static void finish(void)
{
    CHECK(features < 2);
}
#endif
#endif

#if IN_ONE
void one_read(const char *input)
{
    if (*input == 'z')
        two_unpack();
    KEEP_FRAME();
}
#endif

#if IN_MAIN
int main(UNUSED int count, char **arguments)
{
#ifdef ALSO_UNPACKS
    if (count > 2)
        two_unpack();
#endif
    one_read(arguments[1]);
    puts("reached");
}
#endif
