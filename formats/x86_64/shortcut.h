/*
 * A call within one compartment would jump from the function's entry to its gate and back, and
 * perhaps pass a PLT first. The plan points it at a shortcut, which costs one jump in all:
 *
 *     shortcut: cmpb $0, switch(%rip)
 *               jne  long_way
 *               the instructions that the function's patch replaced, and a jump back
 *     long_way: jmp  function                or *slot(%rip), if the call went through the GOT
 *
 * The switches are bytes at the end of the links. The runtime sets one when the long way may lead
 * elsewhere. It cannot see every change of a slot, so some shortcuts compare theirs at each call.
 */
#ifndef FORMATS_X86_64_SHORTCUT_H
#define FORMATS_X86_64_SHORTCUT_H

#include <string.h>

#include "base/hash.h"

#define SHORTCUT_SWITCH_BITS 11
#define SHORTCUT_SWITCHES (1 << SHORTCUT_SWITCH_BITS)
/* For the shortcuts that no binding of a symbol concerns. */
#define SHORTCUT_COMMON_SWITCH 0

static inline size_t shortcut_switch_for(const char *symbol)
{
    size_t number = hash_slot(hash_bytes(HASH_START, symbol, strlen(symbol)), SHORTCUT_SWITCH_BITS);
    return number == SHORTCUT_COMMON_SWITCH ? 1 : number;
}

#endif
