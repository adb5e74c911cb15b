/* Reads and narrows capabilities, by the names that CHERI's compilers use. */
#ifndef _CHERIINTRIN_H
#define _CHERIINTRIN_H

/* Each is one instruction. */
unsigned long __builtin_cheri_address_get(const volatile void *pointer);
unsigned long __builtin_cheri_base_get(const volatile void *pointer);
unsigned long __builtin_cheri_length_get(const volatile void *pointer);
unsigned long __builtin_cheri_perms_get(const volatile void *pointer);
_Bool __builtin_cheri_tag_get(const volatile void *pointer);
void *__builtin_cheri_address_set(const volatile void *pointer, unsigned long address);
void *__builtin_cheri_bounds_set(const volatile void *pointer, unsigned long length);
void *__builtin_cheri_perms_and(const volatile void *pointer, unsigned long permissions);

#define cheri_address_get(pointer) __builtin_cheri_address_get((const volatile void *)(pointer))
#define cheri_base_get(pointer) __builtin_cheri_base_get((const volatile void *)(pointer))
#define cheri_length_get(pointer) __builtin_cheri_length_get((const volatile void *)(pointer))
#define cheri_perms_get(pointer) __builtin_cheri_perms_get((const volatile void *)(pointer))
#define cheri_tag_get(pointer) __builtin_cheri_tag_get((const volatile void *)(pointer))
#define cheri_offset_get(pointer) (cheri_address_get(pointer) - cheri_base_get(pointer))

#define __cheri_derive(how, pointer, value)                                                        \
    ((__typeof__(1 ? (pointer) : 0))__builtin_cheri_##how((const volatile void *)(pointer), value))
#define cheri_address_set(pointer, address) __cheri_derive(address_set, pointer, address)
#define cheri_bounds_set(pointer, length) __cheri_derive(bounds_set, pointer, length)
#define cheri_perms_and(pointer, permissions) __cheri_derive(perms_and, pointer, permissions)

#endif
