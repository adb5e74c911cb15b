/*
 * Pure-capability assembly for both targets, for an assembler that knows neither. docs/cheri.md lists
 * the macros; each target's portable.inc has those that are one or two instructions.
 */
#include "portable.inc"
#include "purecap/toolchain/slots.h"

.macro slot symbol, kind, offset=0
    .balign 16
    .quad \symbol
    .4byte \kind, \offset
    reserve_relocation
.endm

/*
 * A capability to a function or variable, in a writable section. It has the symbol's bounds, wherever
 * the offset leads. With an offset into a function it is a label, which gets no trampoline.
 */
.macro pointer symbol, offset=0
    slot \symbol, SLOT_POINTER, \offset
.endm

.macro load_own_slot rd, symbol, kind, offset=0
    .pushsection .data.rel.ro, "aw"
    .balign 16
.Lslot\@:
    slot \symbol, \kind, \offset
    .popsection
    load_slot \rd, .Lslot\@
.endm

.macro address_of rd, symbol, offset=0
    load_own_slot \rd, \symbol, SLOT_ADDRESS, \offset
.endm

.macro invoke symbol
    load_own_slot SCRATCH, \symbol, SLOT_CALL
    call_pointer SCRATCH
.endm

.macro tail_invoke symbol
    load_own_slot SCRATCH, \symbol, SLOT_CALL
    jump_pointer SCRATCH
.endm

/* `binding` is global, local or weak. */
.macro begin_symbol name, binding, type
    .\binding \name
    .type \name, \type
    .ifc \type, @object
    .set .Lis_variable.\name, 1
    .endif
\name:
.endm

/* A byte follows each variable, so that no address is both its end and the start of the next. */
.macro end name
    .size \name, . - \name
    .ifdef .Lis_variable.\name
    .zero 1
    .endif
.endm

.macro function name, binding=global
    .text
    .balign 4
    begin_symbol \name, \binding, @function
.endm

.macro variable name, binding=global
    .data
    .balign 16
    begin_symbol \name, \binding, @object
.endm

.macro constant name, binding=global
    .section .rodata
    .balign 16
    begin_symbol \name, \binding, @object
.endm

/* A read-only capability to a string. */
.macro string_of rd, text
    .pushsection .rodata
    begin_symbol string.\@, local, @object
    .asciz "\text"
    end string.\@
    .popsection
    address_of \rd, string.\@
.endm

/* `list` is init_array or fini_array. */
.macro run_at list, symbol
    .pushsection .\list, "aw"
    pointer \symbol
    .popsection
.endm

.macro move_stack sign, locals, saved:vararg
    .set .Lframe, \locals
    .irp register, LINK, \saved
    .ifnb \register
    .set .Lframe, .Lframe + 16
    .endif
    .endr
    advance SP, SP, \sign * .Lframe
.endm

/* Saves the return address and the registers listed, above `locals` bytes at the stack pointer. */
.macro enter locals=0, saved:vararg
    move_stack -1, \locals, \saved
    move_saved store, \locals, \saved
.endm

/* With the arguments of its `enter`. */
.macro leave locals=0, saved:vararg
    move_saved load, \locals, \saved
    move_stack 1, \locals, \saved
.endm

.macro move_saved operation, locals, saved:vararg
    .set .Loffset, \locals
    .irp register, LINK, \saved
    .ifnb \register
    \operation \register, SP, .Loffset
    .set .Loffset, .Loffset + 16
    .endif
    .endr
.endm

/* A capability to `size` of those bytes, and no others. */
.macro local_of rd, offset, size
    advance \rd, SP, \offset
    set SCRATCH, \size
    bound \rd, \rd, SCRATCH
.endm
