/* The instructions that a plan puts in an object's code, to lead from there to a stub. */
#ifndef FORMATS_X86_64_PATCH_H
#define FORMATS_X86_64_PATCH_H

#define JUMP_BYTES 5
#define SHORT_JUMP_BYTES 2
/* The most that a program is taken to write over a function's entry. */
#define PROGRAMS_PATCH_BYTES 16

enum patch_opcode {
    OP_JUMP = 0xe9,
    OP_JUMP_SHORT = 0xeb,
    OP_INVALID = 0x06, /* Raises SIGILL, where no jump fits. */
    OP_INT3 = 0xcc,    /* Fills the rest of the instructions that a jump has replaced. */
};

#endif
