#define HAS_AVX 0
#define TRAMPOLINES trampolines_keyed_sse
#define KEYED 1
#include "cross.inc"
