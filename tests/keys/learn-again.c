/* libone has libtwo make the file $NAME and remove it; or, with $REMOVE, only remove it. */
#include <fcntl.h>

#include "tests/support/harness.h"

void one_work(const char *name);
void two_use_scratch(const char *name);
void two_remove(const char *name);

#if IN_TWO
void two_use_scratch(const char *name)
{
    CHECK(close(open(name, O_WRONLY | O_CREAT, 0600)) == 0 && unlink(name) == 0);
}

void two_remove(const char *name)
{
    unlink(name);
}
#endif

#if IN_ONE
void one_work(const char *name)
{
    if (getenv("REMOVE"))
        two_remove(name);
    else
        two_use_scratch(name);
    KEEP_FRAME();
}
#endif

#if IN_MAIN
int main(void)
{
    one_work(getenv("NAME") ?: "scratch");
    puts("reached");
}
#endif
