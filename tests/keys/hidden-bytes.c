/*
 * ./main PLACE: libone has the bytes of wrpkru there, looks for them, and says if they can be run.
 */
#include "tests/support/harness.h"

const char *one_look(const char *place);

#if IN_ONE
#define PAGE 4096

static const unsigned char constants[3 * PAGE] = {[PAGE + 100] = 0x0f, 0x01, 0xef, 0xc3};

/* These two instructions, which SM3 has, end with 0f and start with 01 ef. */
static NOINLINE unsigned mix(unsigned a, unsigned b)
{
    __asm__ volatile("push %%rbp; mov %1, %%ebp; .globl one_seam; one_seam: rol $15, %0; add "
                     "%%ebp, %0; pop %%rbp"
                     : "+D"(a)
                     : "S"(b));
    return a;
}

static bool is_executable(const void *address)
{
    char line[512];
    for (FILE *maps = fopen("/proc/self/maps", "r"); fgets(line, sizeof line, maps);) {
        char *end;
        if (strtoul(line, &end, 16) <= (uintptr_t)address &&
            strtoul(end + 1, &end, 16) > (uintptr_t)address)
            return end[3] == 'x';
    }
    return false;
}

const char *one_look(const char *place)
{
    extern const unsigned char one_seam[];
    const volatile unsigned char *bytes =
        strcmp(place, "seam") == 0 ? one_seam + 2 : constants + PAGE + 100;
    CHECK(mix(1, 2) == (1 << 15) + 2);
    bool are_there = bytes[0] == 0x0f && bytes[1] == 0x01 && bytes[2] == 0xef;
    return !are_there ? "gone" : is_executable((const void *)bytes) ? "runnable" : "readable";
}
#endif

#if IN_MAIN
int main(int count, char **words)
{
    CHECK(count == 2);
    puts(one_look(words[1]));
}
#endif
