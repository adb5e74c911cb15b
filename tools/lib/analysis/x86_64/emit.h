/* Adds code to the end of an object's gates. */
#ifndef ANALYSIS_X86_64_EMIT_H
#define ANALYSIS_X86_64_EMIT_H

#include "tools/lib/address_map.h"
#include "tools/lib/analysis/x86_64/sites.h"

enum opcode {
    OP_BRANCH_SHORT = 0x70,
    OP_BRANCH_NEAR = 0x80, /* After OP_ESCAPE. */
    OP_ESCAPE = 0x0f,
    OP_NOP = 0x90,
};

/* A distance from `origin` to where a loop's head has been moved. */
struct head_use {
    uint32_t field, origin, head;
};

struct emitter {
    struct survey *survey;
    struct rewrite *out;
    bool has_unwind_table;         /* Of the site in hand. */
    struct address_map loop_heads; /* The stub of each that is moved. */
    LIST(struct head_use) head_uses;
    uint32_t errno_setter; /* A stub of caged_stores.c. */
};

static inline uint32_t here(const struct emitter *emitter)
{
    return (uint32_t)emitter->out->gates.count;
}

/* How far each list has grown, so that code which turns out badly can be taken back. */
struct emitter_mark {
    uint32_t stub;
    size_t moves, detours, jumps_in, jumps_out, head_uses, data_uses;
};

struct emitter_mark emitter_mark(const struct emitter *emitter);
void emitter_go_back(struct emitter *emitter, struct emitter_mark mark);

void put(struct emitter *emitter, const void *bytes, size_t size);
#define PUT(emitter, ...) put(emitter, (uint8_t[]){__VA_ARGS__}, sizeof(uint8_t[]){__VA_ARGS__})

/* From here on, the gates do the work of the instruction at that address. */
void note_move(struct emitter *emitter, uint32_t address);
/* The distance to a place in the gates or, if negative, in the links. It ends an instruction. */
void put_to_stub(struct emitter *emitter, int64_t stub);
/* The distance from the stub `origin` to an address in the object. */
void put_to_object_from(struct emitter *emitter, uint32_t origin, int64_t address);
/* The distance to an address in the object. It ends an instruction. */
void put_to_object(struct emitter *emitter, int64_t address);
/* To an address in the object. */
void put_jump(struct emitter *emitter, int64_t address);
/* The same bytes, with any distance corrected. */
void put_copy(struct emitter *emitter, const struct instruction *instruction);
/* Whatever it takes to do what the instruction does in its own place. */
void put_instruction(struct emitter *emitter, const struct instruction *instruction);
/* The instructions that the site's patch has taken, and a jump back. */
void put_moved(struct emitter *emitter, const struct site *site);

/* Has the plan replace these bytes of the object. */
void note_patch(struct emitter *emitter, uint32_t address, uint32_t size);
void patch_island(struct emitter *emitter, uint32_t island, uint32_t stub);

#endif
