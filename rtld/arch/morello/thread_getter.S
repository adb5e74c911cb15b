/*
 * The function of every TLS descriptor. It runs as C64 in its caller's compartment, and changes no
 * register but c0, which points at the descriptor. The loader has put the variable's capability there.
 */
#include "instructions.inc"
#include "formats/purecap/layout.h"

    .section .text.thread_getter, "ax"
    .balign 4
    .global thread_getter, thread_getter_end
thread_getter:
    cldr c0, c0, CAPABILITY_BYTES
    cret c30
thread_getter_end:
