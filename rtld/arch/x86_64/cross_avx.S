#define HAS_AVX 1
#define TRAMPOLINES trampolines_avx
#define KEYED 0
#include "cross.inc"
