/*
 * The stub that the analysis generates for each gated function, and the runtime's side of it.
 *
 *     record    struct gate_record
 *     save:     mov  %r11, -8(%rsp)        in case the call turns out not to cross
 *     cross:    lea  body(%rip), %r11      PLT slots of other compartments point here
 *               jmp  *links.quick(%rip)    or .general
 *     entry:    cmpl $tag, %gs:4           the function's first bytes jump here
 *               jne  save
 *     body:     the instructions that the jump replaced, and a jump back
 *
 * A call within one compartment touches no register and no stack, since the compiler may have
 * relied on what the function leaves alone.
 */
#ifndef FORMATS_X86_64_GATE_H
#define FORMATS_X86_64_GATE_H

#define GATE_SAVE 12
#define GATE_CROSS 17
#define GATE_ENTRY 32
#define GATE_TAG 40
#define GATE_BODY 46
#define GATE_ALIGNMENT 32

/* Where gates find the running compartment's tag, from %gs. */
#define CONTEXT_TAG 4

/* A gate's traits. */
#define GATE_LOADER_CALLS 1
/* The next three apply to a confined caller (rtld/keys/runtime_data.h). */
#define GATE_KEEPS_RIGHTS                                                                          \
    2 /* It gains no rights: it is the C runtime's and has no state, or another library exports    \
         it. */
#define GATE_LOADS_LOCALE 4      /* Its only state is the locale's locks and tables. */
#define GATE_FILLS_FIRST 8       /* It has state, and writes where its first argument points. */
#define GATE_HAS_COPIES 16       /* rtld/keys/own_copies.h */
#define GATE_TAKES_DESTRUCTOR 32 /* rtld/keys/destructors.h */
/* These two say whose its blocks are (rtld/heap/owners.c). */
#define GATE_ALLOCATES_FOR_CALLER 64
#define GATE_THROWS 128

#ifndef __ASSEMBLER__

#include <stdint.h>

#define GATE_STACK_BYTES_UNKNOWN UINT32_MAX

struct gate_record {
    int32_t to_part; /* From the body to its struct gate_part. */
    uint32_t stack_bytes;
    uint8_t hook; /* enum known_function */
    uint8_t keeps_scratch;
    uint8_t traits;
    uint8_t callbacks; /* A bit for each argument that it will call. */
};
_Static_assert(sizeof(struct gate_record) == GATE_SAVE, "the stub's code follows its record");

struct gate_part {
    uint64_t compartment; /* A compartment_word. */
    struct object *object;
};

/* What only the running process knows. It lies in private pages just before the gates. */
struct gate_links {
    uintptr_t quick;   /* For functions with no stack arguments and no hook. */
    uintptr_t general; /* For the rest. */
    uintptr_t
        syscall; /* Reached with r11 at the next instruction in the object, rcx in the stub. */
    uintptr_t unused;
    struct gate_part parts[];
};

#endif
#endif
