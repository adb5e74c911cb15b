// For programs that say what cheritree must find.
#pragma once

#include "tests/support/harness.h"

// Adds a line to the file `expected`, in the form of reach.sh. Owners have their short names.
static inline void expect(const volatile void *start, size_t size, const char *permissions,
                          const char *owner, const char *kind)
{
    FILE *file = fopen("expected", "a");
    CHECK(file);
    fprintf(file, "%p %p %s %s %s\n", (void *)start, (void *)((char *)start + size), permissions,
            owner, kind);
    CHECK(fclose(file) == 0);
}

static inline void *expected_block(size_t size)
{
    void *block = calloc(1, size);
    expect(block, size, "rw", "main", "heap");
    return block;
}

// The walk is conservative, so what earlier calls left on the stack would count.
static NOINLINE UNUSED void clear_stack(void)
{
    volatile char area[16 * KIB];
    for (long i = 0; i < COUNT(area); i++)
        area[i] = 0;
}

// The same goes for registers that may carry arguments. The callee takes one.
#define CALL_CLEANLY(function, argument)                                                           \
    ({                                                                                             \
        void *only = (argument);                                                                   \
        __asm__ volatile(".irp name, eax, ecx, edx, esi, r8d, r9d, r10d\n"                         \
                         "xor %%\\name, %%\\name\n.endr\n"                                         \
                         ".irp number, 0, 1, 2, 3, 4, 5, 6, 7\n"                                   \
                         "pxor %%xmm\\number, %%xmm\\number\n.endr"                                \
                         : "+D"(only)                                                              \
                         :                                                                         \
                         : "rax", "rcx", "rdx", "rsi", "r8", "r9", "r10", "xmm0", "xmm1", "xmm2",  \
                           "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "memory");                      \
        function(only);                                                                            \
        KEEP_FRAME();                                                                              \
    })
