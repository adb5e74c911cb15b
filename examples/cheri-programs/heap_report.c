/* Linked into a program, it has the loader describe the heap at the end. */
#include <malloc.h>

__attribute__((destructor)) static void report(void)
{
    malloc_stats();
}
