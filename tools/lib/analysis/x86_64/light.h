#ifndef ANALYSIS_X86_64_LIGHT_H
#define ANALYSIS_X86_64_LIGHT_H

#include "tools/lib/analysis/survey.h"

/* Gives GATE_IS_LIGHT to the gates of the C and C++ runtimes that deserve it. */
void light_mark_gates(struct survey *survey);

#endif
