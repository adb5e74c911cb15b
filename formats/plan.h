/*
 * A plan is what the analysis knows about one ELF object, in a file that the runtime maps:
 *
 *     a copy of the object, with the entries of its gated functions redirected
 *     the gates: position-independent code, to be mapped after a private page of links
 *     tables
 *     struct plan
 *
 * The runtime maps the redirected pages over the object's own, so they are shared between
 * processes like any other code, and nothing is ever patched while a thread may be running it.
 * A profiler that finds this file behind an address can read the copy: only its data pages are
 * zeros.
 *
 * An "address" here is an offset from the object's lowest page; a "stub" is an offset in the gates.
 */
#ifndef FORMATS_PLAN_H
#define FORMATS_PLAN_H

#include <stdint.h>
#include <string.h>

#include "base/hash.h"
#include "formats/known.h"

#define PLAN_MAGIC 0x4e414c504e4f5349ULL
#define PLAN_VERSION 1
#define PLAN_NOWHERE UINT32_MAX
/* This much of the object covers its headers and build id. */
#define PLAN_HEAD_BYTES 1024

/* An object may have several plans. The variant is added to the analyzer's id, for the key. */
enum plan_variant {
    VARIANT_USUAL,          /* The only one in which gates sleep (rtld/core/sleepers.h). */
    VARIANT_EVERY_SYSCALL,  /* It redirects every system call it can, not just hooked ones. */
    VARIANT_NARROWS_SHARES, /* It has PLAN_LENDERS and PLAN_WRAPPER_CALLS, as prepared ones do. */
    VARIANT_AWAKE, /* Like the usual one, it lacks the hazards and all else that only keys need. */
    VARIANT_FOR_CAGES = 4,  /* Added to another. As in prepared ones, stores to errno have stubs. */
    VARIANT_FOR_KEYS = 8,   /* Likewise. It has PLAN_HAS_KEYED_TESTS. */
    VARIANT_GATES_ALL = 16, /* Likewise, and never prepared. It lacks PLAN_SPARES_COPIED_CODE. */
};
#define VARIANT_WITHOUT_ADDITIONS(variant) ((variant) % VARIANT_FOR_CAGES)

/* Besides a bit for each argument, in a gate's `callbacks`. */
#define CALLBACK_ARGUMENT_COUNT 5
#define CALLBACK_IS_DEFERRED 0x20
#define CALLBACK_IS_HANDLER 0x40
#define CALLBACK_IN_ACTION 0x80 /* The second argument points at the function's address. */

enum plan_flag {
    PLAN_EXECUTABLE_STACK = 1,
    PLAN_USES_STACK_END = 2, /* It imports __libc_stack_end. */
    PLAN_HAS_UNWINDER = 4,   /* Its code looks for unwind tables in program headers. */
    PLAN_HAS_TRAPS = 8,
    PLAN_HAS_UNKEYED_DATA = 16, /* A writable segment is executable too, or ends past 4 GiB. */
    PLAN_SHARES_GO_CODE = 32,
    PLAN_TAKES_SAVED = 64, /* A function may have arguments or results in callee-saved registers. */
    PLAN_HAS_OPEN_GATES = 128, /* Each gate that has no hook is open (rtld/core/open_gates.h). */
    PLAN_HAS_OTHER_SYSCALLS = 256, /* VARIANT_EVERY_SYSCALL would redirect more. */
    PLAN_IS_SANITIZER = 512,       /* It holds AddressSanitizer. */
    PLAN_WATCHES_BINDINGS = 4096, /* Some shortcut takes a slot to be bound to the object itself. */
    PLAN_MAY_WRITE_CODE = 8192,   /* It names the file by which code is patched with no mprotect. */
    PLAN_CHANGES_NEW = 16384, /* It defines what `new` and `delete` call, or sets a new-handler. */
    PLAN_HAS_MALLOC = 1024,   /* It has a gate for a function of that name. */
    PLAN_HAS_FREE = 2048,
    PLAN_HAS_ALLOCATOR = 32768,       /* Likewise for `allocator_function`. */
    PLAN_HAS_KEYED_TESTS = 131072,    /* Its gates test what they must if keys are on (gate.h). */
    PLAN_SPARES_COPIED_CODE = 262144, /* Code that seems to be there for copying has no gate. */
    PLAN_IS_ORDINARY = 65536,         /* As in struct policy_object. */
};

/* Pages of the copy that replace the object's. */
struct plan_segment {
    uint64_t file_offset;
    uint32_t address, size, protection, unused;
};

/* A PT_LOAD of the object. */
struct plan_load {
    uint64_t address, size, flags;
};

/* Sorted by function. */
struct plan_gate {
    uint32_t function, stub;
    uint32_t first_name, name_count; /* In PLAN_NAMES; exported names come first. */
};

/*
 * A function or variable that no rule of the built-in policy covers, and its class: an offset in
 * that policy's strings. Only plans that may serve with keys have these. Sorted.
 */
struct plan_class {
    uint32_t address, name;
};

/* A function of policy/checked_calls.h. Sorted. */
struct plan_checked_call {
    uint32_t stub;
    uint32_t arguments;    /* For a cage; PLAN_NOWHERE if that may not call it. */
    uint32_t destinations; /* For any other confined caller. */
};

/* From `stub` on, the gates do the work of the instruction at `address`. Sorted by stub. */
struct plan_move {
    uint32_t stub;
    uint32_t address : 31;
    uint32_t has_unwind_table : 1;
};
#define PLAN_MOVE_NOWHERE 0x7fffffffU

/*
 * An instruction that is not the object's own and stands for a jump to `stub`: an island, or a trap
 * where there was no room for a jump at all. Sorted by address.
 */
struct plan_detour {
    uint32_t address, stub;
};

/*
 * For each gate, a jump to the function; and after it, if `has_copy`, the instructions that a
 * program's own patch may cover (trampolines/patches.h). Sorted by function and by stub.
 */
struct plan_start {
    uint32_t function, stub;
    uint8_t first_byte; /* Of the function, as the plan patches it. */
    uint8_t has_copy;
    uint16_t way_in_bytes; /* Before the jump: what leads a PLT slot to a sleeping gate. */
};

/*
 * The patch that would lead to a sleeping gate (rtld/core/sleepers.h). It lies within one
 * instruction, so no thread can be in the middle of it, and within one page. Sorted.
 */
struct plan_sleeper {
    uint32_t function;
    uint8_t offset : 4, size : 4;
    uint8_t
        filler; /* The rest of the instruction, which a mocking library must be able to decode. */
    uint8_t original[5], patch[5];
};

/* Sorted. */
struct plan_name {
    uint32_t hash, function;
};

static inline uint32_t plan_name_hash(const char *name)
{
    return (uint32_t)hash_slot(hash_bytes(HASH_START, name, strlen(name)), 32);
}

enum plan_frame_kind {
    PLAN_FRAME_UNKNOWN,
    PLAN_FRAME_FROM_SP, /* Outgoing arguments end at most `offset` above the stack pointer. */
    PLAN_FRAME_FROM_FP, /* They end at or below the frame pointer plus `offset`. */
    /* Only in plan_saves. Its slots count from the frame pointer, and `offset` leads to the one
     * that holds the address above the return address. */
    PLAN_FRAME_REALIGNED,
};

/* Holds for each call that ends after `address`, up to the next row. */
struct plan_frame {
    uint32_t address;
    int32_t offset : 30;
    uint32_t kind : 2;
};

/* A call after which its caller reads registers that System V leaves undefined. Sorted. */
struct plan_reliance {
    uint32_t return_address, registers;
};

/* A compartment within the object. Part 0 has the empty name and owns what no range covers. */
struct plan_part {
    uint32_t name;
    uint32_t tag; /* What its gates compare the running compartment with. */
};

struct plan_range {
    uint32_t address, size, part; /* PLAN_NOWHERE for code that runs in its caller's compartment. */
};

/* Code whose frame may be lent: a function, or a cold part of one. Sorted. */
struct plan_lender {
    uint32_t address, size, function;
};

/* A variable that a part offers to other objects. Those with one address are aliases. */
struct plan_variable {
    uint32_t name, part;
    uint32_t address; /* PLAN_NOWHERE for a thread-local one. */
};

/* A variable that a part takes from the part `owner`, or for PLAN_NOWHERE from another object. */
struct plan_import {
    uint32_t name, part, owner;
};

/* Sorted by address. */
struct plan_symbol {
    uint32_t address, size, name;
};

/* What a function has saved at each call or system call that ends after `address`, up to the next
 * row. */
struct plan_saves {
    uint32_t address;
    int32_t offset : 30; /* From the register that `kind` names to just above the return address. */
    uint32_t kind : 2;
  uint32_t slots : 27;               /* Bit N is the word N below the return address. */
    uint32_t frame_pointer_slot : 5; /* 0 if the register still holds the caller's. */
};

enum plan_hazard_kind {
    HAZARD_SETS_RIGHTS,
    HAZARD_SETS_CONTEXT,
    HAZARD_RESTORES_STATE,  /* From `base` plus `displacement`; that state includes the rights. */
    HAZARD_HIDDEN,          /* The bytes of one of these, inside something else. */
    HAZARD_WAS_IN_CONSTANT, /* The plan has taken such bytes out of an instruction. */
    HAZARD_IN_DATA,         /* Such bytes on a page that is executable but holds no code. */
    /* putc_unlocked or getc_unlocked tests a stream's limit. `opcode_offset` is its operand's. */
    HAZARD_PUTS,
    HAZARD_GETS,
};

/* An instruction that would undo protection keys, or keep faulting under them. */
struct plan_hazard {
    uint32_t place; /* An address, or a stub. */
    int32_t displacement;
    uint8_t kind, is_in_gates, opcode_offset, length, base, unused[3];
};

/* A variable of libc's that a function such as localtime returns, for its caller to use. Sorted. */
struct plan_result {
    uint32_t address, size, is_time; /* Otherwise it is text. */
};

/* A copy-relocated variable that can move to `place` on new pages (rtld/keys/copies.h). Sorted. */
struct plan_copy {
    uint32_t place, size, address, name;
};
#define PLAN_MOST_COPY_BYTES (1024 * 1024UL)

enum plan_copy_use_kind {
    COPY_USE_WORD,    /* A 64-bit address in one of the loader's tables. */
    COPY_USE_IN_CODE, /* A 32-bit distance. */
    COPY_USE_IN_GATES,
};

struct plan_copy_use {
    uint32_t place; /* An address, or a stub. */
    int32_t change; /* If the new pages were at the object's lowest. */
    uint32_t kind;
};

enum plan_table {
    PLAN_SEGMENTS,
    PLAN_GATES,
    PLAN_NAMES, /* Offsets in the strings. */
    PLAN_MOVES,
    PLAN_DETOURS,
    PLAN_FRAMES,
    PLAN_PARTS,
    PLAN_RANGES,
    PLAN_NEEDED, /* Offsets in the strings. */
    PLAN_IMPORTED_VARIABLES,
    PLAN_EXPORTED_VARIABLES, /* Sorted by name. */
    PLAN_JUMPS_IN,           /* Addresses of 32-bit distances to the gates. */
    PLAN_JUMPS_OUT,          /* Stubs of 32-bit distances to the object. */
    PLAN_POLICY,             /* The bytes of the embedded policy's table. */
    PLAN_DATA,               /* struct plan_range: the pages that stay writable. */
    PLAN_BORROWED,           /* struct plan_symbol: copies of others' variables; nameless, a GOT. */
    PLAN_COPIES,
    PLAN_COPY_USES,
    PLAN_RESULTS,
    PLAN_SYMBOLS,
    PLAN_SAVES,
    PLAN_HAZARDS,
    PLAN_COPIED_FUNCTIONS, /* struct plan_variable, by name; shared code's part is PLAN_NOWHERE. */
    PLAN_LOADS,
    PLAN_RELIANCES,
    PLAN_STARTS,
    PLAN_ASSUMED, /* struct plan_range: what the shortcuts take to be constant. */
    PLAN_SLEEPERS,
    PLAN_SLEEPERS_NAMES, /* struct plan_name, in a program. */
    PLAN_TAKEN_NAMES,    /* Hashes of the symbols whose addresses the loader stores unannounced. */
    PLAN_CHECKED_CALLS,
    PLAN_CLASSES,
    PLAN_LENDERS,
    PLAN_WRAPPER_CALLS,  /* Where the calls return whose result a wrapper passes on. Sorted. */
    PLAN_FOUND_BY_DLSYM, /* struct plan_variable, by name: libc's functions; 1 is an ifunc's part.
                          */
    PLAN_STRINGS,
    PLAN_TABLE_COUNT,
};

/* Thread-local variables of which a cage may have a copy (rtld/keys/cage_threads.h). */
struct plan_tls {
    uint32_t module; /* Where the loader stores the object's number; 0 if it has no such ones. */
    uint32_t image, image_size, size;
};

struct plan {
    uint64_t magic;
    uint32_t version, flags;
    uint64_t key;             /* Identifies the object's file and the analyzer. */
    uint64_t head_hash;       /* Of the object's first head_size bytes. */
    uint64_t link_base;       /* The link-time address of the object's lowest page. */
    uint64_t size;            /* Of the object in memory. */
    uint64_t static_tls_size; /* What the loader may have to find room for. */
    uint64_t reach;           /* The highest address that the gates refer to. */
    int64_t links_address;    /* Where the links go if no distance is to need correcting. */
    uint64_t gates_offset, tables_offset;
    uint32_t links_size, gates_size, tables_size, head_size;
    uint32_t soname, build;
    uint32_t allocator_function; /* Unless it is empty, a name that rules out a protected heap. */
    uint32_t ungated;            /* A function that should have a gate and can have none, or 0. */
    struct plan_tls tls;
    uint32_t known[KNOWN_COUNT];        /* Addresses, or 0. */
    uint32_t known_bodies[KNOWN_COUNT]; /* Stubs; 0 for one that has no gate. */
    struct {
        uint32_t offset, count;
    } tables[PLAN_TABLE_COUNT];
};

/*
 * The tag that a compartment's gates are generated with. Of the bits in gate.h it has only
 * TAG_IS_UNCHECKED and TAG_MAY_CALL_PASSING, so the runtime may have to choose another.
 */
static inline uint32_t plan_tag(const char *name, const char *part)
{
    uint64_t hash = hash_bytes(hash_bytes(HASH_START, name, strlen(name)), part, strlen(part));
    return ((uint32_t)(hash ^ hash >> 32) & ~255U) | 65;
}

/*
 * A cached plan has this modification time. Writing to the file moves it, which shows damage
 * without reading megabytes at every start.
 */
static inline int64_t plan_stamp(uint64_t key, uint64_t file_size)
{
    return (int64_t)((key ^ file_size) & 0x3ffffffe);
}

#endif
