/*
 * What tools read to understand a process or a core file. The runtime exports this one structure as
 * `cloison_debug`, so it is found without debug information. It says where the runtime's own
 * records are and how they are laid out; nothing is copied, and crossings pay nothing for it.
 *
 * Every member is a 64-bit word. Members may be added at the end; any other change, and any change
 * in the meaning of a record, takes a new version. The GDB extension gets the layout from this
 * header, through formats/python_module.c.
 */
#ifndef FORMATS_DEBUG_H
#define FORMATS_DEBUG_H

#include <stddef.h>
#include <stdint.h>

#define DEBUG_MAGIC 0x47424e4f53494f4cULL
#define DEBUG_VERSION 1

/* Where a member lies in its record. */
struct debug_field {
    uint32_t offset, size;
};

#define DEBUG_FIELD(type, member)                                                                  \
    {                                                                                              \
        offsetof(type, member), sizeof(__typeof__(((type *)0)->member))                            \
    }

/* The protected heap (rtld/blocks/block.h). All is 0 if the program has the C library's. */
struct debug_heap {
    /*
     * It is cut into zones of 2^zone_bits bytes: one for colors, then one for each pool. Addresses
     * that it has not come to use may be unmapped, or the program's.
     */
    uint64_t start, size, zone_bits;

    /* A block's record is a word. These are masks; `site` numbers a row of the sites. */
    uint64_t record_state, record_extent, record_site;
    uint64_t state_live; /* Any other but 0 is a freed block's. */

    /* Page N of the heap is color N. Its extent is `offset / alignment * page size + size`. */
    uint64_t color_count; /* The address of a word. */
    uint64_t color_records, color_alignment;
    /* A window's colors show an arena, which can be read in one piece at its own address. */
    uint64_t windows, window_bytes, window_colors;
    struct debug_field window_arena, arena_memory;

    /*
     * Slot N's record lies N << record_shift words below the first. Its extent is the size, unless
     * the pool is paged: then the word below is, and the extent says how far into its slot the
     * block starts.
     */
    uint64_t pools, pool_count, pool_bytes;
    struct debug_field pool_origin, pool_slot_size, pool_used, pool_first_record;
    struct debug_field pool_record_shift, pool_is_paged;

    /* A key is a return address, with a compartment's ID from bit `site_id_shift` on. */
    uint64_t sites, sites_size, site_bytes, site_id_shift;
    struct debug_field site_key;
};

/* Sealed handles are a range of numbers that are no addresses. */
struct debug_seals {
    uint64_t first_handle, handle_count;
    uint64_t table, table_size; /* The address of a pointer to what they stand for, or to 0. */
};

/* Protection keys (rtld/keys/keys.h). All is 0 if the policy needs none. */
struct debug_keys {
    /* The 32-bit rights register of the compartment with ID N lies N strides further on. */
    uint64_t rights, rights_stride;
    struct debug_field compartment_serves; /* If so, it has its caller's rights instead. */

    /* The addresses of a pointer and of a word. The rows are sorted, and count in pages. */
    uint64_t ranges, range_count, range_bytes;
    struct debug_field range_first, range_end, range_region;

    /*
     * Keys take turns, so for a region that has an audience, that is what tells: it has a byte for
     * each ID, which is 0 for no access, 1 for reading and 2 for writing too.
     */
    uint64_t regions, region_bytes;
    struct debug_field region_owner, region_audience;
    uint64_t audience_levels;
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
    /* Each is a 32-bit offset in the tables and a 32-bit count of rows (formats/plan.h). */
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
    /*
     * With the first bit in caller_top, flags count. With the second in them, skip a frame; and the
     * interrupted ucontext_t lies a word above callee_sp.
     */
    uint64_t frame_has_flags, frame_is_signal;

    /* With the above, these bound the runtime's own memory. A context's ends a page after `end`. */
    uint64_t image_end;
    uint64_t kept_blocks; /* The address of a list's head. A block starts with its link and size. */
    struct debug_field object_tables_size, thread_heap_state;

    struct debug_field object_link_map;
    /* The outside context is the one in use while the thread is on a stack of the program's. */
    struct debug_field thread_outside;

    uint64_t native_stack; /* The index of the thread's own. Earlier ones are not the context's. */

    struct debug_heap heap;
    struct debug_seals seals;
    struct debug_keys keys;

    uint64_t is_auditing; /* What the policy forbids is reported, and then allowed. */
    /*
     * The address of a word that counts the rows of `compartments` now. A stack for lent frames has
     * a row, under its owner's name, and is added with no announcement.
     */
    uint64_t compartment_rows;
};

/* After an object has been taken in, before its code runs; and before its gates are unmapped. */
void debug_announce(void);

#endif
