#define HAS_AVX 1
#define TRAMPOLINES trampolines_keyed_avx
#define KEYED 1
#include "cross.inc"
