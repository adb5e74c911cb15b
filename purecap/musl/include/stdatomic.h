/* Clang's own, less the two types that it cannot make. */
#ifndef _CLOISON_STDATOMIC_H
#define _CLOISON_STDATOMIC_H

#include <stdint.h>

#define intptr_t long
#define uintptr_t unsigned long
#define atomic_intptr_t __atomic_long
#define atomic_uintptr_t __atomic_unsigned_long
#include_next <stdatomic.h>
#undef intptr_t
#undef uintptr_t
#undef atomic_intptr_t
#undef atomic_uintptr_t

typedef intptr_t atomic_intptr_t __attribute__((unavailable("cloison-cc has no atomic intptr_t")));
typedef uintptr_t atomic_uintptr_t
    __attribute__((unavailable("cloison-cc has no atomic uintptr_t")));

#endif
