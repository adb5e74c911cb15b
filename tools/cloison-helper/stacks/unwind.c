#include "tools/cloison-helper/stacks/unwind.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "tools/cloison-helper/stacks/x86_64.h"

/* libdwfl unwinds only threads, so each frame is shown to it in turn as this one thread. */
#define ONLY_THREAD 1
/* A damaged stack may lead in a circle. */
#define MOST_STEPS 1024

struct walk {
    struct process *process;
    const struct debug *debug;
    struct cpu cpu, caller;
    bool has_begun;
    uint64_t context, frame; /* The newest trusted frame that has not been passed. */
    uint64_t running;        /* The compartment word that `cpu` ran with. */
};

static uint64_t field(const struct walk *walk, uint64_t record, struct debug_field member)
{
    return process_field(walk->process, record, member);
}

static bool stack_holds(const struct walk *walk, uint64_t context, uint64_t word, uint64_t address)
{
    const struct debug *debug = walk->debug;
    uint64_t stack = context + debug->context_stacks +
                     field_of_word(word, debug->word_stack_offset) * sizeof(uint64_t);
    return address >= field(walk, stack, debug->stack_low) &&
           address < field(walk, stack, debug->stack_high);
}

/*
 * A confined library chooses its own registers and unwind table. If those could lead to any memory,
 * the report would show what is there. So with protection keys, a frame's rules read only its
 * stack.
 */
static bool may_read(const struct walk *walk, uint64_t address)
{
    const struct stack_request *request = &walk->process->request;
    for (size_t i = 0; i < COUNT_OF(request->runtime_stacks); i++)
        if (address - request->runtime_stacks[i].low < request->runtime_stacks[i].size)
            return true;
    return !walk->debug->keys.rights || stack_holds(walk, walk->context, walk->running, address);
}

static bool read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *argument)
{
    (void)dwfl;
    const struct walk *walk = argument;
    return may_read(walk, address) && process_read(walk->process, address, word, sizeof *word);
}

static pid_t next_thread(Dwfl *dwfl, void *walk, void **thread)
{
    (void)dwfl;
    bool is_first = !*thread;
    *thread = walk;
    return is_first ? ONLY_THREAD : 0;
}

static uint64_t running_instruction(const struct walk *walk)
{
    return process_leave_gate(walk->process, walk->cpu.values[CPU_PC] - !walk->cpu.is_interrupted);
}

static bool set_registers(Dwfl_Thread *thread, void *argument)
{
    const struct walk *walk = argument;
    dwfl_thread_state_register_pc(thread, running_instruction(walk));
    return dwfl_thread_state_registers(thread, 0, CPU_REGISTER_COUNT, walk->cpu.values);
}

static int on_frame(Dwfl_Frame *state, void *argument)
{
    struct walk *walk = argument;
    if (!walk->has_begun) {
        walk->has_begun = true;
        return DWARF_CB_OK;
    }
    /* A register that the table does not mention keeps its value. */
    for (unsigned i = 0; i < CPU_PC; i++)
        dwfl_frame_reg(state, i, &walk->caller.values[i]);
    dwfl_frame_pc(state, &walk->caller.values[CPU_PC], NULL);
    return DWARF_CB_ABORT;
}

static bool go_to_caller(struct walk *walk)
{
    walk->has_begun = false;
    walk->caller = walk->cpu;
    walk->caller.is_interrupted = false;
    walk->caller.values[CPU_PC] = 0;
    dwfl_getthread_frames(walk->process->dwfl, ONLY_THREAD, on_frame, walk);
    walk->cpu = walk->caller;
    return walk->cpu.values[CPU_PC];
}

static void enter_context(struct walk *walk, uint64_t context)
{
    walk->context = context;
    walk->frame = field(walk, context, walk->debug->context_top);
    walk->running = field(walk, context, walk->debug->context_current);
}

static bool go_to_interrupted(struct walk *walk, uint64_t ucontext)
{
    mcontext_t registers;
    if (!process_read(walk->process, ucontext + offsetof(ucontext_t, uc_mcontext), &registers,
                      sizeof registers))
        return false;
    walk->cpu = cpu_from_signal(&registers);
    /* A handler on an alternate stack has a context of its own. */
    uint64_t home = walk->process->request.home_context;
    if (walk->context != home &&
        stack_holds(walk, home, field(walk, home, walk->debug->context_current),
                    walk->cpu.values[CPU_SP]))
        enter_context(walk, home);
    return true;
}

static bool is_signal_return(const struct walk *walk)
{
    uint64_t pc = walk->cpu.values[CPU_PC];
    Dwfl_Module *module = dwfl_addrmodule(walk->process->dwfl, pc);
    Dwarf_Addr bias;
    Dwarf_CFI *table = module ? dwfl_module_eh_cfi(module, &bias) : NULL;
    Dwarf_Frame *row = NULL;
    bool is_for_signal = false;
    if (table && dwarf_cfi_addrframe(table, pc - bias, &row) == 0)
        dwarf_frame_info(row, NULL, NULL, &is_for_signal);
    free(row);
    return is_for_signal;
}

static bool is_signal_frame(const struct walk *walk, uint64_t frame)
{
    const struct debug *debug = walk->debug;
    return (field(walk, frame, debug->frame_caller_top) & debug->frame_has_flags) &&
           (field(walk, frame, debug->frame_flags) & debug->frame_is_signal);
}

/* Goes on in the caller of the newest crossing, or in what the newest signal interrupted. */
static bool pass_trusted_frame(struct walk *walk)
{
    const struct debug *debug = walk->debug;
    uint64_t frame = walk->frame;
    if (frame <= field(walk, walk->context, debug->context_bottom))
        return false;
    walk->running = field(walk, frame, debug->frame_caller);
    if (is_signal_frame(walk, frame)) {
        walk->frame -= 2 * debug->frame_bytes;
        return go_to_interrupted(walk,
                                 field(walk, frame, debug->frame_callee_sp) + sizeof(uint64_t));
    }
    walk->frame -= debug->frame_bytes;
    saved_words saved = {0};
    process_read(walk->process, frame + debug->frame_saved_registers.offset, saved, sizeof saved);
    walk->cpu =
        cpu_from_saved(saved, field(walk, frame, debug->frame_caller_sp) + RETURN_ADDRESS_BYTES);
    return true;
}

/* A returning callee names its frame, which is not the newest if a crossing is half made. */
static bool pass_crossing(struct walk *walk)
{
    uint64_t named = walk->cpu.values[CPU_TRUSTED_FRAME];
    if (named > field(walk, walk->context, walk->debug->context_bottom) && named <= walk->frame &&
        (walk->frame - named) % walk->debug->frame_bytes == 0)
        walk->frame = named;
    return pass_trusted_frame(walk);
}

static bool pass_signal(struct walk *walk)
{
    uint64_t ucontext = walk->cpu.values[CPU_SP];
    if (is_signal_frame(walk, walk->frame) &&
        field(walk, walk->frame, walk->debug->frame_callee_sp) + sizeof(uint64_t) == ucontext)
        return pass_trusted_frame(walk);
    bool has_caller = go_to_caller(walk);
    walk->cpu.is_interrupted = true;
    return has_caller;
}

void unwind_thread(struct process *process, bool (*visit)(struct process *, uint64_t pc))
{
    static const Dwfl_Thread_Callbacks callbacks = {.next_thread = next_thread,
                                                    .memory_read = read_word,
                                                    .set_initial_registers = set_registers};
    const struct debug *debug = &process->debug;
    struct walk walk = {.process = process, .debug = debug};
    enter_context(&walk, process->request.context);
    saved_words record = {0};
    process_read(process, process->request.frame_record, record, FRAME_RECORD_BYTES);
    walk.cpu = cpu_from_saved(record, process->request.frame_record + FRAME_RECORD_BYTES);
    GElf_Addr bias;
    bool goes_on = dwfl_attach_state(process->dwfl, dwfl_module_getelf(process->runtime, &bias),
                                     ONLY_THREAD, &callbacks, &walk);
    for (int steps = 0; goes_on && steps < MOST_STEPS; steps++) {
        uint64_t pc = running_instruction(&walk);
        const struct loaded_object *object = process_object_at(process, pc);
        if (walk.cpu.values[CPU_PC] == debug->landing)
            goes_on = pass_crossing(&walk);
        else if (is_signal_return(&walk))
            goes_on = pass_signal(&walk) || pass_trusted_frame(&walk);
        else if (process_runtime_holds(process, pc))
            goes_on = go_to_caller(&walk) || pass_trusted_frame(&walk);
        else
            goes_on = visit(process, pc) && ((object && object->module && go_to_caller(&walk)) ||
                                             pass_trusted_frame(&walk));
    }
}
