#include <setjmp.h>

#include "tests/support/harness.h"

#define ROUTES(X)                                                                                  \
    X(leaf)                                                                                        \
    X(saving)                                                                                      \
    X(peek)                                                                                        \
    X(leave) X(jump) X(switch) X(argument) X(result) X(again) X(saved_result) X(vector_saving)
#define DECLARE(name) bool route_##name(void);
ROUTES(DECLARE)

extern __thread jmp_buf one_buffer;
void one_fill_vectors(void);
void one_jump(void);
long main_read_vectors(void);

#if IN_ONE
__thread jmp_buf one_buffer;

void one_jump(void)
{
    one_fill_vectors();
    _longjmp(one_buffer, 1);
}
#endif

#if IN_MAIN
bool route_jump(void)
{
    if (!_setjmp(one_buffer))
        one_jump();
    return main_read_vectors() == 7;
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
