#include <setjmp.h>

#include "tests/support/harness.h"

// clang-format off
#define ROUTES(X) \
    X(leaf) X(peek) X(peek_after_tail_call) X(leave) X(leave_in_mask) X(leave_by_jump) \
    X(argument) X(mask_argument) X(result) X(mask_result) X(undefined)
// clang-format on
#define DECLARE(name) bool route_##name(void);
ROUTES(DECLARE)

extern __thread jmp_buf one_buffer;
void one_fill(void);
void one_jump(void);
int main_gather(void);

#if IN_ONE
__thread jmp_buf one_buffer;

void one_jump(void)
{
    one_fill();
    _longjmp(one_buffer, 1);
}
#endif

#if IN_MAIN
bool route_leave_by_jump(void)
{
    if (!_setjmp(one_buffer))
        one_jump();
    return main_gather();
}

int main(UNUSED int argc, char **argv)
{
    // A first call takes another path than the rest.
    int count = 0;
#define TAKE(name) count += strcmp(argv[1], #name) == 0 && route_##name();
    for (int round = 0; round < 3; round++) {
        ROUTES(TAKE)
    }
    puts(count == 3 ? "reached" : count ? "sometimes" : "cleared");
}
#endif
