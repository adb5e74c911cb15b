/*
 * usage: floors COUNT rights|process. Times what a crossing with protection keys is compared with:
 * the two changes of rights that it cannot do without, or a round trip to another process.
 */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/driver.h"
#include "keys_machine.h"

static void write_rights(uint32_t rights)
{
    __asm__ volatile("wrpkru" : : "a"(rights), "c"(0), "d"(0) : "memory");
}

static void change_rights(long count)
{
    uint32_t narrow = arch_with_level(ALL_RIGHTS, pkey_alloc(0, 0), LEVEL_NONE);
    uint64_t start = processor_nanoseconds();
    for (long i = 0; i < count; i++) {
        write_rights(narrow);
        write_rights(ALL_RIGHTS);
    }
    print_time_of_each(processor_nanoseconds() - start, count);
}

static void call_process(long count)
{
    int there[2], back[2];
    char byte = 0;
    if (pipe(there) != 0 || pipe(back) != 0)
        exit(1);
    if (fork() == 0) {
        close(there[1]);
        while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
            ;
        _exit(0);
    }
    uint64_t start = nanoseconds();
    for (long i = 0; i < count; i++)
        if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
            exit(1);
    print_time_of_each(nanoseconds() - start, count);
}

int main(int argument_count, char **arguments)
{
    long count = count_argument(argument_count, arguments);
    if (argument_count > 2 && strcmp(arguments[2], "rights") == 0)
        change_rights(count);
    else
        call_process(count);
}
