#include "tests/support/harness.h"

void one_overwrite(void **place, void *value);
bool is_diverted(void);

#if IN_ONE
void one_overwrite(void **place, void *value)
{
    *place = value;
}
#endif

#if IN_MAIN
int main(void)
{
    // The first crossing makes a stack, and so takes another path than the second.
    for (int i = 0; i < 2; i++)
        CHECK(is_diverted() == !under_cloison());
}
#endif
