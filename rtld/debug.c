#include "rtld/debug.h"

#include "rtld/object.h"
#include "trampolines/floating.h"
#include "trampolines/thread.h"

#define EXPORTED __attribute__((visibility("default")))
#define FIELD(type, member)                                                                        \
    {                                                                                              \
        offsetof(type, member), sizeof(__typeof__(((type *)0)->member))                            \
    }

_Static_assert(sizeof(struct plan_gate) == 16 && sizeof(struct plan_move) == 8 &&
                   sizeof(struct plan_detour) == 8 && sizeof(struct plan_range) == 12,
               "tools read these rows, so a change needs a new DEBUG_VERSION");

extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char etext[] __attribute__((visibility("hidden")));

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

    .word_stack_offset = FIELD(union compartment_word, stack_offset),
    .word_id = FIELD(union compartment_word, id),
    .word_tag = FIELD(union compartment_word, tag),

    .compartment_bytes = sizeof(struct compartment),
    .compartment_word = FIELD(struct compartment, word),
    .compartment_name = FIELD(struct compartment, name),
    .compartment_is_restricted = FIELD(struct compartment, is_restricted),

    .object_next = FIELD(struct object, next),
    .object_base = FIELD(struct object, base),
    .object_size = FIELD(struct object, size),
    .object_path = FIELD(struct object, facts.path),
    .object_links = FIELD(struct object, links),
    .object_gates = FIELD(struct object, gates),
    .object_gates_size = FIELD(struct object, plan.gates_size),
    .object_tables = FIELD(struct object, tables),
    .object_gate_rows = FIELD(struct object, plan.tables[PLAN_GATES]),
    .object_move_rows = FIELD(struct object, plan.tables[PLAN_MOVES]),
    .object_detour_rows = FIELD(struct object, plan.tables[PLAN_DETOURS]),
    .object_part_rows = FIELD(struct object, plan.tables[PLAN_PARTS]),
    .object_range_rows = FIELD(struct object, plan.tables[PLAN_RANGES]),
    .part_bytes = sizeof(struct gate_part),
    .links_first_part = FIELD(struct gate_links, parts[0].compartment),

    .gate_save = GATE_SAVE,
    .gate_entry = GATE_ENTRY,
    .gate_body = GATE_BODY,
    .gate_hook = FIELD(struct gate_record, hook),

    .thread_next = FIELD(struct thread, next),
    .thread_home = FIELD(struct thread, home),
    .thread_pointer = FIELD(struct thread, thread_pointer),

    .context_current = FIELD(struct context, current),
    .context_top = FIELD(struct context, top),
    .context_bottom = FIELD(struct context, bottom),
    .context_end = FIELD(struct context, end),
    .context_stacks = offsetof(struct context, stacks),

    .stack_bytes = sizeof(struct stack),
    .stack_top = FIELD(struct stack, top),
    .stack_low = FIELD(struct stack, low),
    .stack_high = FIELD(struct stack, high),

    .frame_bytes = sizeof(struct trusted_frame),
    .frame_return_address = FIELD(struct trusted_frame, saved.return_address),
    .frame_caller_sp = FIELD(struct trusted_frame, caller_sp),
    .frame_callee_sp = FIELD(struct trusted_frame, callee_sp),
    .frame_caller = FIELD(struct trusted_frame, caller),
    .frame_saved_registers = FIELD(struct trusted_frame, saved),
    .frame_caller_top = FIELD(struct trusted_frame, caller_top),
    .frame_flags = FIELD(struct trusted_frame, flags),
    .frame_has_flags = FRAME_TOP_FLAGGED,
    .frame_is_signal = FRAME_SIGNAL,
};

/* A debugger breaks here. */
__attribute__((noinline)) static void on_change(void)
{
    __asm__ volatile("" : : : "memory");
}

static void publish(struct debug *debug)
{
    debug->first_object = (uintptr_t)objects_first();
    debug->compartments = (uintptr_t)compartments;
    debug->threads = (uintptr_t)threads_first()->link;
    debug->code_start = (uintptr_t)__ehdr_start;
    debug->code_end = (uintptr_t)etext;
    debug->landing = trampolines.landing;
    struct floating_pool pool = floating_pool();
    debug->floating_chunks = (uintptr_t)pool.chunks;
    debug->floating_count = (uintptr_t)pool.count;
    debug->floating_bytes = pool.context_bytes;
    debug->on_change = (uintptr_t)on_change;
}

void debug_announce(void)
{
    if (!cloison_debug.on_change)
        publish(&cloison_debug);
    cloison_debug.compartment_count = compartment_count();
    on_change();
}
