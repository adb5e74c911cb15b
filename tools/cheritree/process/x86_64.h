/* What the walk needs to know of x86-64 and of glibc's conventions for it. */
#ifndef CHERITREE_X86_64_H
#define CHERITREE_X86_64_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/ucontext.h>
#include <sys/user.h>

#include "tools/cheritree/snapshot.h"

/* DWARF's numbers, and then both halves of each vector register. */
enum {
    CPU_FRAME_POINTER = 6,
    CPU_SP = 7,
    CPU_PC = 16,
    CPU_FIRST_VECTOR,
    CPU_WORDS = CPU_FIRST_VECTOR + 32
};

#define CPU_MACHINE EM_X86_64
#define WORD_BYTES 8UL
#define ADDRESS_BITS 47
/* A function that calls nothing may keep this much below the stack pointer. */
#define RED_ZONE_BYTES 128
#define ARGUMENT_REGISTER_COUNT 6
#define SAVED_REGISTER_COUNT 7
#define BREAKPOINT_COUNT 4
/* Words above the thread pointer. */
#define THREAD_TLS_VECTOR 1
#define THREAD_POINTER_GUARD 6

struct cpu {
    uint64_t values[CPU_WORDS];
    uint64_t known; /* A bit for each. */
    uint64_t thread_pointer, context;
};

/* All of them, with those that carry arguments first and in order. */
extern const uint8_t cpu_order[CPU_WORDS];

static inline bool cpu_knows(const struct cpu *cpu, uint64_t number)
{
    return number < CPU_WORDS && (cpu->known >> number & 1);
}

static inline void cpu_set(struct cpu *cpu, unsigned number, uint64_t value)
{
    cpu->values[number] = value;
    cpu->known |= 1ULL << number;
}

/* Malloc'd. */
char *cpu_register_name(unsigned number);
void cpu_take_general(struct cpu *cpu, const struct user_regs_struct *registers);
void cpu_take_vectors(struct cpu *cpu, const struct user_fpregs_struct *registers);
void cpu_take_interrupted(struct cpu *cpu, const mcontext_t *context);
/* From a trusted frame. */
void cpu_take_saved(struct cpu *cpu, const uint64_t saved[SAVED_REGISTER_COUNT]);

/*
 * The address of main, from what the start-up code hands to the C library; NO_ADDRESS if that
 * cannot be told.
 */
struct elf_object;
uint32_t cpu_find_main(const struct elf_object *object);

/* What the rights register leaves of a page's permissions. It does not govern execution. */
static inline unsigned cpu_key_allows(uint32_t rights, unsigned key)
{
    unsigned bits = rights >> 2 * (key % 16);
    return MAY_EXECUTE | (bits & 1 ? 0 : bits & 2 ? MAY_READ : MAY_READ | MAY_WRITE);
}

/* glibc stores some pointers mangled, as in a jmp_buf. Any code can read the guard. */
static inline uint64_t demangled(uint64_t word, uint64_t guard)
{
    return (word >> 17 | word << 47) ^ guard;
}

/* These act on a thread that ptrace has stopped, and return false if it has died. */
bool cpu_read(int id, struct cpu *cpu);
/* Sets hardware breakpoints, so no byte of the program changes. An address of 0 turns one off. */
bool cpu_set_breakpoints(int id, const uint64_t addresses[BREAKPOINT_COUNT]);
/* Restarts a system call that our pause interrupted, if the kernel would not do so by itself. */
bool cpu_resume_call(int id);

#endif
