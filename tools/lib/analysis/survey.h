/* What one pass over an object's code and pointers finds out, and the gates chosen from it. */
#ifndef ANALYSIS_SURVEY_H
#define ANALYSIS_SURVEY_H

#include "formats/plan.h"
#include "tools/lib/analysis/object.h"
#include "tools/lib/analysis/unwind_table.h"

/* What is known of each byte of code. */
enum mark {
    MARK_ENTERED =
        1 << 0, /* Control may arrive other than from the instruction before, or a loop. */
    MARK_BRANCHED = 1 << 1,  /* A direct call or jump leads here. */
    MARK_TAKEN = 1 << 2,     /* Its address is stored or computed. */
    MARK_FUNCTION = 1 << 3,  /* A symbol or the loader says that a function starts here. */
    MARK_BOUNDARY = 1 << 4,  /* Outside the unwind table: an instruction that nothing falls into. */
    MARK_DATA = 1 << 5,      /* Code reads or copies it, or a symbol calls it a variable. */
    MARK_PADDING = 1 << 6,   /* Between functions, and never run. */
    MARK_RELOCATED = 1 << 7, /* The loader writes here. */
    MARK_SYSCALL = 1 << 8,   /* A system call that is to reach libc-hooks/ first. */
    MARK_WANTED = 1 << 9,    /* Another compartment can name it, so it must have a gate. */
    MARK_CLAIMED = 1 << 10,  /* A patch has taken it. */
    MARK_LOADER_CALLS = 1 << 11, /* A constructor, a destructor or an IFUNC resolver. */
    MARK_LED_TO = 1 << 12,       /* By a long branch, or by any from inside the unwind table. */
    MARK_LOOP_HEAD = 1 << 13,    /* One of survey->loops leads here. */
    MARK_AFTER_END = 1 << 14,    /* Outside the unwind table: padding after a jump or a return. */
    MARK_DESCRIBED = 1 << 15,    /* An entry of the unwind table starts here. */
    MARK_TARGET = MARK_ENTERED | MARK_LOOP_HEAD,
};

struct marking {
    uint32_t address, marks;
};

#define STACK_BYTES_UNKNOWN UINT32_MAX

/* An entry of the unwind table: a function, or a cold part split from one. */
struct function {
    struct extent extent;
    uint32_t stack_bytes; /* Of arguments that it, or what it jumps to, reads from the stack. */
    bool writes_arguments;
    bool may_lend_frame;
    bool is_copied; /* It lies among code that has no unwind table, and is copied with that. */
    bool locates_errno;
    bool starts_at_call; /* Its first instruction finds the stack as a call leaves it. */
};

struct jump {
    uint32_t from, to; /* Indexes of functions. */
};

/* A branch back within a function, or from its cold part into it. */
struct loop {
    uint32_t head, branch;
};

/* Distances from `start` to the cases of a function's switch. */
struct jump_table {
    uint32_t start, size; /* The size may take in the tables that follow. */
    struct extent function;
};

/* An instruction that names an address among the program's copies of variables (copies.h). */
struct data_use {
    uint32_t field, target; /* Where the distance is, and where it leads; 0 if that is nowhere. */
    bool is_pointer;        /* It takes the address, and makes no access. */
    bool is_indexed;        /* An index is then added to it. */
};

struct syscall_site {
    uint32_t address, previous_instruction;
    int64_t number;   /* A guess; negative if there is none. */
    bool is_optional; /* The system-call filter would catch it anyway, at the cost of a signal. */
};

#define ERRNO_FUNCTION_NAME "__errno_location"

/* A store to thread-local storage, for which a cage lacks the rights. */
struct caged_store {
    uint32_t address, previous_instruction;
    enum caged_store_kind {
        CAGED_STORE_ERRNO,    /* Probably. Without a stub, the runtime steps through it. */
        CAGED_STORE_NOTE,     /* Of the C library's, and not needed in a cage. */
        CAGED_STORE_EXCHANGE, /* Such a note, if its address is the thread's `cancel_state`. */
    } kind;
    bool may_be_elsewhere; /* Its pointer has another origin too. */
};

struct gate {
    uint32_t function;
    uint32_t stub;
    uint32_t part;
    uint32_t stack_bytes;
    enum known_function hook;
    uint32_t clears, hides; /* These two and the last three are as in struct gate_record. */
    bool is_exported, writes_arguments, has_lent_names;
    const struct function_entry *listed; /* The first that has one of its names, or NULL. */
    bool sleeps, wakes_by_name;          /* rtld/core/sleepers.h */
    bool serves_loader; /* The loader calls a function of this name, whoever provides it. */
    uint8_t oddities, traits, callbacks;
    const char *destinations; /* From function_destinations. */
    LIST(const char *) names;
};

struct survey {
    const struct elf_object *object;
    struct unwind_table unwind;
    bool is_libc, is_in_function_table, hooks_every_syscall, has_other_syscalls;
    struct sequence *sequence; /* The decoded instructions, as the architecture keeps them. */
    uint16_t *marks;
    uint32_t marks_size;
    LIST(struct marking) marks_to_come;
    LIST(struct function) functions; /* Sorted. */
    uint32_t *
        function_index; /* For each stretch of code, the first function that ends in or after it. */
    LIST(struct jump) jumps;
    LIST(struct loop) loops; /* Sorted. */
    LIST(struct jump_table) jump_tables;
    LIST(struct extent) with_syscalls; /* Functions, and stretches between them. */
    LIST(struct syscall_site) syscalls;
    LIST(uint32_t) displaced; /* Instructions to move only so that their bytes change. */
    LIST(struct caged_store) caged_stores; /* Sorted. */
    uint32_t cancel_state;                 /* In libc: its offset from the thread pointer. */
    struct extent near_copies;
    LIST(struct data_use) data_uses; /* Sorted. */
    LIST(struct plan_frame) frames;
    LIST(struct plan_saves) saves;
    LIST(uint32_t) calls_out;    /* Where the calls return that may lead to another compartment. */
    LIST(uint32_t) calls_within; /* The calls and tail calls that may lead to one of the gates. */
    LIST(struct plan_reliance) reliances;
    bool has_unwinder, shares_go_code, takes_saved;
    bool is_for_keys;                   /* What only protection keys need is to be found too. */
    bool gates_all, spares_copied_code; /* As VARIANT_GATES_ALL and PLAN_SPARES_COPIED_CODE. */
    bool may_write_code;                /* As PLAN_MAY_WRITE_CODE. */
    bool is_named_by_builtin; /* Some rule of the built-in policy can cover its functions. */
    bool has_trusted; /* The built-in policy has some of its functions run in their callers. */
    uint32_t ungated; /* As in struct plan. */
    uint32_t known[KNOWN_COUNT];
    LIST(struct gate) gates; /* Sorted. */
};

void survey_object(struct survey *survey, const struct elf_object *object, bool hooks_every_syscall,
                   bool is_for_keys, bool gates_all);
void survey_choose_gates(struct survey *survey);

/* The function whose extent holds the address, or NULL. */
struct function *survey_function_at(const struct survey *survey, uint32_t address);
/* The first address from `from` on with one of the marks, or else `end`. Both lie in the code. */
uint32_t survey_next_marked(const struct survey *survey, uint32_t from, uint32_t end,
                            unsigned marks);
/* Notes that `from` may go on at `address` with its own caller's stack arguments. */
void survey_note_jump(struct survey *survey, struct function *from, uint32_t address);
/* Notes how far the arguments of the call at `address` can reach. */
void survey_note_call(struct survey *survey, uint32_t address, const struct frame_row *row);
/* Notes what its caller has saved by then. Either takes NULL for an undescribed frame. */
void survey_note_saves(struct survey *survey, uint32_t address, const struct frame_row *row);

static inline void survey_mark(struct survey *survey, uint32_t address, unsigned marks)
{
    if (address < survey->marks_size)
        survey->marks[address] |= marks;
}

/* Has the processor fetch the code there and its marks, for a pass that will come to them. */
static inline void survey_expect(const struct survey *survey, uint32_t address)
{
    const struct elf_object *object = survey->object;
    if (address - object->text.start < object->text.size && address < survey->marks_size) {
        __builtin_prefetch(object->text.bytes + (address - object->text.start));
        __builtin_prefetch(survey->marks + address);
    }
}

/* For a pass over a list whose items start with an address. */
#define survey_expect_later(survey, item, list)                                                    \
    survey_expect(                                                                                 \
        survey, (list)->items + (list)->count - (item) > 8 ? *(const uint32_t *)((item) + 8) : 0)

static inline bool survey_has(const struct survey *survey, uint32_t address, unsigned marks)
{
    return address < survey->marks_size && (survey->marks[address] & marks);
}

#endif
