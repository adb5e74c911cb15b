/*
 * The stub that the analysis generates for each gated function, and the runtime's side of it.
 *
 *     record    struct gate_record
 *     save:     mov  %r11, -8(%rsp)        it may hold an argument
 *               lea  body(%rip), %r11
 *               jmp  *links.quick(%rip)    or .general
 *     entry:    cmpl $tag, %gs:4           the function's first bytes jump here
 *               jne  save
 *     body:     the instructions that the jump replaced, and a jump back
 *
 * A call within one compartment touches no register and no stack, since the compiler may have
 * relied on what the function leaves alone.
 *
 * An open gate (rtld/core/open_gates.h) has `testl $bit, %gs:4` and `jz save` instead.
 *
 * A policy decides the low bits of a tag. So that a run with keys need not copy each gate to change
 * them, the closed gates of its plans have `cmpw $half, %gs:6`, and its tags differ in that half.
 */
#ifndef FORMATS_X86_64_GATE_H
#define FORMATS_X86_64_GATE_H

#define GATE_SAVE 18
#define GATE_LINK 32 /* The distance in the jump to a trampoline. */
#define GATE_ENTRY 36
#define GATE_OPCODE 37
#define GATE_TAG 44
#define GATE_BRANCH 48
#define GATE_BODY 50
#define GATE_ALIGNMENT 32

/* Where gates find the running compartment's tag, from %gs. */
#define CONTEXT_TAG 4
/* The bits of a tag that open gates test. */
#define TAG_IS_UNCHECKED 1U
#define TAG_HAS_ALL_RIGHTS 2U /* It is unchecked too, and never runs with another's rights. */
/* Its ACLs grant all of @memory, @strings, @math or @threads, so their light functions need no
 * check. */
#define TAG_MAY_CALL_MEMORY 4U
#define TAG_MAY_CALL_STRINGS 8U
#define TAG_MAY_CALL_MATH 16U
#define TAG_MAY_CALL_THREADS 32U
/* It is unchecked; or keys are on, and it is granted all that a passing function calls. */
#define TAG_MAY_CALL_PASSING 64U
#define TAG_GRANT_BITS 124U
#define TAG_IS_CAGED 128U /* The stubs of stores to errno test this one. */
#define TAG_BITS 255U
#define TAG_LOW_HALF 0xffffU

/* Such a stub enters the runtime by this number, which is above those of rtld/core/own_stack.h. */
#define ENTRY_FOR_ERRNO 255

/* A gate's traits. */
#define GATE_LOADER_CALLS 1
/* The next three apply to a confined caller (rtld/keys/runtime_data.h). */
#define GATE_KEEPS_RIGHTS                                                                          \
    2 /* It gains no rights: it is the C runtime's and has no state, or another library exports    \
         it. */
#define GATE_LOADS_LOCALE 4      /* Its only state is the locale's locks and tables. */
#define GATE_IS_CHECKED 8        /* It has no callback, and writes through an argument. */
#define GATE_HAS_COPIES 16       /* rtld/keys/own_copies.h */
#define GATE_TAKES_DESTRUCTOR 32 /* rtld/keys/destructors.h */
/* These two say whose its blocks are (rtld/heap/owners.c). */
#define GATE_ALLOCATES_FOR_CALLER 64
#define GATE_THROWS 128

/* How such a gate is checked: a bit for each argument that it writes through, or for its format. */
#define GATE_CHECKS_FORMAT 64
#define GATE_CHECKS_SCAN 128 /* The format is the second argument. */
#define GATE_CHECKS_IN_C 0   /* A trampoline cannot tell, so it always takes the general path. */
#define PLAIN_PAGE_ROWS 1024

/* A gate's oddities. A call of a function that has any but the last takes the general path. */
#define GATE_KEEPS_SCRATCH 1 /* Callers may rely on the scratch registers that it leaves alone. */
#define GATE_YIELDS 2 /* It may return results in callee-saved registers, or pop arguments. */
#define GATE_TAKES_RBP 4
#define GATE_ONLY_LENDS 64  /* It is no way in, and is there for rtld/keys/lending.h. */
#define GATE_NEEDS_HIDDEN 8 /* It surely needs a register that an isolated crossing withholds. */
#define GATE_WRITES_ARGUMENTS 32 /* It may leave results among those on the stack. */
#define GATE_IS_DIVERTED 16      /* Set while the program runs (trampolines/patches.h). */
#define GATE_IS_LIGHT 128        /* It can run in a checked caller, with no frame. */

/*
 * Sets of registers to clear. Each is cleared at the return, but for SET_SAVED, which is cleared at
 * the call. With SET_FLAGS, r11, the vectors from 8 on and SET_AVX512 are cleared at the call too.
 */
#define SET_SAVED 1 /* rbx and r12 to r15. */
#define SET_R11 2
#define SET_SCRATCH 0xfe /* r11, rcx, rsi, rdi, r8, r9 and r10, in that order. */
#define SET_FLAGS 0x100
/* As SET_SAVED, for a function that only hands them on. It counts while no loaded one takes them.
 */
#define SET_SAVED_UNLESS_TAKEN 0x200
#define SET_ANY_SAVED (SET_SAVED | SET_SAVED_UNLESS_TAKEN)
#define SET_AVX512 0x400        /* zmm16 to zmm31, and k0 to k7. */
#define SET_SPARES_LOADER 0x800 /* No register: the loader's own calls keep every vector. */
#define SET_VECTOR_SHIFT 16
#define SET_VECTORS 0xfffc0000 /* From 2 on. */
#define SET_HIGH_VECTORS 0xff000000

#ifndef __ASSEMBLER__

#include <stdint.h>

#define GATE_STACK_BYTES_UNKNOWN UINT32_MAX

struct gate_record {
    int32_t to_part; /* From the body to its struct gate_part. */
    uint32_t stack_bytes;
    uint8_t hook; /* enum known_function */
    uint8_t oddities;
    uint8_t traits;
    union {
        uint8_t callbacks; /* A bit for each argument that it will call. */
        uint8_t checked;   /* With GATE_IS_CHECKED. */
    };
    uint32_t hides; /* What to clear if either side is confined or private. */
    int16_t clears; /* What no correct caller can miss. The sign stands for all the vectors. */
} __attribute__((packed, aligned(2)));
_Static_assert(sizeof(struct gate_record) == GATE_SAVE, "the stub's code follows its record");

static inline unsigned gate_callbacks(const struct gate_record *record)
{
    return record->traits & GATE_IS_CHECKED ? 0 : record->callbacks;
}

static inline int gate_is_quick(const struct gate_record *record)
{
    return !record->stack_bytes && !record->hook && !gate_callbacks(record) &&
           !(record->oddities & ~GATE_IS_LIGHT);
}

/* With keys, what a runtime's gate is open to. `granted` are the bits of the classes it is in. */
static inline uint32_t gate_open_with_keys(const struct gate_record *gate, int is_libcs,
                                           uint32_t granted)
{
    /* A trampoline must see whether the lock that a function takes is the loader's. */
    int is_light = (gate->oddities & GATE_IS_LIGHT) && !(gate->traits & GATE_LOADER_CALLS);
    /* What such a function allocates or maps is the C runtime's, whoever has called it. */
    int needs_only_rights = is_libcs && !gate_callbacks(gate) &&
                            !(gate->traits & (GATE_ALLOCATES_FOR_CALLER | GATE_HAS_COPIES));
    return is_light            ? TAG_IS_UNCHECKED | granted
           : needs_only_rights ? TAG_HAS_ALL_RIGHTS
                               : granted & TAG_MAY_CALL_PASSING;
}

/* The bits that a gate is open to, or 0. */
static inline uint32_t gate_open_to(const uint8_t *stub)
{
    uint32_t operand;
    __builtin_memcpy(&operand, stub + GATE_TAG, sizeof operand);
    return stub[GATE_OPCODE] == 0xf7 ? operand : 0;
}

/* Writes the test at a stub's entry. Both kinds have their instructions at the same places. */
static inline void gate_set_test(uint8_t *stub, uint32_t open_to, uint32_t tag)
{
    int is_open = open_to != 0;
    uint32_t operand = is_open ? open_to : tag;
    uint8_t opcode = is_open ? 0xf7 : 0x81, operation = is_open ? 0x04 : 0x3c;
    const uint8_t test[] = {opcode, operation, 0x25, CONTEXT_TAG, 0, 0, 0};
    __builtin_memcpy(stub + GATE_OPCODE, test, sizeof test);
    __builtin_memcpy(stub + GATE_TAG, &operand, sizeof operand);
    if (!(((const struct gate_record *)stub)->oddities & GATE_IS_DIVERTED))
        stub[GATE_BRANCH] = is_open ? 0x74 : 0x75;
}

struct gate_part {
    uint64_t compartment; /* A compartment_word. */
    struct object *object;
};

/* What only the running process knows. It lies in private pages just before the gates. */
struct gate_links {
    uintptr_t quick;   /* For functions with no stack arguments, hook, callback or oddity. */
    uintptr_t general; /* For the rest. */
    uintptr_t
        syscall;     /* Reached with r11 at the next instruction in the object, rcx in the stub. */
    uintptr_t once;  /* For pthread_once. */
    uintptr_t enter; /* For ENTRY_FOR_ERRNO. */
    struct gate_part parts[];
};

#endif
#endif
