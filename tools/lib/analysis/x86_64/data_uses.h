#ifndef ANALYSIS_X86_64_DATA_USES_H
#define ANALYSIS_X86_64_DATA_USES_H

#include "tools/lib/analysis/x86_64/decode.h"

/* For each instruction of the scan that has an address relative to itself. */
void data_uses_note(struct survey *survey, const struct instruction *instruction);

#endif
