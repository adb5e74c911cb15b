#include "tests/support/harness.h"

enum form {
    PLAIN,
    UNDERSCORED,
    WITH_MASK,
    WITHOUT_MASK,
    WITH_ZERO,
    FORMS
};

extern sigjmp_buf target;
long two_jump(long form);

static inline long jump(long form)
{
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR1);
    sigprocmask(SIG_BLOCK, &mask, NULL);
    if (form == UNDERSCORED)
        _longjmp(target, 7);
    if (form == WITH_MASK || form == WITHOUT_MASK)
        siglongjmp(target, 7);
    longjmp(target, form == WITH_ZERO ? 0 : 7);
}

#if IN_TWO
sigjmp_buf target;

long two_jump(long form)
{
    return jump(form);
}
#endif

#if IN_MAIN
static callback_fn *jumper;

static long land(long form)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    int value = form == UNDERSCORED    ? _setjmp(target)
                : form == WITH_MASK    ? sigsetjmp(target, 1)
                : form == WITHOUT_MASK ? sigsetjmp(target, 0)
                                       : setjmp(target);
    if (value == 0)
        through_both(jumper, form);
    CHECK(value == (form == WITH_ZERO ? 1 : 7));
    CHECK(is_blocked(SIGUSR1) == (form != WITH_MASK));
    return 0;
}

int main(void)
{
    for (long form = 0; form < FORMS; form++) {
        uintptr_t tops = stack_tops();
        jumper = two_jump;
        call_with_marked_registers(land, form);
        CHECK(stack_tops() == tops);
        jumper = jump;
        call_with_marked_registers(land, form);
        CHECK(stack_tops() == tops);
    }
}
#endif
