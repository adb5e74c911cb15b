#include "tests/support/harness.h"

#define ROUTES(X)                                                                                  \
    X(leaf)                                                                                        \
    X(saving)                                                                                      \
    X(peek) X(leave) X(switch) X(argument) X(result) X(again) X(saved_result) X(vector_saving)
#define DECLARE(name) bool route_##name(void);
ROUTES(DECLARE)

#if IN_MAIN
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
