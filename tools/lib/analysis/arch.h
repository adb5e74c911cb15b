/* What the analysis needs from an architecture: the folder of its name, beside this file. */
#ifndef ANALYSIS_ARCH_H
#define ANALYSIS_ARCH_H

#include "tools/lib/analysis/survey.h"

extern const struct arch_dwarf {
    unsigned stack_pointer, frame_pointer;
    int callee_saved[16];   /* Ends with -1. */
    int64_t offset_at_call; /* From the stack pointer to the CFA at a function's entry. */
} arch_dwarf;

enum relocation_kind arch_relocation_kind(uint32_t type);

bool arch_can_read(const struct elf_object *object, uint32_t address);
bool arch_is_padding(const struct elf_object *object, uint32_t address);

/* Before the scan, and once the survey is done with. */
void arch_read_code(struct survey *survey);
void arch_forget_code(struct survey *survey);

/* Marks what the code in `extent` refers to. `function` is NULL outside the unwind table. */
void arch_scan(struct survey *survey, struct extent extent, struct function *function);

/* After the scan: marks code outside the unwind table as data, if all of it is there to be copied.
 */
void arch_mark_copied_code(struct survey *survey, struct extent extent);
/* After the scan: marks where its switches lead. */
void arch_mark_cases(struct survey *survey);
/* After the scan: lists the system-call instructions that may make one of HOOKED_SYSCALLS. */
void arch_find_syscalls(struct survey *survey);
/* Keeps only those that load a library, in functions that no frame can be waiting to return to. */
void arch_keep_loading_syscalls(struct survey *survey);
/* After the scan: lists the stores to errno, and the others that a cage leaves out. */
void arch_find_caged_stores(struct survey *survey);

/* Whether all that the code there does is to return from a signal. */
bool arch_returns_from_signal(const struct elf_object *object, uint32_t address);

/* For an address outside the unwind table: whether what starts there behaves like a function. */
bool arch_looks_like_function(const struct survey *survey, uint32_t address);
/* Only its stack_bytes and writes_arguments. */
struct function arch_undescribed_function(const struct survey *survey, uint32_t address);

/* Whether a constructor or destructor runs no more than the compiler's start files do. */
bool arch_is_startup_code(const struct survey *survey, uint32_t address);

/* Where the first direct call in a function leads, or NO_ADDRESS. */
uint32_t arch_first_callee(const struct survey *survey, uint32_t function);

/* Calls `found` for each address that an IFUNC resolver may return. */
void arch_each_choice(const struct survey *survey, uint32_t resolver,
                      void (*found)(uint32_t address, void *argument), void *argument);

/* Says which registers each gate's crossings clear, and lists the calls that rely on more. */
void arch_find_conventions(struct survey *survey);

/* Calls `found` for each address near the copies that code out of step with the scan could name. */
void arch_each_stray_use(const struct survey *survey,
                         void (*found)(uint32_t address, void *argument), void *argument);

/* Whether the distance at `field`, once changed, would spell an instruction that undoes keys. */
bool arch_change_makes_hazard(const uint8_t *field, const uint8_t *end, int64_t change);

/* The distance at `field` in the object has a counterpart in the gates. */
struct moved_field {
    uint32_t stub, field;
};

struct rewrite {
    uint8_t *file;        /* A copy of the object's file, to patch. Its data pages are not set. */
    const uint32_t *tags; /* Of each part. */
    bool has_open_gates, lets_gates_sleep, has_keyed_tests;
    bool is_libcs, changes_new; /* It is in [libc]; it has PLAN_CHANGES_NEW. */
    int64_t gates_address;
    uint32_t links_size;
    uint64_t reach;
    LIST(uint8_t) gates;
    LIST(struct plan_move) moves;
    bool has_traps, watches_bindings;
    LIST(struct plan_detour) detours;
    LIST(struct plan_start) starts;
    LIST(struct plan_range) assumed;
    LIST(struct plan_sleeper) sleepers;
    LIST(uint32_t) jumps_in, jumps_out;
    LIST(struct moved_field) data_uses;
    LIST(struct extent) patched;
    LIST(struct plan_hazard) hazards;
};

/* An upper bound on the size of the gates, to choose their address by. */
size_t arch_gates_size_bound(const struct survey *survey);
/* Generates the gates, gives each of survey->gates its stub, and redirects the code to them. */
void arch_rewrite(struct survey *survey, struct rewrite *rewrite);

#endif
