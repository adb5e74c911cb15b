#define HAS_AVX 0
#define TRAMPOLINES trampolines_sse
#include "cross.inc"
