#include "tools/cheritree/process/stacks.h"

#include <string.h>

#include "base/sys.h"
#include "base/text.h"
#include "tools/cheritree/process/unwind.h"

struct stack {
    uint64_t top, low, high;
};

/* One context, as it is taken apart from its newest crossing to its oldest. */
struct reading {
    struct stacks *stacks;
    const struct runtime *runtime;
    struct unwinder *unwinder;
    uint64_t context;
    int thread;
    struct stack *table;
    size_t stack_count;
};

static struct stack *stack_of(const struct reading *reading, uint64_t word)
{
    const struct debug *debug = &reading->runtime->debug;
    size_t index = word_part(word, debug->word_stack_offset) * WORD_BYTES / debug->stack_bytes;
    return &reading->table[index < reading->stack_count ? index : 0];
}

static uint16_t owner_of(const struct runtime *runtime, uint64_t word)
{
    return runtime_owner(runtime, word_part(word, runtime->debug.word_id));
}

static struct region stack_region(const struct reading *reading, uint64_t start, uint64_t end,
                                  uint16_t owner, const char *name)
{
    return (struct region){.start = start,
                           .end = end,
                           .name = name,
                           .thread = reading->thread,
                           .owner = owner,
                           .role = ROLE_FRAME,
                           .kind = KIND_STACK,
                           .holds_pointers = true};
}

/* Returns false if the activation is on another stack. */
static bool add_frames(const struct reading *reading, const struct stack *stack,
                       struct activation activation)
{
    uint64_t low = activation.cpu.values[CPU_SP];
    if (low < stack->low || low > stack->top || stack->top > stack->high)
        return false;
    if (activation.activity == RUNNING || activation.activity == INTERRUPTED)
        low = low - stack->low > RED_ZONE_BYTES ? low - RED_ZONE_BYTES : stack->low;
    activation.cpu.values[CPU_PC] = activation.pc;
    unwind(reading->unwinder, &activation.cpu,
           stack_region(reading, low, stack->top, activation.owner, NULL),
           &reading->stacks->frames);
    return true;
}

/*
 * On a stack that we do not know, such as a coroutine's, the stack pointer is a pointer like any.
 */
static bool add_activation(const struct reading *reading, uint64_t word, const struct cpu *cpu,
                           enum activity activity)
{
    uint64_t pc = cpu->values[CPU_PC];
    pc = activity == CALLING ? pc - 1 : runtime_original_pc(reading->runtime, pc);
    struct activation activation = {*cpu, pc, activity, reading->thread,
                                    owner_of(reading->runtime, word)};
    list_add(&reading->stacks->activations, activation);
    return reading->table && add_frames(reading, stack_of(reading, word), activation);
}

/*
 * The thread left this stack without a crossing. Unless that was for a signal's alternate stack,
 * only its contents tell how much is in use.
 */
static void add_suspended(const struct reading *reading, uint64_t word)
{
    static const char blank[PAGE_BYTES];
    const struct stack *stack = stack_of(reading, word);
    list_each (activation, &reading->stacks->activations)
        if (activation->activity == INTERRUPTED && add_frames(reading, stack, *activation))
            return;
    uint64_t low = align_down(stack->top, PAGE_BYTES);
    for (char page[PAGE_BYTES]; low > stack->low; low -= PAGE_BYTES) {
        target_read_some(reading->runtime->target, low - PAGE_BYTES, page, PAGE_BYTES);
        if (memcmp(page, blank, PAGE_BYTES) == 0)
            break;
    }
    list_add(&reading->stacks->frames,
             stack_region(reading, low > stack->low ? low : stack->low, stack->top,
                          owner_of(reading->runtime, word), "suspended frames"));
}

static void add_caller(const struct reading *reading, uint64_t frame, uint64_t caller)
{
    const struct runtime *runtime = reading->runtime;
    struct cpu cpu = {0};
    uint64_t saved[SAVED_REGISTER_COUNT];
    target_read(runtime->target, frame + runtime->debug.frame_saved_registers.offset, saved,
                sizeof saved);
    cpu_take_saved(&cpu, saved);
    cpu_set(&cpu, CPU_SP,
            runtime_field(runtime, frame, runtime->debug.frame_caller_sp) + WORD_BYTES);
    add_activation(reading, caller, &cpu, CALLING);
}

static void add_interrupted(const struct reading *reading, uint64_t frame, uint64_t caller)
{
    const struct runtime *runtime = reading->runtime;
    uint64_t start = runtime_field(runtime, frame, runtime->debug.frame_callee_sp) + WORD_BYTES;
    mcontext_t context;
    struct user_fpregs_struct vectors;
    target_read_some(runtime->target, start + offsetof(ucontext_t, uc_mcontext), &context,
                     sizeof context);
    target_read_some(runtime->target, (uintptr_t)context.fpregs, &vectors, sizeof vectors);
    struct cpu cpu = {0};
    cpu_take_interrupted(&cpu, &context);
    cpu_take_vectors(&cpu, &vectors);
    const struct stack *stack = stack_of(reading, caller);
    if (start >= stack->low && start < stack->high)
        list_add(&reading->stacks->frames,
                 stack_region(reading, start, cpu.values[CPU_SP] - RED_ZONE_BYTES, LIBC_OWNER,
                              "a signal's frame"));
    add_activation(reading, caller, &cpu, INTERRUPTED);
}

/* Pops the frames as their returns would. */
static void read_crossings(const struct reading *reading, uint64_t running)
{
    const struct runtime *runtime = reading->runtime;
    const struct debug *debug = &runtime->debug;
    uint64_t frame = runtime_field(runtime, reading->context, debug->context_top);
    uint64_t bottom = runtime_field(runtime, reading->context, debug->context_bottom);
    if (frame < bottom || frame >= runtime_field(runtime, reading->context, debug->context_end))
        refuse("%s: a Trusted Stack is damaged: its top is 0x%lx", runtime->target->name, frame);
    while (frame > bottom) {
        uint64_t caller = runtime_field(runtime, frame, debug->frame_caller);
        uint64_t top = runtime_field(runtime, frame, debug->frame_caller_top);
        bool is_signal =
            (top & debug->frame_has_flags) &&
            (runtime_field(runtime, frame, debug->frame_flags) & debug->frame_is_signal);
        stack_of(reading, is_signal ? running : caller)->top = top & ~debug->frame_has_flags;
        (is_signal ? add_interrupted : add_caller)(reading, frame, caller);
        running = caller;
        frame -= debug->frame_bytes * (is_signal ? 2 : 1);
    }
}

static void read_table(struct reading *reading)
{
    const struct runtime *runtime = reading->runtime;
    const struct debug *debug = &runtime->debug;
    reading->stack_count = debug->native_stack + debug->compartment_count;
    reading->table = allocate_zeroed(reading->stack_count * sizeof *reading->table);
    for (size_t i = 0; i < reading->stack_count; i++) {
        uint64_t entry = reading->context + debug->context_stacks + i * debug->stack_bytes;
        uint64_t high = runtime_field(runtime, entry, debug->stack_high);
        const struct mapping *mapping = target_mapping_at(runtime->target, high - 1);
        if (!mapping)
            continue;
        uint64_t low = runtime_field(runtime, entry, debug->stack_low);
        low = low > mapping->start ? low : mapping->start;
        reading->table[i] =
            (struct stack){runtime_field(runtime, entry, debug->stack_top), low, high};
        if (i >= debug->native_stack)
            list_add(&reading->stacks->unused,
                     {.start = low,
                      .end = high,
                      .thread = reading->thread,
                      .owner = runtime_owner(runtime, i - debug->native_stack),
                      .role = ROLE_NOWHERE,
                      .kind = KIND_STACK});
    }
}

static void read_context(struct reading reading, int entering, bool is_pooled)
{
    const struct runtime *runtime = reading.runtime;
    const struct debug *debug = &runtime->debug;
    uint64_t running = runtime_field(runtime, reading.context, debug->context_current);
    if (runtime_field(runtime, reading.context, debug->context_end))
        read_table(&reading);
    bool is_running = false;
    list_each (task, &runtime->target->tasks) {
        if (task->cpu.context != reading.context)
            continue;
        reading.thread = task->id;
        is_running |= add_activation(&reading, running, &task->cpu,
                                     task->id == entering ? ENTERING : RUNNING);
    }
    bool is_idle = is_pooled && runtime_field(runtime, reading.context, debug->context_top) ==
                                    runtime_field(runtime, reading.context, debug->context_bottom);
    if (reading.table && !is_idle) {
        if (!is_running)
            add_suspended(&reading, running);
        read_crossings(&reading, running);
    }
    free(reading.table);
}

static int thread_with_pointer(const struct target *target, uint64_t pointer)
{
    list_each (task, &target->tasks)
        if (task->cpu.thread_pointer == pointer)
            return task->id;
    return 0;
}

void stacks_read(struct stacks *stacks, const struct runtime *runtime, int entering)
{
    const struct debug *debug = &runtime->debug;
    struct reading reading = {
        .stacks = stacks, .runtime = runtime, .unwinder = unwinder_open(runtime)};
    address_list floating = runtime_floating_contexts(runtime), threads = runtime_threads(runtime);
    list_each (context, &floating) {
        reading.context = *context;
        read_context(reading, entering, true);
    }
    list_each (thread, &threads) {
        reading.thread = thread_with_pointer(
            runtime->target, runtime_field(runtime, *thread, debug->thread_pointer));
        reading.context = runtime_field(runtime, *thread, debug->thread_outside);
        read_context(reading, entering, false);
        reading.context = runtime_field(runtime, *thread, debug->thread_home);
        read_context(reading, entering, false);
    }
    free(floating.items);
    free(threads.items);
}
