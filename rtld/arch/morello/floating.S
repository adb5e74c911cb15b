/* The floating-point and vector registers, which the loader's own code never uses. A64. */
#include "instructions.inc"

#define CPACR_FLOATING (3 << 20)
#define ALL_PAIRS 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
#define CONTROL 512 /* Of struct floating_registers; then the status. */

    .text
    .global morello_start_floating, morello_save_floating, morello_load_floating
morello_start_floating:
    mrs x0, cpacr_el1
    orr x0, x0, CPACR_FLOATING
    msr cpacr_el1, x0
    isb
    ret

morello_save_floating:
    move_vector_pairs 0, c0, 0, 32, ALL_PAIRS
    mrs x1, fpcr
    str x1, [x0, CONTROL]
    mrs x1, fpsr
    str x1, [x0, CONTROL + 8]
    ret

morello_load_floating:
    move_vector_pairs 1, c0, 0, 32, ALL_PAIRS
    ldr x1, [x0, CONTROL]
    msr fpcr, x1
    ldr x1, [x0, CONTROL + 8]
    msr fpsr, x1
    ret
