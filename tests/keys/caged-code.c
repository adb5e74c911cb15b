/* ./main ROUTE: the program makes code, to which libone could jump. */
#include <sys/personality.h>
#include <sys/shm.h>
#include <sys/syscall.h>

#include "tests/support/harness.h"

#define IS(name) (strcmp(route, name) == 0)
#define PAGE (4 * KIB)

#if IN_MAIN
/* Put together when it runs, since the program's own code is searched too. */
static void spell(char *place, const char *inverted)
{
    OPAQUE(inverted);
    while (*inverted)
        *place++ = (char)~*inverted++;
}

int main(int count, char **words)
{
    CHECK(count == 2);
    const char *route = words[1], *wrpkru = "\xf0\xfe\x10";
    const int code = PROT_READ | PROT_EXEC, anonymous = MAP_PRIVATE | MAP_ANONYMOUS;
    char *pages = mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE,
                       IS("shared") ? MAP_SHARED | MAP_ANONYMOUS : anonymous, -1, 0);
    char *page = pages + PAGE;
    page[8] = (char)0xc3; /* ret */
    spell(page + 100, IS("wrpkru") || IS("hidden") ? wrpkru
                      : IS("xrstor")               ? "\xf0\x51\xd1"
                      : IS("extended")             ? "\x2a\x7f\xfe\x10"
                                                   : "\xf0\x51\x17" /* lfence */);
    spell(IS("before") ? page - 1 : IS("after") ? page + PAGE - 2 : pages, wrpkru);
    if (IS("hidden"))
        CHECK(mprotect(page, PAGE, PROT_NONE) == 0);
    if (IS("keyed"))
        CHECK(syscall(SYS_pkey_mprotect, page, PAGE, code, -1) == 0);
    CHECK(mprotect(page, PAGE, IS("writable") ? code | PROT_WRITE : code) == 0);
    ((void (*)(void))(page + 8))();
    if (IS("map-writable"))
        CHECK(mmap(NULL, PAGE, code | PROT_WRITE, anonymous, -1, 0) != MAP_FAILED);
    if (IS("map-shared"))
        CHECK(mmap(NULL, PAGE, code, MAP_SHARED | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    if (IS("move"))
        CHECK(mremap(page, PAGE, 2 * PAGE, MREMAP_MAYMOVE) != MAP_FAILED);
    if (IS("personality"))
        personality(READ_IMPLIES_EXEC);
    if (IS("attach"))
        shmat(-1, NULL, SHM_EXEC);
    puts("reached");
}
#endif
