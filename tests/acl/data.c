// For the data-* tests. VARIABLE is what libone imports.
#include "tests/support/harness.h"

extern long two_number, main_number;
extern __thread long two_local;
long one_read(const char *name);

#if IN_TWO
long two_number = 5;
__thread long two_local = 6;
#endif

#if IN_ONE
long one_read(UNUSED const char *name)
{
#ifdef VARIABLE
    return VARIABLE != 0;
#else
    long *address = dlsym(RTLD_DEFAULT, name);
    return address && *address;
#endif
}
#endif

#if IN_MAIN
long main_number = 7;

__attribute__((constructor)) static void start(void)
{
    // The program's own use may move the variable into the program, by a copy relocation.
    dprintf(STDOUT_FILENO, "started with %ld\n", two_number);
}

int main(void)
{
    CHECK(one_read("two_number"));
    puts("reached");
}
#endif
