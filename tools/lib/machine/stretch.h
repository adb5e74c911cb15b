/*
 * A stretch is a run of instructions for which the checks of a fetch are made once: they lie in one
 * page, under one PCC, with no breakpoint among them, and no interrupt can come between them.
 * Whatever could change that calls end_stretch. Each word is still read from memory and compared
 * with the one that was decoded, so code may be rewritten at any time.
 */
#ifndef MACHINE_STRETCH_H
#define MACHINE_STRETCH_H

#include "tools/lib/machine/core.h"

#define PREPARED_BITS 18

/* An instruction, kept by its address. A processor has a table of them for each of its modes. */
struct prepared {
    uint32_t fetched, word;
    executor *execute;
};

/* Executes the instruction at PCC with every check, and ends the stretch. */
void step_alone(struct machine *machine, uint32_t word);

static inline executor *executor_in_stretch(const struct decoded *decoded)
{
    return decoded->instruction && !decoded->changes_state ? decoded->execute : step_alone;
}

/* Runs the stretch that is open, until the count of instructions is `end` at the most. */
static inline void run_prepared(struct machine *machine, uint64_t end, struct prepared *table,
                                bool has_halves,
                                struct prepared (*prepare)(struct machine *, uint32_t fetched))
{
    uint64_t pc = machine->registers[REGISTER_PCC].address, count = machine->instructions;
    const uint8_t *page = machine->stretch_page->bytes;
    do {
        uint32_t fetched;
        memcpy(&fetched, page + pc % MEMORY_PAGE_BYTES, sizeof fetched);
        struct prepared *prepared = &table[field(pc, has_halves ? 1 : 2, PREPARED_BITS)];
        if (!USUALLY(prepared->fetched == fetched && fetched))
            *prepared = prepare(machine, fetched);
        machine->instructions = ++count;
        machine->next_pc = pc + (has_halves && fetched % 4 != 3 ? 2 : 4);
        prepared->execute(machine, prepared->word);
        machine->registers[REGISTER_PCC].address = pc = machine->next_pc;
    } while (is_in_stretch(machine, pc) && count != end);
}

#endif
