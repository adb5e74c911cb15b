/* The system calls that Cloison knows, from the syscalls.txt of the architecture. */
#ifndef BASE_SYSCALLS_H
#define BASE_SYSCALLS_H

#include "base/text.h"
#include <stddef.h>

#define SYSCALL_NAME_BYTES 32

/* It holds no pointer, which every start would have to relocate. In a gap, all are empty. */
struct known_syscall {
    char name[SYSCALL_NAME_BYTES - 4], class_name[12], buffers[7];
    bool undoes_policy;
};
extern const struct known_syscall known_syscalls[];
extern const size_t known_syscall_count;

/* NULL if the table lacks it. */
static inline const struct known_syscall *known_syscall(size_t number)
{
    return number < known_syscall_count && *known_syscalls[number].name ? &known_syscalls[number]
                                                                        : NULL;
}

/* One that the table lacks is "syscall_NUMBER", in `buffer`. */
static inline const char *syscall_name(int number, char buffer[SYSCALL_NAME_BYTES])
{
    if (known_syscall((size_t)number))
        return known_syscalls[number].name;
    text_format(buffer, SYSCALL_NAME_BYTES, "syscall_%d", number);
    return buffer;
}

static inline bool syscall_letter_is_path(char letter)
{
    return letter == 'o' || letter == 't' || letter == 'e' || letter == 'k' || letter == 'l';
}

#endif
