#define HAS_AVX 0
#define TRAMPOLINES trampolines_sse
#define KEYED 0
#include "cross.inc"
