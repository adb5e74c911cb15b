/*
 * What tools read to understand a process or a core file. The runtime exports this one structure as
 * `cloison_debug`, so it is found without debug information. It says where the runtime's own
 * records are and how they are laid out; nothing is copied, and crossings pay nothing for it.
 *
 * Every member is a 64-bit word. Members may be added at the end; any other change, and any change
 * in the meaning of a record, takes a new version. tools/gdb-ext/cloison_gdb/layout.py names them
 * in the same order.
 */
#ifndef RTLD_DEBUG_H
#define RTLD_DEBUG_H

#include <stdint.h>

#define DEBUG_MAGIC 0x47424e4f53494f4cULL
#define DEBUG_VERSION 1

/* Where a member lies in its record. */
struct debug_field {
    uint32_t offset, size;
};

struct debug {
    uint64_t magic, version, size;

    /* These are 0 until the first object has been taken in. */
    uint64_t on_change;    /* A function, called when an object has come or gone. */
    uint64_t first_object; /* A list. Skip records whose size is 0. */
    uint64_t compartments, compartment_count; /* An array, indexed by ID. */
    uint64_t threads;                         /* The address of the list's head. */
    uint64_t code_start, code_end;            /* The runtime's own. */
    uint64_t landing;                         /* The return address that every callee sees. */
    /* The addresses of an array of chunks and of a 32-bit count. Chunk N holds 2^N contexts. */
    uint64_t floating_chunks, floating_count;
    uint64_t floating_bytes;

    /* union compartment_word. A stack's offset counts words from the context's first stack. */
    struct debug_field word_stack_offset, word_id, word_tag;

    uint64_t compartment_bytes;
    struct debug_field compartment_word, compartment_name, compartment_is_restricted;

    struct debug_field object_next, object_base, object_size, object_path;
    struct debug_field object_links, object_gates, object_gates_size, object_tables;
    /* Each is a 32-bit offset in the tables and a 32-bit count of rows (analysis/plan.h). */
    struct debug_field object_gate_rows, object_move_rows, object_detour_rows;
    struct debug_field object_part_rows, object_range_rows;
    uint64_t part_bytes;
    struct debug_field links_first_part; /* Its compartment's word. */

    /* Offsets in a gate (gate.h). A function with a hook is entered at `gate_save`. */
    uint64_t gate_save, gate_entry, gate_body;
    struct debug_field gate_hook;

    struct debug_field thread_next, thread_home, thread_pointer;

    /* A context whose end is 0 has no frames and no stacks. */
    struct debug_field context_current, context_top, context_bottom, context_end;
    uint64_t context_stacks;

    uint64_t stack_bytes;
    struct debug_field stack_top, stack_low, stack_high;

    uint64_t frame_bytes;
    struct debug_field frame_return_address, frame_caller_sp, frame_callee_sp, frame_caller;
    struct debug_field frame_saved_registers, frame_caller_top, frame_flags;
    /* With the first bit in caller_top, flags count. With the second in them, skip a frame. */
    uint64_t frame_has_flags, frame_is_signal;
};

/* After an object has been taken in, before its code runs; and before its gates are unmapped. */
void debug_announce(void);

#endif
