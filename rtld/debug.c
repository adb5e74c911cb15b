/* Tells tools where the runtime's records are. A change in their meaning must be made here too. */
#include "libc-hooks/hooks.h"
#include "rtld/blocks/sites.h"
#include "rtld/core/memory.h"
#include "rtld/heap/colors.h"
#include "rtld/keys/regions.h"
#include "trampolines/floating.h"

_Static_assert(sizeof(struct plan_gate) == 16 && sizeof(struct plan_move) == 8 &&
                   sizeof(struct plan_detour) == 8 && sizeof(struct plan_range) == 12,
               "tools read these rows, so a change needs a new DEBUG_VERSION");
_Static_assert(LEVEL_NONE == 0 && LEVEL_READ == 1 && LEVEL_WRITE == 2, "tools read these");

/*
 * GDB follows a backtrace onto a lower stack only through a function of this name. Stripping takes
 * the trampolines' own symbol away; this one stays, and covers the unnamed code that follows it.
 */
__asm__(".pushsection .text\n"
        ".globl __morestack\n"
        "__morestack: .skip 16\n"
        ".popsection");

EXPORTED struct debug cloison_debug = {
    .magic = DEBUG_MAGIC,
    .version = DEBUG_VERSION,
    .size = sizeof(struct debug),

    .word_stack_offset = DEBUG_FIELD(union compartment_word, stack_offset),
    .word_id = DEBUG_FIELD(union compartment_word, id),
    .word_tag = DEBUG_FIELD(union compartment_word, tag),

    .compartment_bytes = sizeof(struct compartment),
    .compartment_word = DEBUG_FIELD(struct compartment, word),
    .compartment_name = DEBUG_FIELD(struct compartment, name),
    .compartment_is_restricted = DEBUG_FIELD(struct compartment, is_restricted),

    .object_next = DEBUG_FIELD(struct object, next),
    .object_base = DEBUG_FIELD(struct object, base),
    .object_size = DEBUG_FIELD(struct object, size),
    .object_path = DEBUG_FIELD(struct object, facts.path),
    .object_links = DEBUG_FIELD(struct object, links),
    .object_gates = DEBUG_FIELD(struct object, gates),
    .object_gates_size = DEBUG_FIELD(struct object, plan.gates_size),
    .object_tables = DEBUG_FIELD(struct object, tables),
    .object_gate_rows = DEBUG_FIELD(struct object, plan.tables[PLAN_GATES]),
    .object_move_rows = DEBUG_FIELD(struct object, plan.tables[PLAN_MOVES]),
    .object_detour_rows = DEBUG_FIELD(struct object, plan.tables[PLAN_DETOURS]),
    .object_part_rows = DEBUG_FIELD(struct object, plan.tables[PLAN_PARTS]),
    .object_range_rows = DEBUG_FIELD(struct object, plan.tables[PLAN_RANGES]),
    .part_bytes = sizeof(struct gate_part),
    .links_first_part = DEBUG_FIELD(struct gate_links, parts[0].compartment),

    .gate_save = GATE_SAVE,
    .gate_entry = GATE_ENTRY,
    .gate_body = GATE_BODY,
    .gate_hook = DEBUG_FIELD(struct gate_record, hook),

    .thread_next = DEBUG_FIELD(struct thread, next),
    .thread_home = DEBUG_FIELD(struct thread, home),
    .thread_pointer = DEBUG_FIELD(struct thread, thread_pointer),

    .context_current = DEBUG_FIELD(struct context, current),
    .context_top = DEBUG_FIELD(struct context, top),
    .context_bottom = DEBUG_FIELD(struct context, bottom),
    .context_end = DEBUG_FIELD(struct context, end),
    .context_stacks = offsetof(struct context, stacks),

    .stack_bytes = sizeof(struct stack),
    .stack_top = DEBUG_FIELD(struct stack, top),
    .stack_low = DEBUG_FIELD(struct stack, low),
    .stack_high = DEBUG_FIELD(struct stack, high),

    .frame_bytes = sizeof(struct trusted_frame),
    .frame_return_address = DEBUG_FIELD(struct trusted_frame, saved.return_address),
    .frame_caller_sp = DEBUG_FIELD(struct trusted_frame, caller_sp),
    .frame_callee_sp = DEBUG_FIELD(struct trusted_frame, callee_sp),
    .frame_caller = DEBUG_FIELD(struct trusted_frame, caller),
    .frame_saved_registers = DEBUG_FIELD(struct trusted_frame, saved),
    .frame_caller_top = DEBUG_FIELD(struct trusted_frame, caller_top),
    .frame_flags = DEBUG_FIELD(struct trusted_frame, flags),
    .frame_has_flags = FRAME_TOP_FLAGGED,
    .frame_is_signal = FRAME_SIGNAL,

    .object_tables_size = DEBUG_FIELD(struct object, plan.tables_size),
    .thread_heap_state = DEBUG_FIELD(struct thread, heap),
    .object_link_map = DEBUG_FIELD(struct object, map),
    .thread_outside = DEBUG_FIELD(struct thread, outside),
    .native_stack = STACK_NATIVE,
};

/* A debugger breaks here. */
__attribute__((noinline)) static void on_change(void)
{
    __asm__ volatile("" : : : "memory");
}

static void describe_keys(struct debug_keys *keys)
{
    *keys = (struct debug_keys){
        .rights = (uintptr_t)&roles[0].rights,
        .rights_stride = 2 * sizeof *roles,
        .compartment_serves = DEBUG_FIELD(struct compartment, serves),

        .range_bytes = sizeof(struct page_range),
        .range_first = DEBUG_FIELD(struct page_range, first),
        .range_end = DEBUG_FIELD(struct page_range, end),
        .range_region = DEBUG_FIELD(struct page_range, region),

        .regions = (uintptr_t)regions,
        .region_bytes = sizeof *regions,
        .region_owner = DEBUG_FIELD(struct region, owner),
        .region_audience = DEBUG_FIELD(struct region, audience),
        .audience_levels = offsetof(struct audience, levels),
    };
    ranges_describe(keys);
}

static void describe_heap(struct debug_heap *heap)
{
    union record state = {~0UL}, extent = state, site = state;
    state.state = extent.extent = site.allocated = 0;
    *heap = (struct debug_heap){
        .start = space_start,
        .size = SPACE_BYTES,
        .zone_bits = ZONE_BITS,

        .record_state = ~state.all,
        .record_extent = ~extent.all,
        .record_site = ~site.all,
        .state_live = BLOCK_LIVE,

        .color_count = (uintptr_t)&colors_in_reach,
        .color_records = (uintptr_t)color_record(0),
        .color_alignment = BLOCK_ALIGNMENT,
        .window_colors = ARENA_PAGES,

        .pools = (uintptr_t)pools,
        .pool_count = POOL_COUNT,
        .pool_bytes = sizeof(struct pool),
        .pool_origin = DEBUG_FIELD(struct pool, origin),
        .pool_slot_size = DEBUG_FIELD(struct pool, slot_size),
        .pool_used = DEBUG_FIELD(struct pool, used),
        .pool_first_record = DEBUG_FIELD(struct pool, first_record),
        .pool_record_shift = DEBUG_FIELD(struct pool, record_shift),
        .pool_is_paged = DEBUG_FIELD(struct pool, is_paged),
    };
    colors_describe(heap);
    arenas_describe(heap);
    sites_describe(heap);
}

static void publish(struct debug *debug)
{
    debug->first_object = (uintptr_t)objects_first();
    debug->compartments = (uintptr_t)compartments;
    debug->threads = (uintptr_t)threads_first()->link;
    debug->code_start = (uintptr_t)&__ehdr_start;
    debug->code_end = (uintptr_t)etext;
    debug->landing = trampolines.landing;
    struct floating_pool pool = floating_pool();
    debug->floating_chunks = (uintptr_t)pool.chunks;
    debug->floating_count = (uintptr_t)pool.count;
    debug->floating_bytes = pool.context_bytes;
    debug->image_end = (uintptr_t)_end;
    debug->kept_blocks = (uintptr_t)&kept_blocks;
    if (space_start)
        describe_heap(&debug->heap);
    if (keys_are_on)
        describe_keys(&debug->keys);
    debug->compartment_rows = (uintptr_t)compartment_counter();
    debug->is_auditing = session->audit;
    debug->seals = seals_describe();
    debug->on_change = (uintptr_t)on_change;
}

void debug_announce(void)
{
    if (!cloison_debug.on_change)
        publish(&cloison_debug);
    cloison_debug.compartment_count = compartment_count();
    on_change();
}
