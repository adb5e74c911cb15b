#include "tools/cheritree/process/unwind.h"

#include <string.h>

#include "base/sys.h"

/* libdwfl unwinds only threads, so each activation is shown to it in turn as this one thread. */
#define ONLY_THREAD 1
#define MOST_READS 32

struct unwinder {
    const struct runtime *runtime;
    const struct cpu *cpu;
    struct region rest;
    region_list *frames;
    struct frame frame; /* The one being left. */
    bool has_begun;
    /* The addresses that unwinding a frame reads: they hold the frame's saved registers. */
    uint64_t reads[MOST_READS];
    size_t read_count;
};

static pid_t next_thread(Dwfl *dwfl, void *unwinder, void **thread)
{
    (void)dwfl;
    bool is_first = !*thread;
    *thread = unwinder;
    return is_first ? ONLY_THREAD : 0;
}

static bool read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *argument)
{
    (void)dwfl;
    struct unwinder *unwinder = argument;
    if (unwinder->read_count < MOST_READS)
        unwinder->reads[unwinder->read_count++] = address;
    return !target_read_some(unwinder->runtime->target, address, word, sizeof *word);
}

static bool set_registers(Dwfl_Thread *thread, void *argument)
{
    const struct unwinder *unwinder = argument;
    return dwfl_thread_state_registers(thread, 0, CPU_FIRST_VECTOR, unwinder->cpu->values);
}

struct unwinder *unwinder_open(const struct runtime *runtime)
{
    static const Dwfl_Thread_Callbacks callbacks = {.next_thread = next_thread,
                                                    .memory_read = read_word,
                                                    .set_initial_registers = set_registers};
    struct unwinder *unwinder = allocate_zeroed(sizeof *unwinder);
    unwinder->runtime = runtime;
    dwfl_attach_state(runtime->dwfl, NULL, ONLY_THREAD, &callbacks, unwinder);
    return unwinder;
}

static bool has_read(const struct unwinder *unwinder, uint64_t address)
{
    for (size_t i = 0; i < unwinder->read_count; i++)
        if (unwinder->reads[i] == address)
            return true;
    return false;
}

static void add_frame(struct unwinder *unwinder, uint64_t end)
{
    struct frame *frame = memcpy(allocate_zeroed(sizeof *frame), &unwinder->frame, sizeof *frame);
    while (frame->top && has_read(unwinder, frame->top - frame->saved_bytes - WORD_BYTES))
        frame->saved_bytes += WORD_BYTES;
    struct region region = unwinder->rest;
    region.frame = frame;
    unwinder->rest.start = region.end = end;
    list_add(unwinder->frames, region);
}

static int on_frame(Dwfl_Frame *state, void *argument)
{
    struct unwinder *unwinder = argument;
    struct frame next = {0};
    if (!unwinder->has_begun) {
        unwinder->has_begun = true;
        return DWARF_CB_OK;
    }
    if (!dwfl_frame_pc(state, &next.pc, NULL) || dwfl_frame_reg(state, CPU_SP, &next.sp) != 0 ||
        next.sp <= unwinder->frame.sp || next.sp > unwinder->rest.end)
        return DWARF_CB_ABORT;
    dwfl_frame_reg(state, CPU_FRAME_POINTER, &next.frame_pointer);
    unwinder->frame.top = next.sp;
    /* Above the first frame of a crossing lie the copies of its arguments. */
    add_frame(unwinder, next.pc == unwinder->runtime->debug.landing ? unwinder->rest.end : next.sp);
    next.pc--;
    unwinder->frame = next;
    unwinder->read_count = 0;
    return unwinder->rest.start < unwinder->rest.end ? DWARF_CB_OK : DWARF_CB_ABORT;
}

void unwind(struct unwinder *unwinder, const struct cpu *cpu, struct region whole,
            region_list *frames)
{
    *unwinder = (struct unwinder){
        .runtime = unwinder->runtime,
        .cpu = cpu,
        .rest = whole,
        .frames = frames,
        .frame = {cpu->values[CPU_PC], cpu->values[CPU_SP], cpu->values[CPU_FRAME_POINTER], 0, 0}};
    dwfl_getthread_frames(unwinder->runtime->dwfl, ONLY_THREAD, on_frame, unwinder);
    if (unwinder->rest.start < whole.end)
        add_frame(unwinder, whole.end);
}
