#include "tests/support/harness.h"

#include <cloison.h>

callback_fn one_name, two_name;
void two_handler(int number);

static inline long print_name(void)
{
    return printf(", (%s)", cloison_current());
}

#if IN_TWO
long two_name(UNUSED long unused)
{
    return print_name();
}

void two_handler(UNUSED int number)
{
    print_name();
}
#endif

#if IN_ONE
long one_name(UNUSED long unused)
{
    return print_name();
}
#endif

#if IN_MAIN
static jmp_buf target;

static long name_and_jump(UNUSED long unused)
{
    print_name();
    join_thread(start_thread(two_name, 0));
    signal(SIGUSR1, two_handler);
    raise(SIGUSR1);
    longjmp(target, 1);
}

int main(void)
{
    printf("(%s)", cloison_current());
    one_name(0);
    one_call(two_name, 0);
    if (setjmp(target) == 0)
        through_both(name_and_jump, 0);
    print_name();
}
#endif
