/* The process that wants a stack for its report (formats/stack_request.h), and its objects. */
#ifndef STACKS_PROCESS_H
#define STACKS_PROCESS_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>

#include "formats/stack_request.h"
#include "policy/files/memory.h"

struct loaded_object {
    uint64_t record, base, size;
    Dwfl_Module *module; /* NULL if its file is gone, or is no longer the one that was loaded. */
    bool is_opened;
};

struct process {
    int channel;
    struct stack_request request;
    struct debug debug;
    Dwfl *dwfl;
    Dwfl_Module *runtime;
    LIST(struct loaded_object) objects;
};

/* False if the process runs another build of the runtime than the one in that file. */
bool process_open(struct process *process, int channel, const char *runtime, uint64_t request);

bool process_read(const struct process *process, uint64_t address, void *bytes, size_t size);
/* These two give 0 and "" for memory that is not there. The text is malloc'd. */
uint64_t process_field(const struct process *process, uint64_t record, struct debug_field field);
char *process_text(const struct process *process, uint64_t address);

static inline uint64_t field_of_word(uint64_t word, struct debug_field field)
{
    return word >> 8 * field.offset & ~0UL >> (64 - 8 * field.size);
}

static inline bool process_runtime_holds(const struct process *process, uint64_t pc)
{
    return pc >= process->debug.code_start && pc < process->debug.code_end;
}

/* NULL if there is none. Its file is opened now, if it can be. */
const struct loaded_object *process_object_at(struct process *process, uint64_t pc);
/* The instruction that a gate is carrying out at `pc`; or `pc` itself. */
uint64_t process_leave_gate(const struct process *process, uint64_t pc);
/* The record of the compartment that owns some code of an object; 0 if that is shared. */
uint64_t process_owner(const struct process *process, const struct loaded_object *object,
                       uint64_t pc);

#endif
