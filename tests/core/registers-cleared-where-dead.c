#include "tests/support/harness.h"

long saved_by_callee(void);
// The sum of the result in rcx and what is in rdi.
long left_by_callee(void);

#if IN_MAIN
int main(void)
{
    for (int round = 0; round < 2; round++) {
        CHECK(saved_by_callee() == (under_cloison() ? 0 : 7));
        CHECK((left_by_callee() == 6) == under_cloison());
    }
}
#endif
