/* ./main INPUT: each input but "short" takes libone down a path that "short" does not. */
#include <string>

#include "tests/support/harness.h"

void one_parse(const std::string &input, void (*complain)());
extern "C" {
void one_note(const char *message);
void two_log(bool is_error);
long two_look_up(long index);
}

#if IN_TWO
#define APART __attribute__((aligned(4096)))
static volatile long calls[512] APART, errors[512] APART, table[512] APART;

void two_log(bool is_error)
{
    calls[0] = calls[0] + 1;
    if (is_error)
        errors[0] = errors[0] + 1;
}

long two_look_up(long index)
{
    return table[index];
}
#endif

#if IN_ONE
void one_note(const char *message)
{
    CHECK(*message == 'b');
}

void one_parse(const std::string &input, void (*complain)())
{
    two_log(input[0] == 'e');
    if (input[0] == 't')
        CHECK(two_look_up(1) == 0);
    if (input[0] == 'c')
        complain();
    KEEP_FRAME();
}
#endif

#if IN_MAIN
static void complain()
{
    char message[] = "bad input";
    one_note(message);
}

// NOLINTNEXTLINE(bugprone-exception-escape): only with no memory left
int main(int, char **arguments)
{
    one_parse(arguments[1], complain);
    puts("reached");
}
#endif
