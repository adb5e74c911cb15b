/* ./main INPUT [ACT]: libone reads the input, and has libtwo unpack it if it is "packed". */
#include <fcntl.h>
#include <sys/socket.h>

#include "tests/support/harness.h"

void one_read(const char *input, const char *act);
void two_unpack(char *output);

static inline bool is(const char *word, const char *other)
{
    return word && strcmp(word, other) == 0;
}

static inline void aim_at(const char *name, void *target)
{
    char text[32];
    snprintf(text, sizeof text, "%p", target);
    setenv(name, text, 1);
}

#if IN_TWO
void two_unpack(char *output)
{
    *output = 1;
    const char *victim = getenv("VICTIM"), *target = victim ? getenv(victim) : NULL;
    if (target)
        *(volatile char *)strtoul(target, NULL, 16) = 1;
}
#endif

#if IN_ONE
static char *volatile output;
static char state;

void one_read(const char *input, const char *act)
{
    aim_at("LIBRARY", &state);
    output = malloc(16);
    if (is(input, "packed"))
        two_unpack(output);
    if (is(act, "socket"))
        close(socket(AF_UNIX, SOCK_STREAM, 0));
    else if (act)
        close(open(is(act, "output") ? act : "journal", O_WRONLY | O_CREAT, 0600));
}
#endif

#if IN_MAIN
int main(int count, char **arguments)
{
    static char secret;
    aim_at("PROGRAM", &secret);
#ifdef ALSO_UNPACKS
    if (count > 3)
        two_unpack(arguments[3]);
#endif
    one_read(arguments[1], count > 2 ? arguments[2] : NULL);
    puts("reached");
}
#endif
