/*
 * Instructions that are newer than Zydis, such as APX's. Their encoding gives their length and any
 * distance in them, which is enough to move them and to read on.
 */
#ifndef ANALYSIS_X86_64_OPAQUE_H
#define ANALYSIS_X86_64_OPAQUE_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

/* Fills in the length, displacement and immediate, and the mnemonic of a jump, call or lea. */
bool opaque_decode(const ZydisDecoder *decoder, const uint8_t *bytes, size_t available,
                   ZydisDecodedInstruction *raw);

#endif
