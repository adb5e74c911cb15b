/* Tells code from constants outside the unwind table. */
#ifndef ANALYSIS_X86_64_UNDESCRIBED_H
#define ANALYSIS_X86_64_UNDESCRIBED_H

#include "tools/lib/analysis/x86_64/decode.h"

/* Where a pass over the bytes goes on after this instruction. */
uint32_t undescribed_next(const struct elf_object *object, const struct instruction *instruction);

/*
 * For each byte of the code, whether an instruction that control can reach starts there. It needs
 * the marks of the whole object. The caller frees the result.
 */
bool *undescribed_find_reached(const struct survey *survey);

#endif
