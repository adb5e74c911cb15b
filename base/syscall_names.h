/* The names by which policies know system calls: those of the kernel headers that we were built
 * with. */
#ifndef BASE_SYSCALL_NAMES_H
#define BASE_SYSCALL_NAMES_H

#include <stddef.h>

#include "base/text.h"

#define SYSCALL_NAME_BYTES 32

/* By number, with NULL in the gaps. */
extern const char *const syscall_names[];
extern const size_t syscall_name_count;

/* A newer call is "syscall_NUMBER", in `buffer`. */
static inline const char *syscall_name(int number, char buffer[SYSCALL_NAME_BYTES])
{
    if ((size_t)number < syscall_name_count && syscall_names[number])
        return syscall_names[number];
    text_format(buffer, SYSCALL_NAME_BYTES, "syscall_%d", number);
    return buffer;
}

#endif
