#include "tests/support/harness.h"

void one_saves(void), one_saves_and_calls(void);
long saved_by_callee(void (*callee)(void));
// The sum of the result in rcx and what is in rdi.
long left_by_callee(void);

#if IN_MAIN
int main(void)
{
    for (int round = 0; round < 2; round++) {
        CHECK(saved_by_callee(one_saves) == (under_cloison() ? 0 : 7));
        CHECK(saved_by_callee(one_saves_and_calls) == (under_cloison() ? 0 : 7));
        CHECK((left_by_callee() == 6) == under_cloison());
    }
}
#endif
